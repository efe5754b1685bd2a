// Makes a monorepo's own packages win over those of the same name in the image, so that its tests test its own code.
// npm would have linked them into node_modules, which an import of the project does not bring.
// Where npm packages were added, every Node loads this first. It does nothing unless there is such a pair.
"use strict";
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { pathToFileURL } = require("node:url");

/** @type {Map<string, { folder: string, hasExports: boolean }>} */
let ownPackages = new Map();
let hooked = false;
let resolving = false;

/** @param {string} file */
function textOf(file) {
  try {
    return fs.readFileSync(file, "utf8");
  } catch {
    return "";
  }
}

/** @param {string} folder */
function manifestIn(folder) {
  try {
    return JSON.parse(textOf(path.join(folder, "package.json")).replace(/^\uFEFF/, "")) ?? {};
  } catch {
    return {};
  }
}

/** @type {(folder: string) => string[]} the globs of its members, as npm, Yarn or pnpm has them */
function membersOf(folder) {
  const { workspaces } = manifestIn(folder);
  const pnpm = /^packages:.*\n((?:[\s#-].*\n?)*)/m.exec(textOf(path.join(folder, "pnpm-workspace.yaml")))?.[1] ?? "";
  const listed = [
    workspaces?.packages ?? workspaces,
    [...pnpm.matchAll(/^\s*-\s*['"]?([^'"\s]+)/gm)].map((line) => line[1]),
  ];
  return listed.flat().filter((glob) => typeof glob === "string");
}

/** @type {(folder: string) => string[]} it, and the folders above it */
const upFrom = (folder) => (folder === path.dirname(folder) ? [folder] : [folder, ...upFrom(path.dirname(folder))]);

function findShadowed() {
  const found = new Map();
  const root = upFrom(process.cwd()).find((folder) => membersOf(folder).length > 0);
  if (root === undefined) return found;
  const members = membersOf(root);
  const globs = members.filter((glob) => !glob.startsWith("!")).map((glob) => `${glob}/package.json`);
  const exclude = [
    "**/node_modules",
    ...members.filter((glob) => glob.startsWith("!")).map((glob) => `${glob.slice(1)}/**`),
  ];
  for (const file of fs.globSync(globs, { cwd: root, exclude })) {
    const folder = path.join(root, path.dirname(file));
    const { name, exports } = manifestIn(folder);
    const isIn = (/** @type {string} */ place) => fs.existsSync(path.join(place, "node_modules", name));
    if (typeof name === "string" && !isIn(root) && upFrom(root).some(isIn)) {
      found.set(name, { folder, hasExports: exports !== undefined });
    }
  }
  return found;
}

/** @type {import("node:module").ResolveHookSync} */
function resolve(specifier, context, nextResolve) {
  const name = /^(?:@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? "";
  const own = ownPackages.get(name);
  if (!own || resolving || Module.isBuiltin(specifier)) return nextResolve(specifier, context);
  const manifest = path.join(own.folder, "package.json");
  // A package with `exports` can ask for itself by name.
  const request = own.hasExports ? specifier : own.folder + (specifier.slice(name.length) || "/");
  if (own.hasExports && [...context.conditions].includes("import")) {
    return nextResolve(request, { ...context, parentURL: pathToFileURL(manifest).href });
  }
  resolving = true;
  try {
    return { url: pathToFileURL(Module.createRequire(manifest).resolve(request)).href, shortCircuit: true };
  } finally {
    resolving = false;
  }
}

/** A live interpreter calls this again, as the project may have come since. */
function preferOwnPackages() {
  // Before Node 22.15 there are no such hooks.
  if (!Module.registerHooks) return;
  try {
    ownPackages = findShadowed();
  } catch {
    return; // the working folder is gone
  }
  if (hooked || ownPackages.size === 0) return;
  hooked = true;
  Module.registerHooks({ resolve });
}

preferOwnPackages();

/** @type {(name: string) => string | undefined} */
const folderOfOwnPackage = (name) => ownPackages.get(name)?.folder;

module.exports = { preferOwnPackages, folderOfOwnPackage };
