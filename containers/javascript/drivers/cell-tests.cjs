// node:test keeps one tree of tests for a process, and reports it once. This gives each cell a tree of its own.
"use strict";
const { setImmediate: nextTurn } = require("node:timers/promises");
const { internal } = require("./node-internals.cjs");

/** The report goes through a few streams, each of which may take a turn of the event loop. */
const MAX_REPORT_TURNS = 100;

/** @type {any} the root of this cell's tests */
let root;
const reportedRoots = new WeakSet();

function newRoot() {
  const { createTestTree } = internal("test_runner/harness");
  const options = internal("test_runner/utils").parseCommandLine();
  if (!options.setup) throw new Error("In this release of Node, only one cell can use node:test. Run a file instead.");
  const tree = createTestTree({}, options);
  tree.harness.bootstrapPromise = options.setup(tree.reporter);
  return tree;
}

/** What is added to the root of an earlier cell goes to this cell's. */
function redirectToCurrentRoot() {
  const { prototype } = internal("test_runner/test").Test;
  for (const name of ["createSubtest", "createHook"]) {
    const create = prototype[name];
    prototype[name] = function (/** @type {unknown[]} */ ...args) {
      if (this.parent !== null) return create.apply(this, args);
      root ??= reportedRoots.has(this) ? newRoot() : this;
      return create.apply(root, args);
    };
  }
}

/** The runner is slow to load, so it is left alone until it listens for the end of the process. */
function install() {
  /** @param {string} event */
  const notice = (event) => {
    const { moduleLoadList } = /** @type {any} */ (process);
    if (event !== "beforeExit" || !moduleLoadList.includes("NativeModule internal/test_runner/harness")) return;
    process.off("newListener", notice);
    redirectToCurrentRoot();
  };
  /** @type {NodeJS.EventEmitter} */ (process).on("newListener", notice);
}

const wereUsed = () => root !== undefined;

const areRunning = () => root?.subtests.some((/** @type {any} */ test) => !test.finished) ?? false;

/** Cancels the tests that have not ended, prints the report, and returns whether all passed. */
async function finish() {
  const tree = root;
  root = undefined;
  reportedRoots.add(tree);
  // The runner ends the tree itself if the event loop has run dry.
  await nextTurn();
  if (process.listeners("beforeExit").includes(tree.harness.teardown)) await tree.harness.teardown();
  for (let turn = 0; turn < MAX_REPORT_TURNS && !tree.reporter.readableEnded; turn++) await nextTurn();
  await nextTurn();
  return tree.harness.success ?? true;
}

module.exports = { install, wereUsed, areRunning, finish };
