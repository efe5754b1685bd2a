// Runs a snippet, whose file is the first argument, as the main script in whichever module style it is written.
// Node's own detection is missing from older releases, and leaves an ES module without `require`.
"use strict";
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const vm = require("node:vm");
const { defineGlobal } = require("./globals.cjs");
const { preload, CODE_FD, TURNS_FD } = require("./preload.cjs");

/** @param {string} source */
function isCommonJs(source) {
  // `await (x)` would pass as a call. With an operand put in, it compiles only inside an async function.
  const probe = source.replace(/^#!/, "//").replace(/(?<![.\w$]|\bfor\s+)await(?=\s*[([`])/g, "await 0+");
  try {
    vm.compileFunction(probe, ["exports", "require", "module", "__filename", "__dirname"]);
    return true;
  } catch {
    return false;
  }
}

// Node would queue what a full pipe refuses, and lose it in a busy loop or at process.exit().
for (const stream of [process.stdout, process.stderr]) /** @type {any} */ (stream)._handle.setBlocking(true);
const lenient = process.env.SANDBOX_LENIENT !== undefined;
delete process.env.SANDBOX_LENIENT;
process.execArgv = process.execArgv.filter((flag) => flag !== "--expose-internals");
const lastValue = require("./last-value.cjs");
if (lenient && process.env.SANDBOX_PRELOAD !== undefined) lastValue.warmUp();

if (preload()) {
  fs.readSync(TURNS_FD, Buffer.alloc(1));
  fs.closeSync(TURNS_FD);
  fs.closeSync(CODE_FD);
}

let file = process.argv[2];
const source = fs.readFileSync(file, "utf8");
if (lenient) lastValue.show(source, file);
else lastValue.reportIfUnshown(source);
if (!isCommonJs(source)) {
  const asModule = file.replace(/\.cjs$/, ".mjs");
  fs.renameSync(file, asModule);
  file = asModule;
  const missing = { require: Module.createRequire(file), __filename: file, __dirname: path.dirname(file) };
  for (const [name, value] of Object.entries(missing)) defineGlobal(name, value);
}
process.argv.splice(1, 2, file);

// From the event loop, so that no stack trace holds a frame of this file.
process.nextTick(Module.runMain, file);
