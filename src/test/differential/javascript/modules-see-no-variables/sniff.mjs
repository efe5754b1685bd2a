export default [typeof require, typeof module, typeof exports, typeof __dirname];
