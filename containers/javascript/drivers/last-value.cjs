// Shows the value of a last expression, on a line of its own.
"use strict";
const { inspect } = require("node:util");

const { Buffer } = globalThis;
/** The server's FreshLines makes this a line end if a line is unfinished, and otherwise drops it. */
const FRESH_LINE = Buffer.from([0xff, 0xfe, 0x1e, 0xfd]);

/**
 * Showing a value runs the user's code if it has an inspect method. That must not make the run fail.
 * @param {unknown} value
 */
function describe(value) {
  try {
    return value === undefined ? undefined : inspect(value);
  } catch {
    return "[a value that cannot be shown]";
  }
}

/** @param {string} text from `describe` */
const asLine = (text) => Buffer.concat([FRESH_LINE, Buffer.from(`${text}\n`)]);

module.exports = { describe, asLine };
