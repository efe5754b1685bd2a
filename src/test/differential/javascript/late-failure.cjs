const assert = require("node:assert");
process.exitCode = 7;
console.log("checking");
setTimeout(() => {
  require("node:fs").writeFileSync("late.txt", "written by the timer");
  assert.strictEqual(1 + 1, 3, "the sum is wrong");
}, 1200);
