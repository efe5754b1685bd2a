// differential: value 3
// differential: everywhere
console.log("imports are hoisted", n);
import { n, inc, swap, current, receiver } from "./counter.mjs";
import * as counter from "./counter.mjs";
inc();
console.log(n, counter.n, receiver(), receiver`tag`);
const read = () => n;
try {
  n = 5;
} catch (error) {
  console.log(`${error}`);
}
// %%
inc();
swap();
console.log(n, read(), current(), receiver());
// %%
inc();
n;
