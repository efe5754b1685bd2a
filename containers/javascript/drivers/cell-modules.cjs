// Gives cells what a main script in the workspace has, and has a changed workspace module loaded afresh.
"use strict";
const { readFileSync, statSync } = require("node:fs");
const Module = require("node:module");
const { fileURLToPath } = require("node:url");
const { LOAD, META } = require("./cell-source.cjs");
const { defineGlobal } = require("./globals.cjs");
const { internal } = require("./node-internals.cjs");

const CELL_FILE = "/workspace/cell.cjs";
/** V8's status of an ES module that threw. */
const ERRORED = 5;

/**
 * @typedef {object} Loaded
 * @property {string} stamp what the file was like then; empty if it is to be loaded again in any case
 * @property {Set<string>} imports the files of its static imports
 * @property {Map<string, any>} jobs the ES module loader's records of it, by URL
 */
/** @type {Map<string, Loaded>} */
const loadedFiles = new Map();
/** @type {Map<string, unknown> | undefined} */
let esModules;

/** @param {string} file */
function stampOf(file) {
  try {
    const { ino, size, ctimeMs } = statSync(file);
    return `${ino} ${size} ${ctimeMs}`;
  } catch {
    return "gone";
  }
}

/** @param {string} file */
function noteLoading(file) {
  if (!file.startsWith("/workspace/") || file.includes("/node_modules/") || file.endsWith(".node")) return undefined;
  if (!loadedFiles.has(file)) loadedFiles.set(file, { stamp: stampOf(file), imports: new Set(), jobs: new Map() });
  return loadedFiles.get(file);
}

/** @param {string} url */
const fileOf = (url) => (url.startsWith("file:") ? fileURLToPath(url) : "");

function watchLoaders() {
  const commonJs = /** @type {any} */ (Module.prototype);
  const { load } = commonJs;
  commonJs.load = function (/** @type {string} */ file, /** @type {unknown[]} */ ...rest) {
    noteLoading(file);
    return load.call(this, file, ...rest);
  };

  const cache = internal("modules/esm/loader").getOrInitializeCascadedLoader?.().loadCache;
  if (!cache) return; // an older Node keeps its ES modules
  esModules = cache;
  const { set } = cache;
  cache.set = (/** @type {string} */ url, /** @type {unknown} */ type, /** @type {any} */ job) => {
    const loaded = noteLoading(fileOf(url));
    if (loaded) {
      loaded.jobs.set(url, job);
      // A job may be stored before it is linked.
      Promise.resolve()
        .then(() => job.linked)
        .then((imported) => Array.from(imported ?? [], (one) => loaded.imports.add(fileOf(one.url))))
        .catch(() => (loaded.stamp = ""));
    }
    return set.call(cache, url, type, job);
  };
}

/** Drops the changed modules from Node's caches, and those that import them, since they hold the old code. */
function forgetChanged() {
  const stale = new Set();
  /** @type {Map<string, string[]>} */
  const importers = new Map();
  for (const [file, { stamp, imports, jobs }] of loadedFiles) {
    const threw = [...jobs.values()].some((job) => job.module?.getStatus() === ERRORED);
    if (threw || stamp !== stampOf(file)) stale.add(file);
    const required = require.cache[file]?.children?.map((child) => child.filename) ?? [];
    for (const imported of [...imports, ...required]) {
      if (!importers.get(imported)?.push(file)) importers.set(imported, [file]);
    }
  }
  for (const file of stale) {
    importers.get(file)?.forEach((importer) => stale.add(importer));
    for (const url of loadedFiles.get(file)?.jobs.keys() ?? []) Map.prototype.delete.call(esModules, url);
    delete require.cache[file];
    loadedFiles.delete(file);
  }
}

/** A file of tests runs them when it is loaded, so a cell that imports it again must load it again. */
function forgetTests() {
  for (const [file, loaded] of loadedFiles) {
    if (loaded.stamp === stampOf(file) && loaded.stamp !== "gone" && readFileSync(file).includes("node:test")) {
      loaded.stamp = "";
    }
  }
}

function defineModuleGlobals() {
  /** @type {any} */
  const cell = new Module(".");
  Object.assign(cell, { filename: CELL_FILE, path: "/workspace", paths: ["/workspace/node_modules", "/node_modules"] });
  Object.assign(process, { mainModule: cell });
  // Compiled as the cell's file, import() resolves from the workspace.
  cell._compile("module.exports = (specifier, options) => import(specifier, options)", CELL_FILE);
  const load = cell.exports;
  cell.exports = {};
  /** @type {(specifier: string, options: object, names: (string | null)[]) => Promise<unknown[]>} */
  load.names = async (specifier, options, names) => {
    const loaded = await load(specifier, options);
    return names.map((name) => {
      if (name === null) return loaded;
      if (name in loaded) return loaded[name];
      throw new SyntaxError(`The requested module '${specifier}' does not provide an export named '${name}'`);
    });
  };
  defineGlobal(LOAD, load);
  defineGlobal(META, { url: `file://${CELL_FILE}`, filename: CELL_FILE, dirname: "/workspace", main: true });
  defineGlobal("require", Module.createRequire(CELL_FILE));
  defineGlobal("module", cell);
  defineGlobal("exports", cell.exports);
  defineGlobal("__filename", CELL_FILE);
  defineGlobal("__dirname", "/workspace");
}

function install() {
  defineModuleGlobals();
  watchLoaders();
}

module.exports = { install, forgetChanged, forgetTests };
