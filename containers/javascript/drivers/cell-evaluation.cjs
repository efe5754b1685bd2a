// Runs a cell by the rules of the file that it would be, CommonJS or an ES module, with the variables of earlier cells.
"use strict";
const modules = require("./cell-modules.cjs");
const { asFunction, importsAsModule } = require("./cell-source.cjs");
const { Variables } = require("./cell-variables.cjs");
const { Names } = require("./names.cjs");
const { nativeBinding } = require("./node-internals.cjs");
const syntax = require("./syntax.cjs");

/** @typedef {import("./cell-source.cjs").Cell} Cell */
/** @typedef {import("./cell-source.cjs").Plan} Plan */
/** @typedef {import("./cell-variables.cjs").Slot} Slot */
/** @typedef {[name: string, get: Slot["get"], set: Slot["set"]][]} Accessors */

const { Reflect, SyntaxError } = globalThis;
const { toString: sourceOf } = Function.prototype;
const variables = new Variables();

for (const [name, given] of Object.entries(modules.commonJsNames)) {
  let value = given;
  variables.declare(
    name,
    { get: () => value, set: (other) => (value = other), changesItself: false, inUse: false },
    false,
  );
}

/**
 * Throws the SyntaxError that Node would.
 * @param {string} source
 * @param {string} name
 * @returns {Cell}
 */
function read(source, name) {
  const isModule = syntax.isModule(source);
  let tree;
  try {
    tree = syntax.parse(source, isModule);
  } catch (/** @type {any} */ error) {
    if (!error.loc) throw error;
    const message = complaintOfV8(source, isModule) ?? error.message;
    const stack = `SyntaxError: ${message}\n    at ${name}:${error.loc.line}:${error.loc.column + 1}`;
    throw Object.assign(new SyntaxError(message), { stack });
  }
  const strict = isModule || tree.body.some((/** @type {any} */ statement) => statement.directive === "use strict");
  return { source, tree, isModule, strict, names: new Names(tree, strict) };
}

/** @type {(source: string, isModule: boolean) => string | undefined} */
function complaintOfV8(source, isModule) {
  try {
    if (isModule) new (nativeBinding("module_wrap").ModuleWrap)("cell", undefined, source, 0, 0);
    else syntax.compileAsCommonJs(source);
    return undefined;
  } catch (error) {
    return /** @type {Error} */ (error).message;
  }
}

/**
 * A call through `with` gets its object as `this`. The remedy shows in a function's text and in "… is not a function",
 * so it is left out where it cannot matter.
 * @param {string} name
 */
function mayNoticeThis(name) {
  if (!variables.has(name)) return !(name in globalThis);
  const value = variables.peek(name);
  if (typeof value !== "function") return value === undefined;
  return /\bthis\b|\beval\b|\[native code]/.test(Reflect.apply(sourceOf, value, []));
}

/** @type {(cell: Cell) => Plan} */
function planFor({ names, isModule }) {
  const evals = names.uses.has("eval");
  const touchesGlobals = names.uses.has("globalThis") || names.uses.has("global");
  /** @param {string} name */
  const isAssigned = (name) => evals || Boolean(names.uses.get(name)?.assigned);
  /** @param {string[]} kinds */
  const declaredAs = (...kinds) =>
    names.declarations.filter(({ kind }) => kinds.includes(kind)).map(({ name }) => name);

  const keptHomes = new Set(
    declaredAs("var", "let", "const", "function", "class").filter((name) =>
      variables.mustKeepHome(name, isAssigned(name)),
    ),
  );
  for (const name of declaredAs("block-function")) keptHomes.delete(name);
  const free = names.free();
  const asksForCommonJs = isModule && syntax.asksForCommonJs(names);
  const hidden = syntax.COMMONJS_PARAMETERS.filter(
    (name) => asksForCommonJs && !names.declares(name) && variables.peek(name) === modules.commonJsNames[name],
  );
  const copies = free.filter(
    (name) =>
      variables.canBeCopied(name) &&
      !isAssigned(name) &&
      !hidden.includes(name) &&
      (variables.has(name) || !touchesGlobals),
  );
  const moved = free.filter((name) => isAssigned(name) && variables.canMove(name) && !hidden.includes(name));
  const local = new Set([...copies, ...moved, ...hidden]);
  const throughScope = [...free.filter((name) => !local.has(name)), ...declaredAs("import")];
  return {
    keptHomes,
    copies,
    moved,
    hidden,
    isAssigned,
    unbound: [...throughScope.filter(mayNoticeThis), ...keptHomes],
  };
}

