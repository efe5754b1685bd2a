"use strict";
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { test } = require("node:test");
const { Session, DRIVERS } = require("./supervisor.cjs");

const OLD_CODE = /^Note: \/workspace\/rate\.[cm]js has changed, and what was imported before/;

for (const [file, exporting, importing] of [
  ["rate.mjs", "export const rate = () =>", "import { rate } from './rate.mjs'"],
  ["rate.mjs", "export const rate = () =>", "const { rate } = await import('./rate.mjs')"],
  ["rate.cjs", "exports.rate = () =>", "const { rate } = require('./rate.cjs')"],
  ["rate.cjs", "exports.rate = () =>", "import { rate } from './rate.cjs'"],
]) {
  test(`old code is named until the cell ${importing} is run again`, async (t) => {
    const session = new Session(t, { [file]: `${exporting} 1` });
    await session.value("function bill() { return rate() }", importing, importing, "const other = [1]");
    session.write({ [file]: `${exporting} 2` });

    assert.equal(await session.value("other"), "[ 1 ]");
    for (const cell of ["rate()", "bill()"]) assert.match((await session.run(cell)).stderr, OLD_CODE);
    assert.equal(await session.value(`${importing}; rate()`, "bill()"), "2");
  });
}

test("the note names the file that changed, through the modules and variables that hold its code", async (t) => {
  const session = new Session(t, {
    "rate.cjs": "module.exports = 1",
    "shop.cjs": "const rate = require('./rate.cjs'); exports.Till = class { rate = rate }",
  });
  await session.value("const { Till } = require('./shop.cjs')", "const till = new Till()");
  session.write({ "rate.cjs": "module.exports = 2" });
  await session.value("const { Till } = require('./shop.cjs')");

  assert.match((await session.run("till.rate")).stderr, OLD_CODE);
  assert.equal(await session.value("const till = new Till()", "till.rate"), "2");
});

test("a file that is written again with the same text keeps its state", async (t) => {
  const files = { "count.mjs": "export const seen = []" };
  const session = new Session(t, files);
  await session.value("import { seen } from './count.mjs'; seen.push(1)");
  session.write(files);

  assert.equal(await session.value("import { seen } from './count.mjs'; seen"), "[ 1 ]");
});

test("a package in the workspace is loaded afresh too", async (t) => {
  const session = new Session(t, { "node_modules/fee/index.js": "module.exports = 1" });
  assert.equal(await session.value("require('fee')"), "1");
  session.write({ "node_modules/fee/index.js": "module.exports = 22" });

  assert.equal(await session.value("require('fee')"), "22");
});

const MONOREPO = { "package.json": '{ "workspaces": ["packages/*"] }' };
const OWN_FEE = "module.exports = 'own'";

for (const [layout, files] of Object.entries({
  node_modules: { "node_modules/fee/index.js": OWN_FEE },
  "an npm monorepo": { ...MONOREPO, "packages/a/package.json": '{ "name": "fee" }', "packages/a/index.js": OWN_FEE },
  "a pnpm monorepo, with exports": {
    "pnpm-workspace.yaml": "packages:\n  - 'libs/**'\n",
    "libs/a/b/package.json": '{ "name": "fee", "exports": "./x.js" }',
    "libs/a/b/x.js": OWN_FEE,
  },
})) {
  test(`a package in ${layout} wins over the image's, even one that an earlier cell loaded`, async (t) => {
    const session = new Session(t, { "../node_modules/fee/index.js": "module.exports = 'image'" });
    const both = "[require('fee'), (await import('fee')).default]";
    assert.equal(await session.value(both), "[ 'image', 'image' ]");
    session.write(files);

    assert.equal(await session.value(both), "[ 'own', 'own' ]");
    const options = { cwd: session.workspace, env: { NODE_OPTIONS: `--require=${DRIVERS}/own-packages.cjs` } };
    assert.equal(`${execFileSync(process.execPath, ["-p", "require('fee')"], options)}`, "own\n");
  });
}

test("a name that CommonJS does not export gets Node's own error", async (t) => {
  const session = new Session(t, { "old.cjs": "module.exports = {}" });
  assert.match((await session.run("import { a } from './old.cjs'")).stderr, /SyntaxError: Named export 'a' not found/);
});

test("a package.json is named if it has changed in how modules are loaded", async (t) => {
  const session = new Session(t, { "package.json": '{ "imports": { "#a": "./a.cjs" } }', "a.cjs": "", "b.cjs": "" });
  await session.value("import '#a'");
  session.write({ "package.json": '{ "imports": { "#a": "./a.cjs" }, "version": "2" }' });
  await session.value("import '#a'");
  session.write({ "package.json": '{ "imports": { "#a": "./b.cjs" } }' });

  assert.match((await session.run("import '#a'")).stderr, /^Note: \/workspace\/package.json has changed/);
});

test("a module that was missing or broken is tried again", async (t) => {
  const session = new Session(t);
  for (const text of [undefined, "export const a = (", "throw 1; export const a = 1", "export const b = 1"]) {
    if (text) session.write({ "late.mjs": text });
    assert.equal((await session.run("import { a } from './late.mjs'")).code, 1);
  }
  session.write({ "late.mjs": "export const a = 4" });
  assert.equal(await session.value("import { a } from './late.mjs'; a"), "4");
});
