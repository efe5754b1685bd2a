"use strict";
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { runSnippet } = require("./supervisor.cjs");

const LENIENT = { SANDBOX_RICH_VALUES: "1" };

for (const [source, stdout] of [
  ["process.stdout.write('42')", "42"],
  ["require('fs').writeSync(1, '42')", "42¶2\n"],
  ["setTimeout(() => console.log('later'), 5); 1", "later\n¶1\n"],
  ["new Promise((done) => setTimeout(done, 5, 3))", "¶3\n"],
  ["const p = Promise.reject(1); p.catch(() => {}); p", ""],
  ["import { sep } from 'path'; [sep, require('path').sep, typeof __dirname.length]", "¶[ '/', '/', 'number' ]\n"],
  ["await 0; [typeof require, typeof __dirname]", "¶[ 'undefined', 'undefined' ]\n"],
  ["await 0; require('fs'); 'require' in globalThis", "¶false\n"],
  ["const fs = require('fs'); fs.closeSync(1); fs.openSync('own', 'w'); 1", ""],
]) {
  test(`with lenient, ${source}`, (t) => {
    assert.deepEqual(runSnippet(t, source, LENIENT), { code: 0, stdout, stderr: "", toServer: "" });
  });
}

test("a rejected last value is still unhandled", (t) => {
  assert.equal(runSnippet(t, "Promise.reject(Error('no'))", LENIENT).code, 1);
});

test("without lenient, the server is told of a value only if nothing was printed", (t) => {
  assert.equal(runSnippet(t, "6 * 7").toServer, "fffffffe");
  assert.equal(runSnippet(t, "console.log(1); 6 * 7").toServer, "");
});
