import "./slow.mjs";
import quick, { "odd name" as odd } from "./quick.mjs";
import common, { named } from "./common.cjs";
export * from "./reexported.mjs";
export default function () {}
export const sum = quick + odd + common.named + named;
console.log(sum, import.meta.resolve("./common.cjs"), import.meta.dirname);
console.log(process.argv[1] === import.meta.filename, process.argv.length);
