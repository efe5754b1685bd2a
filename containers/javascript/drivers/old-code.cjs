// Tells when a cell uses a variable that may hold a module's code from before its file changed.
// A variable is taken to hold the modules that its cell asked for, and those that the cell's other variables held.
"use strict";

/** @typedef {{ outdatedBy?: string }} Loaded */
/** @typedef {import("./names.cjs").Names} Names */

const MAX_NAMED = 5;
const NODES_GLOBALS = new Set(Object.getOwnPropertyNames(globalThis));

/** @param {Set<string>} items */
const listed = (items) => [...items].slice(0, MAX_NAMED).join(", ") + (items.size > MAX_NAMED ? " and more" : "");

class OldCode {
  /** @type {Map<string, { modules: Set<Loaded>, reaches: string[] }>} `reaches`: the names that its functions may use */
  #holders = new Map();
  #canHoldCode;

  /** @param {(name: string) => boolean} canHoldCode */
  constructor(canHoldCode) {
    this.#canHoldCode = canHoldCode;
  }

  /**
   * What to say before a cell runs. The server's CodeHints looks for these lines.
   * @param {Names} names the cell's
   */
  notesFor(names) {
    /** @type {Map<string, Set<string>>} */
    const holdersByFile = new Map();
    const reached = new Set(names.free());
    for (const name of reached) {
      const holder = this.#holders.get(name);
      if (!holder || names.declares(name) || !this.#canHoldCode(name)) continue;
      for (const other of holder.reaches) reached.add(other);
      for (const { outdatedBy } of holder.modules) {
        if (outdatedBy) holdersByFile.set(outdatedBy, (holdersByFile.get(outdatedBy) ?? new Set()).add(name));
      }
    }
    const notes = [...holdersByFile].map(
      ([file, holders]) =>
        `Note: ${file} has changed, and what was imported before still has the old code. It may be in ${listed(holders)}.`,
    );
    return notes.slice(0, MAX_NAMED);
  }

  /**
   * @param {Names} names those of a cell that has run
   * @param {Set<Loaded>} asked the modules that it asked for
   * @param {(name: string) => boolean} wasDeclared false for a declaration that the cell failed before
   */
  record(names, asked, wasDeclared) {
    const used = names.free().filter((name) => !NODES_GLOBALS.has(name) && name !== "require");
    const inherited = used.flatMap((name) => [...(this.#holders.get(name)?.modules ?? [])]);
    const made = {
      modules: new Set([...asked, ...inherited]),
      reaches: used.filter((name) => names.uses.get(name)?.captured),
    };
    for (const { name } of names.declarations) if (wasDeclared(name)) this.#holders.set(name, made);
    for (const name of used) {
      const holder = this.#holders.get(name);
      if (names.uses.get(name)?.assigned) {
        this.#holders.set(name, made);
      } else if (holder && asked.size > 0) {
        // The cell may have stored a module in it.
        this.#holders.set(name, { ...holder, modules: new Set([...holder.modules, ...asked]) });
      }
    }
  }
}

module.exports = { OldCode };
