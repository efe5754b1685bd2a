"use strict";
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { DRIVERS } = require("./supervisor.cjs");

const { Names } = require(`${DRIVERS}/names.cjs`);
const { isModule, parse } = require(`${DRIVERS}/syntax.cjs`);

const namesOf = (source) => new Names(parse(source, isModule(source)), isModule(source));
const those = (names, trait) => [...names.uses].filter(([, use]) => use[trait]).map(([name]) => name);

for (const [source, declared, free] of [
  ["const { a, b: [c = d], ...e } = f", "a c e", "d f"],
  ["{ let a; var b } for (var c of d); for (let e in f) e", "b c", "d f"],
  ["function a(b, c = d) { var d; return [b, e, a] }", "a", "d e"],
  ["(function a() { a }); (class b extends c { [d] = e; f() { b } })", "", "c d e"],
  ["try {} catch ({ a }) { a; b } c: for (;;) break c; d.e; ({ f: g, h })", "", "b d g h"],
  ["{ function a() {} }", "a", ""],
  ["import a, { b as c } from 'x'; { function d() {} } export const e = f", "a c e", "f"],
]) {
  test(source, () => {
    const names = namesOf(source);
    assert.equal([...new Set(names.declarations.map(({ name }) => name))].sort().join(" "), declared);
    assert.equal(names.free().sort().join(" "), free);
  });
}

test("assigned and captured names", () => {
  const names = namesOf("a++; [b, { c = d }] = e; for (f of g); h.i = 1; () => j; class K { l = m }; (n) => n++");
  assert.deepEqual(those(names, "assigned").sort(), ["a", "b", "c", "f"]);
  assert.deepEqual(those(names, "captured").sort(), ["j", "m"]);
});

test("code is a module only if it cannot be CommonJS", () => {
  for (const source of ["import 'a'", "import.meta", "await 1", "await (1)", "const require = 1", "await 1; 1 +"]) {
    assert.ok(isModule(source), source);
  }
  for (const source of ["import('a')", "'import a from b'", "return", "with (a) 1 +", "function await() {}"]) {
    assert.ok(!isModule(source), source);
  }
});
