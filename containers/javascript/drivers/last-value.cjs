// The value of a snippet's last expression, which Node has no way to give.
"use strict";
const { writeFileSync, writeSync } = require("node:fs");

const PICTURES_FD = 3; // see native/supervisor/protocol.h
/** In place of a picture's size: the code ended in a value that was not printed. */
const UNSHOWN_VALUE = Buffer.from([0xff, 0xff, 0xff, 0xfe]);
const KEY = "$$last";
/** Calls that are made for what they do. */
const ACTION = /^(?:await\s+)?(?:void\b|console\.|assert\b|process\.(?:std|exit|on)|set(?:Timeout|Interval|Immediate)\b)/;
/** Such a line cannot end an expression that is worth showing, which spares most snippets the parser. */
const PRINTING_LAST_LINE = /^console\.\w+\([^;]*\);?$/;

/**
 * Where the statement before a last bare expression ends, if there is such an expression.
 * @param {string} source
 */
function findPlace(source) {
  const code = source.trimEnd();
  if (PRINTING_LAST_LINE.test(code.slice(code.lastIndexOf("\n") + 1))) return undefined;
  let statements;
  try {
    statements = require("./cell-source.cjs").parse(source).body;
  } catch {
    return undefined; // Node says what is wrong
  }
  const last = statements.at(-1);
  if (last?.type !== "ExpressionStatement" || /^(Assignment|Update|Sequence)/.test(last.expression.type)) return undefined;
  if (last.directive === "use strict" || ACTION.test(source.slice(last.start, last.end))) return undefined;
  return statements.at(-2)?.end ?? last.start;
}

/** @param {any} value */
async function print(value) {
  const { inspect, types } = require("node:util");
  // A rejection here is as unhandled as it would have been.
  const settled = types.isPromise(value) ? await value : value;
  const isHandle = settled instanceof require("node:events");
  if (settled !== undefined && !isHandle) process.stdout.write(`${inspect(settled)}\n`);
}

/**
 * Has the value printed. The assignment for that is put after the statement before, so that no line or column moves.
 * @param {string} source
 * @param {string} file
 */
function show(source, file) {
  const place = findPlace(source);
  if (place === undefined) return;
  Object.defineProperty(globalThis, KEY, { set: print });
  writeFileSync(file, `${source.slice(0, place)};globalThis.${KEY}=${source.slice(place)}`);
}

/** @param {string} source */
function reportIfUnshown(source) {
  process.on("exit", (code) => {
    if (code !== 0 || process.stdout.bytesWritten > 0 || findPlace(source) === undefined) return;
    try {
      writeSync(PICTURES_FD, UNSHOWN_VALUE);
    } catch {
      // The code has closed it.
    }
  });
}

/** Loads and compiles the parser while a spare waits. */
function warmUp() {
  findPlace("import a from 'a'; const b = [1, { c: `${a}` }]; function d(e) { for (let f of e) if (f) return 1 }\nb.map((g) => g)");
}

module.exports = { show, reportIfUnshown, warmUp };
