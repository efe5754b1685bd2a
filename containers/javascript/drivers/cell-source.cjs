// Turns a cell into the body of a function, as Node does with a CommonJS file. Line numbers are kept.
// What is added tells cell-evaluation.cjs, through `$$cell`, where the cell's variables are and when they get values.
"use strict";
const { lastValueStatement } = require("./syntax.cjs");

/** @typedef {import("./syntax.cjs").Node} Node */
/** @typedef {import("./names.cjs").Declaration} Declaration */
/**
 * @typedef {object} Cell
 * @property {string} source
 * @property {Node} tree
 * @property {import("./names.cjs").Names} names
 * @property {boolean} isModule
 * @property {boolean} strict
 */
/**
 * @typedef {object} Plan how the cell reaches variables; see cell-variables.cjs
 * @property {Set<string>} keptHomes the names whose declarations become assignments
 * @property {string[]} copies
 * @property {string[]} moved the earlier variables whose home it becomes
 * @property {string[]} hidden the names that are to be undefined
 * @property {string[]} unbound the names whose calls must not get the `with` object as `this`
 * @property {(name: string) => boolean} isAssigned
 */

const quote = JSON.stringify;

class Edits {
  /** @type {{ start: number, end: number, text: string }[]} */
  #edits = [];

  /** @type {(start: number, end: number, text: string) => void} */
  replace(start, end, text) {
    this.#edits.push({ start, end, text });
  }

  /** @type {(place: number, text: string) => void} texts for one place stay in their order */
  insert(place, text) {
    this.replace(place, place, text);
  }

  /** @param {string} source */
  applyTo(source) {
    let [code, done] = ["", 0];
    for (const { start, end, text } of this.#edits.sort((a, b) => a.start - b.start || a.end - b.end)) {
      code += source.slice(done, start) + text + lineEnds(source.slice(start, end));
      done = end;
    }
    return code + source.slice(done);
  }
}

/** @param {string} text */
const lineEnds = (text) => text.replace(/[^\n]/g, "");

/**
 * An ES module with the cell's imports, so that Node links them by its own rules. It exports a getter for each name.
 * @param {Cell} cell
 * @returns {string | undefined} undefined if the cell needs none
 */
function importsAsModule({ source, tree, names }) {
  let [code, done] = ["", 0];
  for (const node of tree.body.filter((/** @type {Node} */ statement) => statement.source)) {
    code += `${lineEnds(source.slice(done, node.start))}${source.slice(node.start, node.end)};`;
    done = node.end;
  }
  if (code === "" && names.importMetas.length === 0) return undefined;
  const imported = names.declarations.filter(({ kind }) => kind === "import");
  const getters = imported.map(({ name }) => `[${quote(name)}, () => ${name}]`);
  return `${code}\nexport const $$getters = [${getters}], $$meta = import.meta;`;
}

/** @type {(cell: Cell, edits: Edits) => void} */
function removeModuleSyntax({ source, tree, names }, edits) {
  for (const node of tree.body.filter((/** @type {Node} */ statement) => /^(Import|Export)/.test(statement.type))) {
    const { declaration } = node;
    if (!declaration) {
      edits.replace(node.start, node.end, ";");
    } else if (node.type === "ExportNamedDeclaration" || (declaration.id && /Declaration$/.test(declaration.type))) {
      edits.replace(node.start, declaration.start, ";");
    } else {
      // Only the two keywords go, since the expression may stand in brackets.
      edits.replace(node.start, node.start + keywordsOf(node, source).length, ";0,");
      edits.insert(node.end, ";");
    }
  }
  for (const { start, end } of names.importMetas) edits.replace(start, end, "$$cell.meta");
}

/** @type {(node: Node, source: string) => string} */
const keywordsOf = (node, source) => /^export[^]*?\bdefault/.exec(source.slice(node.start, node.end))?.[0] ?? "";

/**
 * @template K
 * @param {Declaration[]} declarations
 * @param {(declaration: Declaration) => K} keyOf
 */
function groupBy(declarations, keyOf) {
  /** @type {Map<K, Declaration[]>} */
  const groups = new Map();
  for (const declaration of declarations) {
    if (!groups.get(keyOf(declaration))?.push(declaration)) groups.set(keyOf(declaration), [declaration]);
  }
  return groups;
}

/** @param {Declaration[]} declarations */
const announce = (declarations) => `$$cell.declared(${quote(declarations.map(({ name }) => name))})`;

/**
 * `let a = 1` becomes `let a = 1, {} = $$cell.declared(["a"])`. If `a` keeps its home, `let {} = [(a = 1)], …`.
 * @type {(declarator: Node, declared: Declaration[], plan: Plan, edits: Edits) => void}
 */
