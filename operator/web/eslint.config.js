import js from "@eslint/js";
import globals from "globals";

const parsesHTML = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  js.configs.recommended,
  { files: ["scripts/*.cjs"], languageOptions: { globals: globals.node } },
  {
    languageOptions: { globals: { ...globals.browser, uPlot: "readonly" } },
    rules: {
      eqeqeq: ["error", "smart"],
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": ["error", ...parsesHTML.map((property) => ({ property, message: "Text must stay text: use h() and fill()." }))],
    },
  },
];
