// Runs a snippet, whose file is the first argument, as the main script in whichever module style it is written.
// Node's own detection is missing from older releases, and leaves an ES module without `require`.
"use strict";
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { preload, forgetDrivers, CODE_FD, TURNS_FD } = require("./preload.cjs");
const value = require("./script-value.cjs");
const syntax = require("./syntax.cjs");

/**
 * An import that gives an ES module the names of CommonJS that it uses. As globals, they would reach other modules too.
 * @param {string} source
 * @param {string} file
 */
function commonJsNamesFor(source, file) {
  if (!syntax.LENT_TO_MODULES.some((name) => source.includes(name))) return "";
  let names;
  try {
    names = new (require("./names.cjs").Names)(syntax.parse(source, true), true);
  } catch {
    return ""; // Node says what is wrong
  }
  const wanted = syntax.LENT_TO_MODULES.filter((name) => names.free().includes(name));
  if (wanted.length === 0 || syntax.asksForCommonJs(names)) return "";
  const lender = `import { createRequire } from "node:module";
    export const __filename = ${JSON.stringify(file)}, __dirname = ${JSON.stringify(path.dirname(file))};
    export const require = createRequire(__filename);`;
  return `\nimport { ${wanted} } from "data:text/javascript,${encodeURIComponent(lender)}";`;
}

// Node would queue what a full pipe refuses, and lose it in a busy loop or at process.exit().
for (const stream of [process.stdout, process.stderr]) /** @type {any} */ (stream)._handle.setBlocking(true);
const richValues = process.env.SANDBOX_RICH_VALUES !== undefined;
delete process.env.SANDBOX_RICH_VALUES;
if (richValues && process.env.SANDBOX_PRELOAD !== undefined) value.warmUp();

if (preload()) {
  fs.readSync(TURNS_FD, Buffer.alloc(1));
  fs.closeSync(TURNS_FD);
  fs.closeSync(CODE_FD);
}

const given = process.argv[2];
const source = fs.readFileSync(given, "utf8");
const isModule = syntax.isModule(source);
const file = isModule ? given.replace(/\.cjs$/, ".mjs") : given;
if (isModule) fs.renameSync(given, file);
if (!richValues) value.reportIfUnshown(source, isModule);
const code =
  (richValues ? value.withValueShown(source, isModule) : source) + (isModule ? commonJsNamesFor(source, file) : "");
if (code !== source) fs.writeFileSync(file, code);
process.argv.splice(1, 2, file);
Reflect.deleteProperty(process, "mainModule");
forgetDrivers();

// From the event loop, so that no stack trace holds a frame of this file.
process.nextTick(Module.runMain, file);
