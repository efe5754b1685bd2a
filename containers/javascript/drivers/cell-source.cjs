// Rewrites a cell's module syntax, which V8's REPL mode lacks, into calls. Line numbers are kept.
// It parses with the Acorn inside Node, which --expose-internals makes reachable.
"use strict";

/** @typedef {{ type: string, start: number, end: number, [field: string]: any }} Node */

/** @type {{ parse(source: string, options: object): Node }} */
const acorn = require("./node-internals.cjs").internal("deps/acorn/acorn/dist/acorn");

/** The globals that rewritten code uses. */
const LOAD = "$$load";
const META = "$$meta";

/** @param {string} source */
const parse = (source) =>
  acorn.parse(source, { ecmaVersion: "latest", allowImportExportEverywhere: true, allowAwaitOutsideFunction: true });

/** @param {Node} node a name, or a string that stands for one */
const nameOf = (node) => node.name ?? node.value;

/** @param {Node} node an import declaration */
function importAsCall(node) {
  /** @type {Node[]} */
  const specifiers = node.specifiers;
  /** @type {Node[]} */
  const pairs = node.attributes ?? [];
  const attributes = Object.fromEntries(pairs.map((pair) => [nameOf(pair.key), pair.value.value]));
  const names = specifiers.map((one) => {
    if (one.type === "ImportNamespaceSpecifier") return null;
    return one.imported ? nameOf(one.imported) : "default";
  });
  const call = [node.source.value, { with: attributes }, names].map((value) => JSON.stringify(value)).join(", ");
  return `const [${specifiers.map((one) => one.local.name)}] = await ${LOAD}.names(${call});`;
}

/**
 * @param {Node} node
 * @returns {[number, string] | undefined} where the replaced text ends, and its replacement
 */
function editFor(node) {
  if (node.type === "ImportDeclaration") return [node.end, importAsCall(node)];
  if (node.type === "ImportExpression") return [node.start + "import".length, LOAD];
  if (node.type === "MetaProperty" && node.meta.name === "import") return [node.end, META];
  if (node.type.startsWith("Export")) return [node.declaration?.start ?? node.end, ";"];
  return undefined;
}

/**
 * Throws a SyntaxError for a cell that does not parse.
 * @param {string} source
 * @returns {{ code: string, showsValue: boolean }}
 */
function prepare(source) {
  const tree = parse(source);
  /** @type {{ start: number, end: number, text: string }[]} */
  const edits = [];
  for (const pending = [tree]; pending.length > 0; ) {
    const node = /** @type {Node} */ (pending.pop());
    const edit = editFor(node);
    if (edit) edits.push({ start: node.start, end: edit[0], text: edit[1] });
    for (const child of Object.values(node).flat()) {
      if (typeof child?.type === "string" && typeof child.start === "number") pending.push(child);
    }
  }
  let code = source;
  for (const { start, end, text } of edits.sort((a, b) => b.start - a.start)) {
    code = code.slice(0, start) + text + source.slice(start, end).replace(/[^\n]/g, "") + code.slice(end);
  }
  const last = tree.body.at(-1);
  return { code, showsValue: last?.type === "ExpressionStatement" && last.expression.type !== "AssignmentExpression" };
}

module.exports = { parse, prepare, LOAD, META };