function editDeclarator(declarator, declared, { keptHomes }, edits) {
  const [{ kind, statement, inLoopHead }] = declared;
  const local = declared.filter(({ name }) => !keptHomes.has(name));
  if (local.length < declared.length) {
    if (inLoopHead && statement) {
      edits.replace(statement.start, declarator.start, "");
    } else {
      const others = kind === "var" ? [] : local.map(({ name }) => `${name}, `);
      edits.insert(declarator.start, ` ${others.join("")}{} = [(`);
      edits.insert(declarator.end, declarator.init || kind === "var" ? ")]" : " = void 0)]");
    }
  }
  if (kind !== "var") edits.insert(declarator.end, `, {} = ${announce(declared)}`);
}

/**
 * Returns the constants that stay so. The others become `let`, which makes no difference to code that does not assign
 * them, and lets a later cell's declaration reach this one's functions.
 * @type {(cell: Cell, plan: Plan, edits: Edits) => Set<string>}
 */
function editVariables({ names }, plan, edits) {
  const constants = new Set();
  for (const [statement, inStatement] of groupBy(names.declarations, (declaration) => declaration.statement)) {
    if (!statement) continue;
    for (const [declarator, declared] of groupBy(inStatement, ({ node }) => node)) {
      editDeclarator(declarator, declared, plan, edits);
    }
    if (statement.kind !== "var") edits.insert(statement.end, ";");
    if (statement.kind === "var" || statement.kind === "let") continue;
    const keepsAHome = inStatement.some(({ name }) => plan.keptHomes.has(name));
    if (statement.kind === "const" && (keepsAHome || !inStatement.some(({ name }) => plan.isAssigned(name)))) {
      edits.replace(statement.start, statement.start + "const".length, "let  ");
    } else {
      for (const { name } of inStatement) constants.add(name);
    }
  }
  return constants;
}

/**
 * Returns what must run first, in place of hoisting.
 * @type {(cell: Cell, plan: Plan, edits: Edits) => string}
 */
function editFunctionsAndClasses({ names }, { keptHomes }, edits) {
  let hoisted = "";
  for (const declaration of names.declarations) {
    const { name, kind, node } = declaration;
    if (kind === "class") {
      if (keptHomes.has(name)) edits.replace(node.start, node.start + "class".length, `${name} = class`);
      edits.insert(node.end, `;${announce([declaration])};`);
    } else if (kind === "function" && keptHomes.has(name)) {
      edits.insert(node.id.end, "$$");
      hoisted += `${name} = $$cell.named(${name}$$, ${quote(name)});`;
    }
  }
  return hoisted;
}

/** @type {(cell: Cell, plan: Plan, edits: Edits) => void} */
function unbindCalls({ names }, { unbound }, edits) {
  for (const name of unbound) {
    for (const { start, end } of names.uses.get(name)?.callees ?? []) {
      // A bracket at the start of a statement would continue a line that has no semicolon.
      edits.replace(start, end, `${names.statementStarts.has(start) ? "0, " : ""}(0, ${name})`);
    }
  }
}

/**
 * The text of a CommonJS module. It returns a function that takes the scope as `this`, and gives one that takes
 * `$$cell` and the copies' values, and gives the cell's own.
 * @param {Cell} cell
 * @param {Plan} plan
 */
function asFunction(cell, plan) {
  const edits = new Edits();
  const constants = editVariables(cell, plan, edits);
  const hoisted = editFunctionsAndClasses(cell, plan, edits);
  removeModuleSyntax(cell, edits);
  unbindCalls(cell, plan, edits);
  const last = lastValueStatement(cell.tree, cell.source);
  if (last) {
    // After the statement before, so that no column moves.
    edits.insert(cell.tree.body.at(-2)?.end ?? last.start, ";$$cell.value = (");
    edits.insert(last.end - (cell.source[last.end - 1] === ";" ? 1 : 0), ")");
  }

  const local = [
    ...cell.names.declarations.filter(({ name, kind }) => kind !== "import" && !plan.keptHomes.has(name)),
    ...plan.moved.map((name) => ({ name, kind: "var" })),
  ];
  /** @param {string} name */
  const accessors = (name) => `[${quote(name)}, () => ${name}${constants.has(name) ? "" : `, $$ => ${name} = $$`}]`;
  const homes = [...new Set(local.map(({ name }) => name))].map(accessors);
  const vars = local.filter(({ kind }) => kind === "var").map(({ name }) => `var ${name};`);
  return [
    `return function () { with (this) return function (${["$$cell", ...plan.copies, ...plan.hidden]}) {`,
    `$$cell.copied([${plan.copies.map(accessors)}]);`,
    `return ${cell.isModule ? "async " : ""}function () { ${cell.strict ? '"use strict";' : ""}`,
    `${vars.join("")}$$cell.started([${homes}]);${hoisted}`,
    edits.applyTo(cell.source).replace(/^#!/, "//"),
    "\n} } }",
  ].join("");
}

module.exports = { importsAsModule, asFunction };
