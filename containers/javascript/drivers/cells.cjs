// The live JavaScript interpreter: takes cells in turn, and decides when each has ended.
// See native/supervisor/protocol.h.
"use strict";
const fs = require("node:fs");
const net = require("node:net");
const { setImmediate, setTimeout, clearTimeout } = require("node:timers");
const util = require("node:util");
const streams = require("./cell-streams.cjs");
const { evaluate } = require("./cell-evaluation.cjs");
const modules = require("./cell-modules.cjs");
const tests = require("./cell-tests.cjs");
const { Interrupts } = require("./interrupts.cjs");
const { preload, CODE_FD, TURNS_FD } = require("./preload.cjs");

/** How long callbacks and timers may hold up a cell that has otherwise finished. A server would for ever. */
const LINGER_MS = 1000;
const INTERRUPTED_EXIT_CODE = 130;
const OUR_FRAME =
  /^\s+at .*(?:\/\.sandbox\/|node:inspector|node:internal\/deps\/acorn|\/workspace\/cell\.cjs|MessagePort|Worker\.emit \(node:|\[nodejs\.internal).*?( \{)?$/;

// The user's code may replace any global.
const { process, Buffer } = globalThis;

/** @type {net.Socket} */
let turns;
let failed = false;
let cellCount = 0;
/**
 * The cell under way. `linger` is set once its own code has run.
 * @type {{ linger?: NodeJS.Timeout, ending?: boolean } | undefined}
 */
let current;

/** @param {unknown} error */
function report(error) {
  failed = true;
  const lines = util.inspect(error).split("\n");
  // The last frame's line may also open the error's fields.
  const kept = lines.map((line) => (OUR_FRAME.test(line) ? line.replace(OUR_FRAME, "$1") : `\n${line}`));
  streams.stderr.write(`Uncaught ${kept.join("").slice(1)}\n`);
}

async function runCell() {
  /** @type {typeof current} */
  const cell = (current = {});
  const source = Buffer.alloc(fs.fstatSync(CODE_FD).size);
  fs.readSync(CODE_FD, source, 0, source.length, 0);
  turns.unref(); // so that the event loop runs dry when the cell's work is done
  streams.restore();
  modules.forgetChanged();
  try {
    const shown = await evaluate(source.toString(), `cell-${++cellCount}`);
    if (cell === current && shown?.value !== undefined) process.stdout.write(`${util.inspect(shown.value)}\n`);
  } catch (error) {
    if (cell === current) report(error);
  }
  if (cell === current) cell.linger = setTimeout(lingered, LINGER_MS).unref();
}

function lingered() {
  if (tests.areRunning()) current?.linger?.refresh();
  else endCell();
}

async function endCell() {
  const cell = current;
  if (!cell || cell.ending) return;
  cell.ending = true;
  turns.ref();
  if (!cell.linger) report("The cell awaits a promise that nothing can settle.");
  clearTimeout(cell.linger);
  if (tests.wereUsed()) {
    modules.forgetTests();
    failed = !(await tests.finish()) || failed;
  }
  setImmediate(() => {
    if (cell === current && interrupts.cellEnded()) answer(Number(process.exitCode) || Number(failed));
  });
}

function abandonCell() {
  turns.ref();
  clearTimeout(current?.linger);
  current = undefined;
  if (tests.wereUsed()) {
    modules.forgetTests();
    tests.finish();
  }
}

/** @param {number} exitCode */
function answer(exitCode) {
  current = undefined;
  failed = false;
  process.exitCode = undefined;
  fs.writeSync(TURNS_FD, Buffer.from([exitCode]));
}

/** The event loop goes on between cells, whenever the supervisor lets this process run. */
function awaitCells() {
  preload();
  turns = new net.Socket({ fd: TURNS_FD, writable: false });
  turns.on("data", () => interrupts.cellArrived());
  turns.on("close", () => process.exit());
}

process.execArgv = process.execArgv.filter((flag) => flag !== "--expose-internals");
process.argv.length = 1;
delete process.env.SANDBOX_LENIENT;
streams.install();
const interrupts = new Interrupts({
  ready: awaitCells,
  run: runCell,
  abandon: abandonCell,
  stopped: () => answer(INTERRUPTED_EXIT_CODE),
});
modules.install();
process.on("uncaughtException", report);
process.on("unhandledRejection", report);
process.on("beforeExit", endCell);
tests.install();
