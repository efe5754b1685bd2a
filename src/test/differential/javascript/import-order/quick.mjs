console.log("quick");
const two = 2;
export { two as "odd name" };
export default 1;
