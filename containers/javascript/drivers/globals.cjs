// Globals that the drivers give to the user's code.
"use strict";

/**
 * The global is not enumerable, and the user's code may declare its own of that name.
 * @param {string} name
 * @param {unknown} value
 */
function defineGlobal(name, value) {
  Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
}

module.exports = { defineGlobal };
