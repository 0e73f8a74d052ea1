import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

const forbidImports = (files, regex, message, allowTypeImports = false) => ({
  files,
  rules: {
    "@typescript-eslint/no-restricted-imports": ["error", { patterns: [{ regex, message, allowTypeImports }] }],
  },
});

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
    files: ["{bench,cli,examples,generator,runtime}/**/*.ts"],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/no-misused-promises": "error",
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
    },
  },
  forbidImports(
    ["cli/**"],
    "/(bench|examples|generated|test)/",
    "The command line builds on the generator and runtime.",
  ),
  forbidImports(["generator/**"], "/(cli|generated|runtime)/|^layoutgen", "The generator takes only types.", true),
  forbidImports(
    ["runtime/**"],
    "/(cli|generated|generator)/|^(?!\\.|node:|node-gyp-build$|@nats-io/)",
    "The runtime stands alone.",
  ),
  forbidImports(["runtime/rings/**"], "/topics/|^(?!\\.|node:)", "Rings build on memory and records."),
  forbidImports(["runtime/memory/**"], "^(?!\\./|\\.\\./records/|node:)", "Memory knows nothing of rings."),
  forbidImports(["runtime/records/**"], "^(?!\\./)", "Records are pure, so that they run in a browser."),
  forbidImports(["generated/**"], "^(?!\\./|layoutgen/)", "Generated code imports only the runtime and its siblings."),
);
