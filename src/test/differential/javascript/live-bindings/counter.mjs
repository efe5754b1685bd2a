console.log("counter is loaded");
export let n = 0;
export let current = () => "first";
export const inc = () => void n++;
export const swap = () => void (current = () => "second");
export function receiver() {
  return this;
}
