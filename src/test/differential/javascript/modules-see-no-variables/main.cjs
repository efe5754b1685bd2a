const { setTimeout } = require("node:timers/promises");
const path = require("node:path");
const window = 3;
var document = "text";
function fetch() {}
class Event {}
const library = require("./library.cjs");
console.log(library.look(), "document" in globalThis, new Function("return typeof path")());
library.later(() => console.log("called back"));
// %%
try {
  library.forgotToRequire();
} catch (error) {
  console.log(`${error}`);
}
import("./sniff.mjs").then((sniff) => console.log(sniff.default));
