// What the main thread (interrupts.cjs) and the thread that waits for SIGINT (interrupt-watcher.cjs) share.
"use strict";

/** The one number in their shared memory. Whichever thread changes RUNNING first decides how the cell ends. */
const State = { IDLE: 0, RUNNING: 1, INTERRUPTED: 2 };

/** The name of a global symbol for the function that the main thread must run before its stack is unwound. */
const BEFORE_TERMINATION = "sandbox.beforeTermination";

/** @typedef {"ready" | "run" | "unwind" | "stopped"} WatcherMessage */
/** @typedef {"arrived" | "unwinding" | "unwound"} MainMessage */

module.exports = { State, BEFORE_TERMINATION };
