// Runs a snippet, whose file is the first argument, as the main script in whichever module style it is written.
// Node's own detection is missing from older releases, and leaves an ES module without `require`.
"use strict";
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const vm = require("node:vm");

/** @param {string} source */
function isCommonJs(source) {
  try {
    vm.compileFunction(source.replace(/^#!/, "//"), ["exports", "require", "module", "__filename", "__dirname"]);
    return true;
  } catch {
    return false;
  }
}

let file = process.argv[2];
if (!isCommonJs(fs.readFileSync(file, "utf8"))) {
  const asModule = file.replace(/\.cjs$/, ".mjs");
  fs.renameSync(file, asModule);
  file = asModule;
  const missing = { require: Module.createRequire(file), __filename: file, __dirname: path.dirname(file) };
  for (const [name, value] of Object.entries(missing)) {
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  }
}
process.argv.splice(1, 2, file);

// From the event loop, so that no stack trace holds a frame of this file.
process.nextTick(Module.runMain, file);