/** What a running cell knows as `$$cell`. */
class RunningCell {
  /** @type {unknown} that of its last expression */
  value;
  /** @type {ImportMeta | undefined} */
  meta;
  #names;
  #plan;
  /** @type {Map<string, string>} */
  #kinds = new Map();
  /** @type {Map<string, Slot>} its homes and copies */
  #slots = new Map();

  /**
   * @param {Cell} cell
   * @param {Plan} plan
   */
  constructor({ names }, plan) {
    this.#names = names;
    this.#plan = plan;
    for (const name of plan.moved) this.#kinds.set(name, "var");
    for (const { name, kind } of names.declarations) {
      // Of several declarations of one name, the one that gives it its first value counts.
      if (!/^(?:function|let|const|class)$/.test(this.#kinds.get(name) ?? "")) this.#kinds.set(name, kind);
    }
  }

  /** @param {Accessors} copies */
  copied(copies) {
    for (const [name, get, set] of copies) variables.addCopy(name, this.#slot(name, get, set));
  }

  /** @param {Accessors} homes */
  started(homes) {
    for (const name of this.#plan.keptHomes) variables.setConstant(name, false);
    for (const [name, get, set] of homes) {
      const home = this.#slot(name, get, set);
      const kind = this.#kinds.get(name);
      const continuesOldValue = kind === "var" || kind === "block-function";
      if (continuesOldValue && variables.has(name)) set?.(variables.peek(name));
      if (continuesOldValue || kind === "function") variables.declare(name, home, false);
    }
  }

  /**
   * Until then, other cells see an earlier variable of that name, which so outlives a cell that fails before this.
   * @param {string[]} names
   */
  declared(names) {
    for (const name of names) {
      const home = this.#slots.get(name);
      const constant = this.#kinds.get(name) === "const";
      if (home) variables.declare(name, home, constant);
      else variables.setConstant(name, constant);
    }
    return names;
  }

  /** @type {(code: Function, name: string) => Function} */
  named(code, name) {
    return Object.defineProperty(code, "name", { value: name });
  }

  ended() {
    if (this.#names.uses.has("eval")) return;
    for (const [name, slot] of this.#slots) if (!this.#names.uses.get(name)?.captured) variables.release(name, slot);
  }

  /** @type {(name: string, get: Slot["get"], set: Slot["set"]) => Slot} */
  #slot(name, get, set) {
    const slot = { get, set, changesItself: Boolean(set) && this.#plan.isAssigned(name), inUse: true };
    this.#slots.set(name, slot);
    return slot;
  }
}

/**
 * Declares the cell's imports, and returns its `import.meta`.
 * @param {Cell} cell
 * @param {string} name
 */
async function link(cell, name) {
  const source = importsAsModule(cell);
  if (source === undefined) return undefined;
  const { getters, meta } = await modules.evaluateImports(source, name);
  for (const [imported, get] of getters) {
    variables.declare(imported, { get, set: undefined, changesItself: true, inUse: true }, true);
  }
  return meta;
}

/**
 * Returns the last value in a box, since it may have a `then` of its own.
 * @param {Cell} cell
 * @param {string} name what stack traces call it
 */
async function evaluate(cell, name) {
  // An ES module starts among the promise callbacks and CommonJS does not, which decides whether nextTick() comes first.
  const meta = cell.isModule ? await link(cell, name) : undefined;
  variables.updateCopiesOfGlobals();
  const plan = planFor(cell);
  const running = Object.assign(new RunningCell(cell, plan), { meta });
  const inScope = modules.compile(`${asFunction(cell, plan)}\n//# sourceURL=${name}`).call(variables.scope);
  const run = inScope(running, ...plan.copies.map((copied) => variables.peek(copied)));
  try {
    if (cell.isModule) await run();
    else Reflect.apply(run, modules.commonJsNames.exports, Object.values(modules.commonJsNames));
  } finally {
    running.ended();
  }
  return { value: running.value };
}

module.exports = { read, evaluate, variables };
