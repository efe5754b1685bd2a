// Finds the names that code declares at its top level, and how it uses those and the ones that it does not declare.
"use strict";

/** @typedef {import("./syntax.cjs").Node} Node */
/**
 * @typedef {object} Scope
 * @property {Scope | undefined} parent
 * @property {Set<string>} names
 * @property {Scope} [varScope] where its `var`s go, if not into itself
 * @property {boolean} deferred whether its code can run after the top level has ended
 * @property {boolean} inWith
 */
/**
 * @typedef {object} Declaration
 * @property {string} name
 * @property {string} kind var, let, const, function, class, import, or block-function for sloppy code's function in a block
 * @property {Node} node the declarator, function, class or import specifier
 * @property {Node} [statement] a declarator's statement
 * @property {boolean} [inLoopHead] as in `for (var key in object)`
 */
/**
 * @typedef {object} Use
 * @property {boolean} assigned beyond its declaration
 * @property {boolean} captured by a function
 * @property {boolean} tested with typeof
 * @property {Node[]} callees the places where it is called
 */
/** @typedef {"assigned" | "called" | "tested" | { into: Scope } & Omit<Declaration, "name">} Role what a name is there for */

/** @type {(parent: Scope) => Scope} */
const blockIn = (parent) => ({ ...parent, parent, names: new Set(), varScope: parent.varScope ?? parent });
/** @type {(parent: Scope) => Scope} */
const functionIn = (parent) => ({ parent, names: new Set(), deferred: true, inWith: parent.inWith });

class Names {
  /** @type {Declaration[]} those of the top level */
  declarations = [];
  /** @type {Map<string, Use>} of the top level's names, and of undeclared ones */
  uses = new Map();
  /** @type {Node[]} each `import.meta` */
  importMetas = [];
  /** @type {Set<number>} where an expression statement starts */
  statementStarts = new Set();

  /** @type {Scope} */
  #top = { parent: undefined, names: new Set(), deferred: false, inWith: false };
  /** @type {[Node, Scope, Role?][]} a list, since generated code can nest deeper than the stack */
  #pending = [];
  /** @type {[Node, Scope, Role?][]} */
  #references = [];
  #strict;

  /**
   * @param {Node} tree
   * @param {boolean} strict
   */
  constructor(tree, strict) {
    this.#strict = strict;
    this.#visit(tree.body, this.#top);
    for (let next; (next = this.#pending.pop());) this.#enter(...next);
    // Only now is every hoisted name known.
    for (const [node, scope, role] of this.#references) this.#resolve(node, scope, role);
  }

  /** @param {string} name */
  declares(name) {
    return this.#top.names.has(name);
  }

  /** The names that it uses and does not declare. */
  free() {
    return [...this.uses.keys()].filter((name) => !this.declares(name));
  }

  /** @type {(nodes: Node | null | (Node | null)[], scope: Scope, role?: Role) => void} */
  #visit(nodes, scope, role) {
    for (const node of Array.isArray(nodes) ? nodes : [nodes]) if (node) this.#pending.push([node, scope, role]);
  }

  /** @type {(node: Node, scope: Scope, role?: Role) => void} */
  #enter(node, scope, role) {
    switch (node.type) {
      case "Identifier":
        return this.#name(node, scope, role);
      case "MemberExpression":
        return this.#visit([node.object, node.computed ? node.property : null], scope);
      case "Property":
      case "MethodDefinition":
      case "PropertyDefinition":
        if (node.computed) this.#visit(node.key, scope);
        return this.#visit(node.value, node.type === "Property" ? scope : functionIn(scope), role);
      case "ObjectPattern":
      case "ArrayPattern":
      case "RestElement":
        return this.#visit(node.properties ?? node.elements ?? node.argument, scope, role);
      case "AssignmentPattern":
      case "AssignmentExpression":
        this.#visit(node.left, scope, node.type === "AssignmentPattern" ? role : "assigned");
        return this.#visit(node.right, scope);
      case "UpdateExpression":
        return this.#visit(node.argument, scope, "assigned");
      case "UnaryExpression":
        return this.#visit(
          node.argument,
          scope,
          node.operator === "typeof" && node.argument.name ? "tested" : undefined,
        );
      case "CallExpression":
      case "TaggedTemplateExpression": {
        const callee = node.callee ?? node.tag;
        this.#visit(callee, scope, callee.type === "Identifier" ? "called" : undefined);
        return this.#visit(node.arguments ?? node.quasi, scope);
      }
      case "VariableDeclaration":
        return this.#variables(node, scope, role === "assigned");
      case "FunctionDeclaration":
      case "FunctionExpression":
      case "ArrowFunctionExpression":
        return this.#function(node, scope);
      case "ClassDeclaration":
      case "ClassExpression": {
        if (node.type === "ClassDeclaration") this.#visit(node.id, scope, { into: scope, kind: "class", node });
        const inner = blockIn(scope);
        if (node.id) inner.names.add(node.id.name);
        return this.#visit([node.superClass, node.body], inner);
      }
      case "ForInStatement":
      case "ForOfStatement": {
        const loop = blockIn(scope);
        this.#visit(node.left, loop, "assigned");
        return this.#visit([node.right, node.body], loop);
      }
      case "CatchClause": {
        const clause = blockIn(scope);
        this.#visit(node.param, clause, { into: clause, kind: "let", node });
        return this.#visit(node.body, clause);
      }
      case "SwitchStatement":
        this.#visit(node.discriminant, scope);
        return this.#visit(node.cases, blockIn(scope));
      case "WithStatement":
        this.#visit(node.object, scope);
        return this.#visit(node.body, { ...blockIn(scope), inWith: true });
      case "BlockStatement":
      case "ForStatement":
        return this.#children(node, blockIn(scope));
      case "StaticBlock":
        return this.#children(node, functionIn(scope));
      case "ImportDeclaration":
        for (const one of node.specifiers) this.#visit(one.local, scope, { into: scope, kind: "import", node: one });
        return;
      case "ExportNamedDeclaration":
      case "ExportAllDeclaration":
        return this.#visit(node.declaration, scope);
      case "MetaProperty":
        if (node.meta.name === "import") this.importMetas.push(node);
        return;
      case "LabeledStatement":
      case "BreakStatement":
      case "ContinueStatement":
        return this.#visit(node.body, scope);
      case "ExpressionStatement":
        this.statementStarts.add(node.start);
        return this.#children(node, scope);
      default:
        return this.#children(node, scope);
    }
  }

