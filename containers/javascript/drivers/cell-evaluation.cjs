// Runs a cell in V8's REPL mode, which allows top-level await and lets a later cell declare a const, let or class again.
"use strict";
const inspector = require("node:inspector");
const util = require("node:util");
const { promiseHooks } = require("node:v8");
const { prepare } = require("./cell-source.cjs");
const { defineGlobal } = require("./globals.cjs");

const { Promise } = globalThis;
const session = new inspector.Session();
session.connect();
/** The promise of each cell that has not ended. V8 crashes if it collects one that the inspector is waiting for. */
const unfinished = new Map();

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
 * Returns the value to show, if there is one, in a box: it may have a `then` of its own.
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
  if (!cell.showsValue) return undefined;
  return util.types.isPromise(value) ? { value: await value } : { value };
}

/** Unwinds the stack past every catch and finally, and drops the promise callbacks that are due. */
function terminateExecution() {
  session.post("Runtime.terminateExecution");
  for (;;);
}

module.exports = { evaluate, terminateExecution };
