import js from "@eslint/js";
import globals from "globals";

export default [
  // The differential suite's programs use on purpose what these rules forbid, so they only have to parse.
  { ...js.configs.recommended, ignores: ["**/src/test/differential/**"] },
  { languageOptions: { globals: globals.node } },
];
