import { inspect } from "node:util";
const attempt = (action) => {
  try {
    console.log(inspect(action()));
  } catch (error) {
    console.log(`${error}`);
  }
};
console.log(this, typeof require, typeof module, typeof exports, typeof __filename);
attempt(() => (undeclared = 1));
attempt(() => (Object.freeze({ a: 1 }).a = 2));
attempt(() => delete Object.prototype);
attempt(function () {
  return this;
});
{
  function inBlock() {}
}
attempt(() => typeof inBlock);
process.nextTick(() => console.log("tick"));
Promise.resolve().then(() => console.log("promise"));
for await (const n of [Promise.resolve(1), 2]) console.log(n);
