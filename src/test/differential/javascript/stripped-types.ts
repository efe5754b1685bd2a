// differential: not cell, because cells are JavaScript
// differential: not one-shot, because snippets are JavaScript
// differential: not file, because run_javascript compiles TypeScript in the toolbox
const double = (n: number): number => n * 2;
console.log(double(2), `${double}`);
