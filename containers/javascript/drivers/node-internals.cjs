// Node's own modules, which --expose-internals makes reachable. They have no types, and differ between releases.
"use strict";

/** @type {(name: string) => any} */
const internal = (name) => require(`internal/${name}`);

/** @type {(name: string) => any} */
function nativeBinding(name) {
  // The module that gives access warns when it is loaded.
  const { emitWarning } = process;
  process.emitWarning = () => {};
  const { internalBinding } = internal("test/binding");
  process.emitWarning = emitWarning;
  return internalBinding(name);
}

module.exports = { internal, nativeBinding };
