// The part of a spare interpreter's life that comes before its code. See MODE_PREPARE in native/supervisor/protocol.h.
"use strict";
const fs = require("node:fs");

const CODE_FD = 4;
const TURNS_FD = 5;

/** Sets up the output. If this interpreter is a spare, also says that it is ready and returns true. */
function preload() {
  // Node would queue what a full pipe refuses, and lose it in a busy loop or at process.exit().
  for (const stream of [process.stdout, process.stderr]) /** @type {any} */ (stream)._handle.setBlocking(true);
  if (process.env.SANDBOX_PRELOAD === undefined) return false;
  delete process.env.SANDBOX_PRELOAD;
  require("node:util").format({ warm: [1] });
  fs.writeSync(TURNS_FD, Buffer.alloc(1));
  return true;
}

module.exports = { preload, CODE_FD, TURNS_FD };
