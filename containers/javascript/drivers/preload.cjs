// The part of a spare's start that comes before its code. See MODE_PREPARE in native/supervisor/protocol.h.
"use strict";
const fs = require("node:fs");

const CODE_FD = 4;
const TURNS_FD = 5;

/** If this interpreter waits in a spare, says that it is ready and returns true. */
function preload() {
  if (process.env.SANDBOX_PRELOAD === undefined) return false;
  delete process.env.SANDBOX_PRELOAD;
  require("node:util").format({ warm: [1] });
  fs.writeSync(TURNS_FD, Buffer.alloc(1));
  return true;
}

/** The user's code finds only its own modules in require.cache. */
function forgetDrivers() {
  for (const file of Object.keys(require.cache)) delete require.cache[file];
}

module.exports = { preload, forgetDrivers, CODE_FD, TURNS_FD };
