// Node reads each package.json once, into a cache that cannot be emptied. This tells when that has become outdated.
"use strict";
const { readFileSync } = require("node:fs");
const { dirname } = require("node:path");
const { FOLDER } = require("./cell-modules.cjs");

/** @type {Map<string, string>} by folder, what its package.json said when a module below it was first loaded */
const asRead = new Map();

/** @type {(folder: string) => string} the fields that decide what is loaded, and how */
function loadingFieldsIn(folder) {
  try {
    const { type, main, exports, imports } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    return JSON.stringify({ type, main, exports, imports });
  } catch {
    return "{}";
  }
}

/** @param {string} file a module that is being loaded */
function noteManifestsAbove(file) {
  if (!file.startsWith(`${FOLDER}/`) || file.includes("/node_modules/")) return;
  for (let folder = dirname(file); folder.startsWith(FOLDER) && !asRead.has(folder); folder = dirname(folder)) {
    asRead.set(folder, loadingFieldsIn(folder));
  }
}

/** What to say before a cell that loads modules. */
function notesOnManifests() {
  const advice = "Node keeps what it first read, so run process.exit() to get a new interpreter.";
  const changed = [...asRead].find(([folder, fields]) => loadingFieldsIn(folder) !== fields)?.[0];
  return changed === undefined ? [] : [`Note: ${changed}/package.json has changed. ${advice}`];
}

module.exports = { noteManifestsAbove, notesOnManifests };