  /** @type {(node: Node, scope: Scope) => void} */
  #children(node, scope) {
    for (const child of Object.values(node).flat()) {
      if (typeof child?.type === "string" && typeof child.start === "number") this.#visit(child, scope);
    }
  }

  /** @type {(statement: Node, scope: Scope, inLoopHead: boolean) => void} */
  #variables(statement, scope, inLoopHead) {
    const into = statement.kind === "var" ? (scope.varScope ?? scope) : scope;
    for (const node of statement.declarations) {
      this.#visit(node.id, scope, { into, kind: statement.kind, node, statement, inLoopHead });
      this.#visit(node.init, scope);
    }
  }

  /** @type {(node: Node, scope: Scope) => void} */
  #function(node, scope) {
    const parameters = functionIn(scope);
    if (node.type === "FunctionDeclaration") {
      this.#visit(node.id, scope, { into: scope, kind: "function", node });
      if (scope.varScope && !this.#strict && !node.async && !node.generator) {
        this.#visit(node.id, scope, { into: scope.varScope, kind: "block-function", node });
      }
    } else if (node.id) {
      parameters.names.add(node.id.name);
    }
    this.#visit(node.params, parameters, { into: parameters, kind: "let", node });
    this.#visit(node.body.type === "BlockStatement" ? node.body.body : node.body, functionIn(parameters));
  }

  /** @type {(node: Node, scope: Scope, role?: Role) => void} */
  #name(node, scope, role) {
    if (typeof role !== "object") {
      this.#references.push([node, scope, role]);
      return;
    }
    const { into, ...declaration } = role;
    into.names.add(node.name);
    if (into !== this.#top) return;
    this.declarations.push({ name: node.name, ...declaration });
    // These get their values after they have come into being.
    this.#useOf(node.name).assigned ||= role.kind === "var" || role.kind === "block-function";
  }

  /** @type {(node: Node, scope: Scope, role?: Role) => void} */
  #resolve(node, scope, role) {
    for (let inner = scope; inner.parent; inner = inner.parent) if (inner.names.has(node.name)) return;
    const use = this.#useOf(node.name);
    use.assigned ||= role === "assigned";
    use.tested ||= role === "tested";
    use.captured ||= scope.deferred;
    if (role === "called" && !scope.inWith) use.callees.push(node);
  }

  /** @param {string} name */
  #useOf(name) {
    const use = this.uses.get(name) ?? { assigned: false, captured: false, tested: false, callees: [] };
    this.uses.set(name, use);
    return use;
  }
}

module.exports = { Names };
