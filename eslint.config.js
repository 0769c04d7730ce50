import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";

export default defineConfig(
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "max-lines": ["error", 300],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-globals": ["error", { name: "parseFloat", message: "Money is never a float." }],
    },
  },
  { files: ["web/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["web/assets/playground/**"],
    languageOptions: { globals: { GraphiQL: "readonly", React: "readonly", ReactDOM: "readonly" } },
  },
  { files: ["examples/**", "test/**"], languageOptions: { globals: globals.node } },
);
