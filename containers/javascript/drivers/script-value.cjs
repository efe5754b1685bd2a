// The value of a snippet's last expression, which Node has no way to give.
"use strict";
const EventEmitter = require("node:events");
const { fstatSync, writeSync } = require("node:fs");
const { isPromise } = require("node:util").types;
const lastValue = require("./last-value.cjs");
const { lastValueStatement, parse } = require("./syntax.cjs");

const { process } = globalThis;
const PICTURES_FD = 3; // see native/supervisor/protocol.h
/** In place of a picture's size: the code ended in a value that was not printed. */
const UNSHOWN_VALUE = Buffer.from([0xff, 0xff, 0xff, 0xfe]);
const KEY = "$$last";
/** Such a line cannot end an expression that is worth showing, so most snippets need no parser. */
const PRINTING_LAST_LINE = /^console\.\w+\([^;]*\);?$/;

/**
 * Returns a function that writes to the descriptor, unless the code has closed it or put a file of its own there.
 * @param {number} fd
 */
function writerTo(fd) {
  const { dev, ino } = fstatSync(fd);
  return (/** @type {Buffer} */ bytes) => {
    try {
      const now = fstatSync(fd);
      if (now.dev !== dev || now.ino !== ino) return;
      for (let written = 0; written < bytes.length;) written += writeSync(fd, bytes, written);
    } catch {
      // It is closed.
    }
  };
}

const [toStdout, toServer] = [1, PICTURES_FD].map(writerTo);

/**
 * Where the statement before a last bare expression ends, if there is such an expression.
 * @param {string} source
 * @param {boolean} isModule
 */
function findPlace(source, isModule) {
  const code = source.trimEnd();
  if (PRINTING_LAST_LINE.test(code.slice(code.lastIndexOf("\n") + 1))) return undefined;
  let tree;
  try {
    tree = parse(source, isModule);
  } catch {
    return undefined; // Node says what is wrong
  }
  const last = lastValueStatement(tree, source);
  if (!last || /^(Update|Sequence)/.test(last.expression.type) || last.expression.operator === "void") return undefined;
  return tree.body.at(-2)?.end ?? last.start;
}

/** @param {unknown} value */
function showAtExit(value) {
  /** @type {string | undefined} */
  let text;
  /** @param {unknown} settled */
  const keep = (settled) => (text = settled instanceof EventEmitter ? undefined : lastValue.describe(settled));
  // A handler that came any sooner would keep a rejection from counting as unhandled.
  if (isPromise(value)) process.once("beforeExit", () => value.then(keep, () => {}));
  else keep(value);
  process.once("exit", () => text === undefined || toStdout(lastValue.asLine(text)));
}

/**
 * Returns the source with an assignment that has the value shown. That follows the statement before, so that no line
 * or column moves.
 * @param {string} source
 * @param {boolean} isModule
 */
function withValueShown(source, isModule) {
  const place = findPlace(source, isModule);
  if (place === undefined) return source;
  /** @param {unknown} value */
  const set = (value) => {
    Reflect.deleteProperty(globalThis, KEY);
    showAtExit(value);
  };
  Object.defineProperty(globalThis, KEY, { set, configurable: true });
  return `${source.slice(0, place)};globalThis.${KEY}=${source.slice(place)}`;
}

/**
 * @param {string} source
 * @param {boolean} isModule
 */
function reportIfUnshown(source, isModule) {
  process.on("exit", (code) => {
    const printedNothing = code === 0 && !process.stdout.bytesWritten;
    if (printedNothing && findPlace(source, isModule) !== undefined) toServer(UNSHOWN_VALUE);
  });
}

/** Loads and compiles the parser while a spare waits. */
function warmUp() {
  findPlace(
    "import a from 'a'; const b = [1, { c: `${a}` }]; function d(e) { for (let f of e) if (f) return 1 }\nb.map((g) => g)",
    true,
  );
}

module.exports = { withValueShown, reportIfUnshown, warmUp };
