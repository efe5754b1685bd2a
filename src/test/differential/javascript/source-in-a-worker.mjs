import { once } from "node:events";
import { Worker } from "node:worker_threads";
function fib(n) {
  return n < 2 ? n : fib(n - 1) + fib(n - 2);
}
const load = async () => (await import("node:module")).builtinModules.length;
console.log(`${fib}`, `${load}`);
const code = `${fib}; (${load})().then((count) => require("worker_threads").parentPort.postMessage([fib(15), count]))`;
console.log(await once(new Worker(code, { eval: true }), "message"));
