// The live JavaScript interpreter: runs cells in V8's REPL mode, which allows top-level await and lets a later cell
// declare a const, let or class again. See native/supervisor/protocol.h.
"use strict";
const fs = require("node:fs");
const inspector = require("node:inspector");
const Module = require("node:module");
const util = require("node:util");
const { promiseHooks } = require("node:v8");
const { prepare, LOAD, META } = require("./cell-source.cjs");
const { preload, CODE_FD, TURNS_FD } = require("./preload.cjs");

const CELL_FILE = "/workspace/cell.cjs";
/** How long callbacks and timers may hold up a cell that has otherwise finished. A server would for ever. */
const LINGER_MS = 1000;

// The user's code may replace any global.
const { process, setTimeout, clearTimeout, setImmediate, Promise } = globalThis;
const session = new inspector.Session();
let failed = false;
/** The promise of each cell that has not ended. V8 crashes if it collects one that the inspector is waiting for. */
const unfinished = new Map();

/**
 * @param {string} name
 * @param {unknown} value
 */
function defineGlobal(name, value) {
  Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
}

/** Gives cells what a file in the workspace has: require, and import() that resolves from there. */
function defineModuleGlobals() {
  /** @type {any} */
  const cell = new Module(CELL_FILE);
  cell._compile("module.exports = (specifier, options) => import(specifier, options)", CELL_FILE);
  const load = cell.exports;
  /** @type {(specifier: string, options: object, names: (string | null)[]) => Promise<unknown[]>} */
  load.names = async (specifier, options, names) => {
    const loaded = await load(specifier, options);
    return names.map((name) => {
      if (name === null) return loaded;
      if (name in loaded) return loaded[name];
      throw new SyntaxError(`The requested module '${specifier}' does not provide an export named '${name}'`);
    });
  };
  defineGlobal(LOAD, load);
  defineGlobal(META, { url: `file://${CELL_FILE}`, filename: CELL_FILE, dirname: "/workspace" });
  defineGlobal("require", Module.createRequire(CELL_FILE));
  defineGlobal("module", { exports: {} });
  defineGlobal("__dirname", "/workspace");
}

/** @param {unknown} error */
function report(error) {
  failed = true;
  const ours = /^\s+at .*(?:\/\.sandbox\/|node:inspector|node:internal\/deps\/acorn|\/workspace\/cell\.cjs).*?( \{)?$/;
  const lines = util.inspect(error).split("\n");
  // The last frame's line may also open the error's fields.
  const kept = lines.map((line) => (ours.test(line) ? line.replace(ours, "$1") : `\n${line}`));
  process.stderr.write(`Uncaught ${kept.join("").slice(1)}\n`);
}

/**
 * The value itself, from the inspector's handle on it. It is boxed, so that a promise is not awaited on the way.
 * @param {inspector.Runtime.RemoteObject} remote
 * @returns {{ value: unknown }}
 */
function fetchValue(remote) {
  const box = { value: undefined };
  defineGlobal("$$box", box);
  session.post("Runtime.evaluate", { expression: "$$box", objectGroup: "cell" }, (_, found) => {
    session.post("Runtime.callFunctionOn", {
      objectId: found.result.objectId,
      functionDeclaration: "function (value) { this.value = value }",
      arguments: [remote],
    });
  });
  Reflect.deleteProperty(globalThis, "$$box");
  return box;
}

/**
 * @param {string} source
 * @param {string} name
 */
async function evaluate(source, name) {
  let cell;
  try {
    cell = prepare(source);
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    throw Object.assign(new SyntaxError(), { stack: `SyntaxError: ${message} in ${name}` });
  }
  const options = { expression: `${cell.code}\n//# sourceURL=${name}`, replMode: true, objectGroup: "cell" };
  /** @type {inspector.Runtime.EvaluateReturnType} */
  const outcome = await new Promise((resolve, reject) => {
    // The first promise that the evaluation makes is its own.
    const stop = promiseHooks.onInit((promise) => {
      unfinished.set(name, promise);
      stop();
    });
    session.post("Runtime.evaluate", options, (error, /** @type {any} */ result) =>
      error ? reject(error) : resolve(result),
    );
    stop();
  });
  unfinished.delete(name);
  const { value } = fetchValue(outcome.exceptionDetails?.exception ?? outcome.result);
  session.post("Runtime.releaseObjectGroup", { objectGroup: "cell" });
  if (outcome.exceptionDetails) throw value;
  if (!cell.showsValue) return;
  const shown = util.types.isPromise(value) ? await value : value;
  if (shown !== undefined) process.stdout.write(`${util.inspect(shown)}\n`);
}

/** Gives the cell a stdin of its own, made when it is first used. */
function resetStdin() {
  /** @type {fs.ReadStream | undefined} */
  let stream;
  const get = () => (stream ??= fs.createReadStream("", { fd: 0, autoClose: false }));
  Object.defineProperty(process, "stdin", { get, configurable: true });
}

/** @param {number} number */
function runCell(number) {
  if (fs.readSync(TURNS_FD, Buffer.alloc(1)) === 0) process.exit();
  const source = Buffer.alloc(fs.fstatSync(CODE_FD).size);
  fs.readSync(CODE_FD, source, 0, source.length, 0);
  failed = false;
  resetStdin();

  let ended = false;
  /** @type {NodeJS.Timeout | undefined} */
  let linger;
  const finish = () => {
    if (ended) return;
    ended = true;
    process.off("beforeExit", finish);
    if (!linger) report("The cell awaits a promise that nothing can settle.");
    clearTimeout(linger);
    process.stdout.write("", () => process.stderr.write("", () => setImmediate(answer, number)));
  };
  process.on("beforeExit", finish);
  evaluate(source.toString(), `cell-${number}`)
    .catch(report)
    .then(() => (linger = setTimeout(finish, LINGER_MS).unref()));
}

/** @param {number} number */
function answer(number) {
  fs.writeSync(TURNS_FD, Buffer.from([Number(process.exitCode) || Number(failed)]));
  process.exitCode = undefined;
  runCell(number + 1);
}

process.execArgv = process.execArgv.filter((flag) => flag !== "--expose-internals");
process.argv.length = 1;
process.on("uncaughtException", report);
process.on("unhandledRejection", report);
session.connect();
defineModuleGlobals();
preload();
setImmediate(runCell, 1);
