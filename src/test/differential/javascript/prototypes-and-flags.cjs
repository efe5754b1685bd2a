// differential: everywhere
const child = { __proto__: { inherited: 1 } };
child.__proto__.added = 2;
console.log(child.added, [].__proto__ === Array.prototype, JSON.parse('{"__proto__": 1}').__proto__);
console.log(process.execArgv, process.env.NODE_OPTIONS, process.sourceMapsEnabled, process.features.typescript);
console.log(require("node:module").builtinModules.length, Object.keys(require.cache).filter((file) => file !== __filename));
console.log(Object.getOwnPropertyNames(globalThis).sort().join(" "));
console.log(Error.stackTraceLimit, process.stdout.isTTY, process.stdout.fd, process.cwd(), __dirname);
