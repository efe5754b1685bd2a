// The workspace has files and packages with the names of what the drivers use, and of what the image has.
for (const name of ["internal/timers", "acorn", "typescript", "shop", "./cell.cjs", "./cells.cjs"]) console.log(require(name));
console.log(typeof require("fs").readFileSync);
// %%
import("./cell.cjs").then((cell) => console.log(cell.default));
