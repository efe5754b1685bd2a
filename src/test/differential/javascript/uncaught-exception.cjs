// differential: everywhere
// differential: stdin 3 0
const fs = require("node:fs");
const [top, bottom] = fs.readFileSync(0, "utf8").split(" ").map(BigInt);
console.log(top, bottom);
// %%
fs.writeFileSync("before.txt", "written before the exception\n");
console.log(top / bottom);
