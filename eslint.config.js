import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";
import { layers } from "./scripts/layers.js";

export default defineConfig(
  globalIgnores(["build", "dist", ".scratch"]),
  js.configs.recommended,
  typescript.configs.strict,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: "error",
      // Typed-array reads in hot loops are in range by construction, and a check would be paid for each record.
      "@typescript-eslint/no-non-null-assertion": "off",
    },
  },
  {
    files: ["{bench,cli,examples,generator,runtime,tools}/**/*.ts"],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/no-misused-promises": "error",
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
    },
  },
  {
    files: ["{cli,generated,generator,runtime,tools}/**/*.ts"],
    plugins: { project: { rules: { layers } } },
    rules: { "project/layers": "error" },
  },
);
