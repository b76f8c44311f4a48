import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target", "test-results", "**/node_modules"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["src/site/**"],
    languageOptions: {
      globals: { ...globals.browser, ...globals.serviceworker, TRANSLATIONS: "readonly" },
    },
  },
  { files: [".dev/**"], languageOptions: { globals: globals.node } },
  // These run in Node and hand functions to the page.
  {
    files: ["tests/**", "benches/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser, limpid: "readonly" } },
  },
];
