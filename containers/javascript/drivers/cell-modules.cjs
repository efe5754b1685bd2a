// Gives cells what a main script in the workspace has: `require`, `import` and their kin.
"use strict";
const Module = require("node:module");
const { pathToFileURL } = require("node:url");
const { internal } = require("./node-internals.cjs");

/** The workspace, where the interpreter starts. */
const FOLDER = process.cwd();
const CELL_FILE = `${FOLDER}/cell.cjs`;
const CELL_URL = pathToFileURL(CELL_FILE).href;

// Before Node 20.11 the loader has another home.
const esLoader =
  internal("modules/esm/loader").getOrInitializeCascadedLoader?.() ?? internal("process/esm_loader").esmLoader;

/** @type {any} */
const cellModule = new Module(".", /** @type {any} */ (null));
Object.assign(cellModule, {
  filename: CELL_FILE,
  path: FOLDER,
  paths: /** @type {any} */ (Module)._nodeModulePaths(FOLDER),
});
Object.assign(process, { mainModule: cellModule });
const { _compile: compileInModule } = cellModule;

/**
 * Runs text as the cell's file, so that its import() resolves from the workspace, and gives what it returns.
 * @type {(text: string) => any}
 */
const compile = (text) => compileInModule.call(cellModule, text, CELL_FILE);

/** @type {Record<string, unknown>} in the order of a CommonJS file's arguments */
const commonJsNames = compile("return { exports, require, module, __filename, __dirname }");

/**
 * @param {string} source from `importsAsModule`
 * @param {string} name the cell's
 * @returns {Promise<{ getters: [string, () => unknown][], meta: ImportMeta }>}
 */
async function evaluateImports(source, name) {
  const { namespace } = await esLoader.eval(source, `${CELL_URL}?${name}`);
  return { getters: namespace.$$getters, meta: Object.assign(namespace.$$meta, { url: CELL_URL, main: true }) };
}

module.exports = { compile, evaluateImports, commonJsNames, cellModule, esLoader, FOLDER, CELL_FILE };
