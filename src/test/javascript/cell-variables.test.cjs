// What only cells can do, and so has no plain program to be compared with: declaring a name again.
"use strict";
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { Session } = require("./supervisor.cjs");

const CASES = [
  ["2", "const a = 1; function f() { return a }", "const a = 2", "f()"],
  ["2", "const a = 1", "function f() { return a }", "let a = 2; f()"],
  ["3", "const a = 1", "function f() { return a }", "let a = 2; a++; f()"],
  ["5", "let a = 1", "function f() { return a }", "a = 5; f()"],
  ["11", "let n = 0; function up() { n++ }", "let n = 10; up(); n"],
  [
    "[ 11, 2 ]",
    "let n = 0; function up() { n++ }",
    "const [m, k] = [1, 2]",
    "let { n, k } = { n: 10, k: 2 }; up(); [n, k]",
  ],
  ["NaN", "let n = 0; function up() { n++ }", "let n\nup()\nn"],
  ["'g'", "let g; function set() { g = 1 }", "const g = () => {}; g.name"],
  ["3", "var k = 0; const get = () => k", "for (var k of [1, 2, 3]); get()"],
  ["[ 7, 1 ]", "var k = 7; const get = () => k", "var k, other = 1; [get(), other]"],
  [
    "[ 20, 'f' ]",
    "function f() { return 1 } const g = () => f()",
    "const was = f; f = () => 10 * was(); function f() { return 2 } [g(), was.name]",
  ],
  ["'new'", "class A { x = 'old' } const make = () => new A()", "class A { x = 'new' }", "make().x"],
  ["'A'", "let A; const make = () => (A ??= null)", "class A {}\n[make()][0].name"],
  ["'/'", "const sep = 1; const get = () => sep", "import { sep } from 'node:path'", "get()"],
  ["2", "import { sep } from 'node:path'; const get = () => sep", "const sep = 2", "get()"],
  ["'mine'", "const round = () => Math.round", "const Math = { round: 'mine' }", "round()"],
  ["[ 1, 2 ]", "const a = 1, b = a + 1", "const a = 1, b = a + 1; [a, b]"],
  ["[ 7, 7 ]", "let a = 1; a++", "a += 3; const get = () => a", "a += 2", "[a, get()]"],
  ["9", "var a = 1", "const get = () => a", "a = 9", "get()"],
  ["4", "let a = 1", "eval('a = 4')", "a"],
  ["2", "const f = () => {}\n[1].length\nconst a = 2", "a"],
  ["1", "export default function () {}\nexport const a = 1", "export default ({ a })", "export default class {}", "a"],
];

for (const [expected, ...cells] of CASES) {
  test(cells.join(" | "), async (t) => assert.equal(await new Session(t).value(...cells), expected));
}

test("a constant stays one, also where it has been declared again", async (t) => {
  const session = new Session(t);
  await session.value("const a = 1; let n = 0; function up() { n++ }", "const n = 5");
  for (const cell of ["a = 2", "n++"]) {
    assert.match((await session.run(cell)).stderr, /TypeError: Assignment to constant variable/);
  }
  assert.equal(await session.value("[a, n]"), "[ 1, 5 ]");
});

test("a cell that fails keeps what it declared, and the old values of what it did not reach", async (t) => {
  const session = new Session(t);
  await session.value("const early = 1, late = 1");
  assert.equal((await session.run("const early = 2; null.x; const late = 2, never = 2")).code, 1);
  assert.equal(await session.value("[early, late, typeof never]"), "[ 2, 1, 'undefined' ]");
});

test("a value that has been replaced is not kept in memory", async (t) => {
  const session = new Session(t);
  await session.value(
    "require('v8').setFlagsFromString('--expose-gc'); const gc = require('vm').runInNewContext('gc')",
    "const big = {}, stays = () => 1; const weak = new WeakRef(big)",
    "const alsoStays = () => 1; void big",
    "const big = 0",
  );
  assert.equal(await session.value("gc(); weak.deref() === undefined"), "true");
});
