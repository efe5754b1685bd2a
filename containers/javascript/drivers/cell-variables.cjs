// The variables that cells share. They are not globals, so no module sees them and none of Node's is replaced.
//
// A variable's *home* is a local variable of the cell that declared it, where V8 gives it its usual rules and speed.
// Other cells reach it through `with (scope)`, which is slow. So a cell gets a local *copy* of a variable that neither
// it nor the home's code may still assign, and every later write goes to the copies too.
"use strict";

const { Reflect, ReferenceError, TypeError } = globalThis;
const global = /** @type {Record<string, unknown>} */ (/** @type {unknown} */ (globalThis));

/**
 * @typedef {object} Slot a place that holds a variable's value
 * @property {() => unknown} get
 * @property {((value: unknown) => void) | undefined} set absent for an import
 * @property {boolean} changesItself whether it can change other than through `set`
 * @property {boolean} inUse whether code that reads it can still run
 */
/** @typedef {{ home: Slot | undefined, copies: Set<Slot>, constant: boolean }} Variable without a home, a global */

/** The globals that are worth a copy, since tight loops read them. */
const HOT_GLOBALS = ["undefined", "NaN", "Infinity", "Math", "Number", "String", "Array", "Object", "BigInt"].concat(
  ["Map", "Set", "JSON", "Symbol", "Boolean", "parseInt", "parseFloat", "isNaN", "isFinite"],
  ["Int32Array", "Uint8Array", "Uint32Array", "Float32Array", "Float64Array"],
);

class Variables {
  /** An accessor for each variable. */
  scope = Object.create(null);
  /** @type {Map<string, Variable>} */
  #all = new Map(HOT_GLOBALS.map((name) => [name, { home: undefined, copies: new Set(), constant: false }]));

  /** @param {string} name */
  has(name) {
    return name in this.scope;
  }

  /**
   * Its value, or undefined for an import that has none yet.
   * @param {string} name
   */
  peek(name) {
    try {
      return this.has(name) ? this.scope[name] : global[name];
    } catch (error) {
      if (error instanceof ReferenceError) return undefined;
      throw error;
    }
  }

  /** @param {string} name */
  homeOf(name) {
    return this.#all.get(name)?.home;
  }

  /** @param {string} name */
  canBeCopied(name) {
    const home = this.homeOf(name);
    return this.#all.has(name) && !(home?.changesItself && home.inUse);
  }

  /**
   * Whether a cell that assigns it can become its home, as no other code reads it.
   * @param {string} name
   */
  canMove(name) {
    return Boolean(this.homeOf(name)?.set) && !this.#get(name).constant && !this.mustKeepHome(name, true);
  }

  /**
   * Whether a cell that declares the name again must use its present home. With a new one, the assignments of the old
   * code and the new would not reach each other.
   * @param {string} name
   * @param {boolean} assigned whether that cell also assigns it
   */
  mustKeepHome(name, assigned) {
    const { home, copies } = this.#all.get(name) ?? {};
    if (!home?.set) return false;
    return assigned ? home.inUse || Boolean(copies?.size) : home.inUse && home.changesItself;
  }

  /**
   * Gives the name a new home. Functions of earlier cells see its value from now on.
   * @param {string} name
   * @param {Slot} home
   * @param {boolean} constant
   */
  declare(name, home, constant) {
    const variable = this.#all.get(name) ?? { home: undefined, copies: new Set(), constant };
    const old = variable.home;
    if (old?.inUse && old.set) variable.copies.add(old);
    else old?.set?.(undefined); // its cell's other variables would keep the value in memory
    this.#all.set(name, Object.assign(variable, { home, constant }));
    this.#updateCopies(name);
    const set = (/** @type {unknown} */ value) => {
      if (variable.constant || !home.set) throw new TypeError("Assignment to constant variable.");
      home.set(value);
      this.#updateCopies(name);
    };
    const accessor = { __proto__: null, get: home.get, set, configurable: true };
    Reflect.defineProperty(this.scope, name, accessor);
  }

  /** @type {(name: string, constant: boolean) => void} */
  setConstant(name, constant) {
    this.#get(name).constant = constant;
  }

  /** @type {(name: string, copy: Slot) => void} */
  addCopy(name, copy) {
    this.#get(name).copies.add(copy);
  }

  /** @type {(name: string, slot: Slot) => void} no code will read this home or copy again */
  release(name, slot) {
    slot.inUse = false;
    if (this.#all.get(name)?.copies.delete(slot)) slot.set?.(undefined);
  }

  /** In case a cell has replaced one of these globals. */
  updateCopiesOfGlobals() {
    for (const name of HOT_GLOBALS) this.#updateCopies(name);
  }

  /** @param {string} name */
  #updateCopies(name) {
    const { home, copies } = this.#get(name);
    for (const copy of copies) copy.set?.(home ? home.get() : global[name]);
  }

  /** @param {string} name */
  #get(name) {
    return /** @type {Variable} */ (this.#all.get(name));
  }
}

module.exports = { Variables };
