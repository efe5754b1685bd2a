const attempt = (action) => {
  try {
    console.log(action());
  } catch (error) {
    console.log(`${error}`);
  }
};
console.log(this === module.exports, arguments.length, require.main === module, module.parent);
attempt(() => early);
attempt(() => typeof early);
attempt(() => new Later());
attempt(() => [hoisted(), variable, inBlock]);
let early = 1;
class Later {}
var variable = 2;
function hoisted() {
  return this === globalThis;
}
{
  function inBlock() {}
}
const fixed = 1;
attempt(() => (fixed = 2));
attempt(() => (implicit = 3));
attempt(() => [globalThis.implicit, globalThis.variable, globalThis.hoisted, delete variable, 010]);
attempt(() => eval("early + variable"));
with ({ early: 9, hoisted }) attempt(() => [early, hoisted()]);
process.nextTick(() => console.log("tick"));
Promise.resolve().then(() => console.log("promise"));
if (early) return;
console.log("not reached");
