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

const LAYERS = ["host", "records", "transport", "evolution", "memory", "storage", "rings"];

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
  forbidImports(
    ["cli/**"],
    "/(bench|examples|generated|test)/",
    "The command line builds on the generator and runtime.",
  ),
  forbidImports(
    ["generator/**"],
    "/(cli|generated)/|/runtime/(?!rings/rules|evolution/)|^layoutgen",
    "Of the runtime, the generator takes only types and the rules that both apply.",
    true,
  ),
  forbidImports(
    ["runtime/**"],
    "/(cli|generated|generator)/|^(?!\\.|node:|node-gyp-build$|@nats-io/)",
    "The runtime stands alone.",
  ),
  ...LAYERS.map((layer, index) =>
    forbidImports(
      [`runtime/${layer}/**`],
      `\\.\\./(${[...LAYERS.slice(index + 1), "topics"].join("|")})/|^(?!\\.|node:|node-gyp-build$)`,
      `The runtime's layers are ${LAYERS.join(", ")} and topics, and none imports a later one.`,
    ),
  ),
  forbidImports(["runtime/records/**"], "^(?!\\.)|\\.\\./[a-z]+/", "Records are pure, so that they run in a browser."),
  forbidImports(["generated/**"], "^(?!\\./|layoutgen/)", "Generated code imports only the runtime and its siblings."),
);
