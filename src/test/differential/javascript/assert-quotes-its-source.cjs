const assert = require("node:assert");
const total = 2;
console.log("checking");
try {
  assert(total > 3);
} catch (error) {
  console.log(error.message);
}
const { missing } = undefined;
