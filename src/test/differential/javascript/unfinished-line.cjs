// differential: everywhere
// differential: value 2
process.stdout.write("4");
require("node:fs").writeSync(1, "22");
