// differential: stdin b\na\n
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createWriteStream } from "node:fs";
const lines = [];
for await (const line of createInterface({ input: process.stdin })) lines.push(line);
await pipeline(Readable.from(lines.sort()), createWriteStream("sorted.txt"));
await pipeline(Readable.from(["é", Buffer.from("€\n")]), process.stdout, { end: false });
console.error("to stderr");
console.table([{ a: 1 }]);
const write = process.stdout.write;
const captured = [];
process.stdout.write = (text) => captured.push(text);
console.log("captured");
process.stdout.write = write;
console.log(captured);
process.exit(4);
