// What a cell is waiting for. That of an interrupted cell is cancelled, so that none of it goes on in a later cell.
// Async IDs only grow, so whatever has a higher one than the cell's start was made while the cell ran.
"use strict";
const { AsyncResource, createHook, executionAsyncResource } = require("node:async_hooks");
const { clearTimeout } = require("node:timers");
const { promiseHooks } = require("node:v8");
const { internal, nativeBinding, terminateExecution } = require("./node-internals.cjs");

/** Work that still starts more work after so many rounds is a loop, and is starved. */
const PATIENT_ROUNDS = 6;
/** What is left after so many is taken to be an earlier cell's. */
const MAX_ROUNDS = 30;

/** @type {any} */
const process = globalThis.process;
const timers = internal("timers");
const { clearAsyncIdStack } = internal("async_hooks");
const doNothing = () => {};

/** @type {Set<import("node:worker_threads").Worker>} the threads that were started since the last cell arrived */
const newThreads = new Set();
process.on("worker", (/** @type {import("node:worker_threads").Worker} */ thread) => newThreads.add(thread));

function* allTimers() {
  for (const list of Object.values(timers.timerListMap)) {
    for (let timer = list._idleNext; timer !== list; timer = timer._idleNext) yield timer;
  }
}

function* allImmediates() {
  for (let immediate = timers.immediateQueue.head; immediate; immediate = immediate._idleNext) yield immediate;
}

/** A termination skips Node's `finally` blocks, and a count that stays too high would keep the event loop alive. */
function recountTimers() {
  const binding = nativeBinding("timers");
  const { kCount, kRefCount } = timers.immediateInfoFields;
  const immediates = [...allImmediates()];
  binding.immediateInfo[kCount] = immediates.length;
  binding.immediateInfo[kRefCount] = immediates.filter((immediate) => immediate.hasRef()).length;
  binding.toggleImmediateRef(binding.immediateInfo[kRefCount] > 0);
  if (!binding.timeoutInfo) return;
  binding.timeoutInfo[0] = [...allTimers()].filter((timer) => timer.hasRef()).length;
  binding.toggleTimerRef(binding.timeoutInfo[0] > 0);
}

let warningsHidden = false;

/** A starved loop never closes its file, and Node would complain of that in a later cell. */
function hideWarningsOfOpenFiles() {
  if (warningsHidden) return;
  warningsHidden = true;
  const { emitWarning } = process;
  process.emitWarning = (/** @type {unknown[]} */ ...args) =>
    /^Closing .* on garbage collection/.test(String(args[0])) || emitWarning(...args);
}

class PendingWork {
  #firstId = new AsyncResource("cell").asyncId();
  #rounds = 0;
  /** Whether anything was started since the last round. */
  #active = true;
  /** @type {import("node:async_hooks").AsyncHook | undefined} */
  #activityHook;
  /** @type {Function | undefined} */
  #stopStarving;

  constructor() {
    newThreads.clear();
  }

  /**
   * Whether there is work that will end by itself: a file operation, or a timer that fires once and soon.
   * @param {number} maxDelayMs
   */
  willEndSoon(maxDelayMs) {
    return (
      this.#requests().length > 0 || this.#timers().some((timer) => !timer._repeat && timer._idleTimeout <= maxDelayMs)
    );
  }

  /** Whether anything but a server or a connection may still call back. */
  remains() {
    const children = this.#handleOwners().filter((owner) => owner.spawnfile);
    const threads = [...newThreads].filter((thread) => thread.threadId !== -1);
    return [this.#requests(), this.#timers(), children, threads].some((work) => work.length > 0);
  }

  /** Does for the running callback what Node would do after it. */
  static prepareForTermination() {
    const running = executionAsyncResource();
    // Node comes back to this immediate, and fails for ever if it is marked as done.
    if (running instanceof timers.Immediate) Object.assign(running, { _destroyed: false, _onImmediate: doNothing });
    // Node would abort on finding the callback's ID still on its stack.
    const { async_hook_fields: fields, constants } = nativeBinding("async_wrap");
    fields[constants.kCheck] = fields[constants.kTotals] = 0;
    clearAsyncIdStack();
  }

  /** One round of cancelling, since a callback that was under way may start more. Returns whether all is quiet. */
  cancel() {
    clearAsyncIdStack();
    this.#activityHook ??= createHook({ init: () => void (this.#active = true) }).enable();
    const requests = this.#requests();
    const quiet = !this.#active && requests.length === 0;
    this.#active = false;
    this.#cancelTimers();
    this.#closeHandles();
    if (++this.#rounds > PATIENT_ROUNDS && !quiet) this.#starve(requests);
    return quiet || this.#rounds > MAX_ROUNDS;
  }

  finish() {
    clearAsyncIdStack();
    this.#activityHook?.disable();
    this.#stopStarving?.();
    recountTimers();
  }

  /** @param {number | undefined} asyncId */
  #owns(asyncId) {
    return asyncId !== undefined && asyncId > this.#firstId;
  }

  /** @returns {any[]} */
  #requests() {
    return process._getActiveRequests().filter((/** @type {any} */ one) => this.#owns(one.getAsyncId?.()));
  }

  /** @returns {any[]} */
  #handleOwners() {
    return process._getActiveHandles().filter((/** @type {any} */ owner) => this.#owns(owner._handle?.getAsyncId?.()));
  }

  /** Timers that hold nothing up are left out: Node's own modules need theirs. */
  #timers(all = allTimers()) {
    return [...all].filter((timer) => timer.hasRef() && this.#owns(timer[timers.async_id_symbol]));
  }

  #cancelTimers() {
    for (const timer of this.#timers()) clearTimeout(timer);
    for (const immediate of this.#timers(allImmediates())) immediate._onImmediate = doNothing;
  }

  /** A server goes on listening, as a later cell may want it. */
  #closeHandles() {
    for (const owner of this.#handleOwners()) {
      if (owner.spawnfile) owner.kill("SIGKILL");
      else if (owner.destroy) owner.destroy();
      else if (!owner.listening) owner.close?.();
    }
    for (const thread of newThreads) thread.removeAllListeners("message").terminate();
    newThreads.clear();
  }

  /** @param {any[]} requests */
  #starve(requests) {
    for (const request of requests) request.oncomplete = doNothing;
    hideWarningsOfOpenFiles();
    this.#stopStarving ??= promiseHooks.onBefore(() => {
      PendingWork.prepareForTermination();
      terminateExecution();
    });
  }
}

module.exports = { PendingWork };
