// The thread that waits for SIGINT, which a busy main thread would never hear of.
// It asks the main thread to unwind the cell, and terminates whatever keeps that thread from answering.
"use strict";
const { fstatSync } = require("node:fs");
const { parentPort, workerData } = require("node:worker_threads");
const { State, BEFORE_TERMINATION } = require("./interrupt-protocol.cjs");
const { CODE_FD } = require("./preload.cjs");

const ANSWER_MS = 100;
const ROUND_MS = 15;
/** A cell that has been sent, and has not started after this long, is held up by an earlier cell's callback. */
const START_MS = 500;

const port = /** @type {import("node:worker_threads").MessagePort} */ (parentPort);
/** @type {Int32Array} */
const state = workerData;
const { binding } = /** @type {any} */ (process);
/** @type {((answer?: import("./interrupt-protocol.cjs").MainMessage) => void) | undefined} */
let onAnswer;
/** @type {NodeJS.Timeout | undefined} */
let startDeadline;
/** @type {any} */
let signal;

/** @param {import("./interrupt-protocol.cjs").WatcherMessage} message */
const tell = (message) => port.postMessage(message);

/** process.on() gives a worker no signals. */
function listen() {
  signal = new (binding("signal_wrap").Signal)();
  signal.onsignal = onInterrupt;
  signal.start(require("node:os").constants.signals.SIGINT);
}

function onInterrupt() {
  const before = Atomics.compareExchange(state, 0, State.RUNNING, State.INTERRUPTED);
  if (before === State.RUNNING) stopCell();
  if (before === State.IDLE) startDeadline ??= setTimeout(onLateStart, START_MS);
}

function onLateStart() {
  startDeadline = undefined;
  // The file is empty between cells.
  if (fstatSync(CODE_FD).size === 0) return;
  if (Atomics.compareExchange(state, 0, State.IDLE, State.INTERRUPTED) === State.IDLE) stopCell();
}

/** A signal that came too late for the last cell is heard in this turn of the event loop at the latest. */
function onCellArrived() {
  setImmediate(() => {
    clearTimeout(startDeadline);
    startDeadline = undefined;
    if (Atomics.compareExchange(state, 0, State.IDLE, State.RUNNING) === State.IDLE) tell("run");
  });
}

/** The kernel resumes a blocked read after libuv's signal handler, but not after that of Node's watchdog. */
async function breakBlockedCall() {
  const { startSigintWatchdog, stopSigintWatchdog, watchdogHasPendingSigint } = binding("contextify");
  signal.close();
  startSigintWatchdog();
  process.kill(process.pid, "SIGINT");
  while (!watchdogHasPendingSigint()) await pause();
  stopSigintWatchdog();
  listen();
}

const pause = () => new Promise((resolve) => setTimeout(resolve, ROUND_MS));

function askToUnwind() {
  return new Promise((resolve) => {
    onAnswer = resolve;
    setTimeout(resolve, ANSWER_MS);
    tell("unwind");
  });
}

async function stopCell() {
  const session = new (require("node:inspector").Session)();
  session.connectToMainThread();
  let terminating = false;
  for (;;) {
    const answer = await askToUnwind();
    // A termination that is still due would hit the next cell.
    if (answer === "unwound" && !terminating) break;
    if (answer) {
      await pause();
    } else if (terminating) {
      await breakBlockedCall();
    } else {
      terminating = true;
      session.post("Runtime.evaluate", { expression: `this[Symbol.for("${BEFORE_TERMINATION}")]()` });
      session.post("Runtime.terminateExecution", () => (terminating = false));
    }
  }
  session.disconnect();
  Atomics.store(state, 0, State.IDLE);
  tell("stopped");
}

port.on("message", (message) => (message === "arrived" ? onCellArrived() : onAnswer?.(message)));
process.noDeprecation = true;
listen();
tell("ready");
