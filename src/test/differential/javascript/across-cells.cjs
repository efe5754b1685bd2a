let count = 0;
var total = 1;
const rates = [1, 2];
function bump() {
  return ++count + later();
}
const make = () => new Event("name");
let receiver = function () {
  return this === globalThis;
};
receiver = receiver;
// %%
function later() {
  return this === globalThis ? 100 : 0;
}
class Event {
  mine = true;
}
var total = total + 1;
count += 10
receiver() && console.log(bump(), count, total, make());
// %%
var total;
for (const rate of rates) total *= rate;
console.log(total, bump(), `${bump}`.includes("++count"), bump.name, make.name, typeof missing);
rates = [];
