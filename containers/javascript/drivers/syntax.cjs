// What the drivers need to know of code before Node runs it: its module style, and its syntax tree.
"use strict";
const { compileFunction } = require("node:vm");

/** @typedef {{ type: string, start: number, end: number, [field: string]: any }} Node */

const COMMONJS_PARAMETERS = ["exports", "require", "module", "__filename", "__dirname"];
/** Those of them that code in the style of an ES module may use too. */
const LENT_TO_MODULES = ["require", "__filename", "__dirname"];
/** Calls that are made for what they do, and not for their value. */
const ACTION =
  /^(?:await\s+)?(?:console\.|assert\b|process\.(?:std(?:out|err)\.|exit|on)|set(?:Timeout|Interval|Immediate)\b)/;

const { binding } = /** @type {any} */ (process);
/** @type {any} */
let acorn;

/** Node carries the source of the Acorn parser. */
function loadParser() {
  const parser = {};
  const source = binding("natives")["internal/deps/acorn/acorn/dist/acorn"];
  compileFunction(source, ["exports", "module"], { filename: __filename })(parser, {});
  return parser;
}

/**
 * Throws a SyntaxError whose `pos` and `loc` say where.
 * @param {string} source
 * @param {boolean} asModule
 * @returns {Node}
 */
function parse(source, asModule) {
  acorn ??= loadParser();
  const style = asModule ? { sourceType: "module" } : { sourceType: "commonjs", allowReturnOutsideFunction: true };
  return acorn.parse(source, { ecmaVersion: "latest", allowHashBang: true, ...style });
}

/** @param {string} source */
function compileAsCommonJs(source) {
  compileFunction(source.replace(/^#!/, "//"), COMMONJS_PARAMETERS);
}

/** @type {(source: string, asModule: boolean) => number} how far it parses */
function reach(source, asModule) {
  try {
    parse(source, asModule);
    return Infinity;
  } catch (error) {
    return /** @type {any} */ (error).pos;
  }
}

/**
 * Node's rule for a .js file: it is an ES module if it cannot be CommonJS. Code that is neither counts as the one
 * that it follows for longer, so that the error is about the real slip.
 * @param {string} source
 */
function isModule(source) {
  try {
    // `await (x)` would pass as a call. With an operand put in, it compiles only inside an async function.
    compileAsCommonJs(source.replace(/(?<![.\w$]|\bfor\s+|\bfunction\s+)await(?=\s*[([`])/g, "await 0+"));
    return false;
  } catch {
    const asModule = reach(source, true);
    return asModule === Infinity || asModule > reach(source, false);
  }
}

/**
 * The last statement, if it is an expression whose value is worth showing.
 * @param {Node} tree
 * @param {string} source
 * @returns {Node | undefined}
 */
function lastValueStatement(tree, source) {
  const last = tree.body.at(-1);
  if (last?.type !== "ExpressionStatement" || last.directive === "use strict") return undefined;
  const { type } = last.expression.type === "AwaitExpression" ? last.expression.argument : last.expression;
  const isAction = type === "CallExpression" && ACTION.test(source.slice(last.start, last.end));
  return isAction || type === "AssignmentExpression" ? undefined : last;
}

/**
 * A module that asks whether it has `require` is ready to do without, and is told the truth.
 * @param {import("./names.cjs").Names} names
 */
function asksForCommonJs(names) {
  return COMMONJS_PARAMETERS.some((name) => names.uses.get(name)?.tested && !names.declares(name));
}

module.exports = {
  parse,
  isModule,
  compileAsCommonJs,
  lastValueStatement,
  asksForCommonJs,
  COMMONJS_PARAMETERS,
  LENT_TO_MODULES,
};
