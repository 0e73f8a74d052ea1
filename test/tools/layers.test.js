import { readFileSync } from "node:fs";
import { ESLint } from "eslint";
import typescript from "typescript-eslint";
import { expect, test } from "vitest";
import config from "../../eslint.config.js";
import { workspace } from "../support/cli.js";
import { projectPath } from "../support/scratch.js";

/** What the project's own configuration says of the imports of the first of these files, in a project of just them. */
async function faultsOf(files) {
  const { folder } = workspace({ ...files, "package.json": readFileSync(projectPath("package.json")) });
  const overrideConfig = [...config, typescript.configs.disableTypeChecked];
  const eslint = new ESLint({ cwd: folder, overrideConfigFile: true, overrideConfig });
  const [{ messages }] = await eslint.lintFiles(Object.keys(files)[0]);
  expect(messages.filter(({ fatal }) => fatal)).toEqual([]);
  return messages.filter(({ ruleId }) => ruleId === "project/layers").map(({ message }) => message);
}

test.for([
  ["runtime/rings/a.ts", 'import "../../generator/load-schema.js";'],
  ["runtime/rings/deep/a.ts", 'export type { A } from "../../topics/a.js";'],
  ["runtime/rings/a.ts", 'import "yaml";'],
  ["runtime/topics/a.ts", 'export * from "../regions/a.js";'],
  ["runtime/regions/a.ts", 'import "../topics/a.js";'],
  ["runtime/topics/a.ts", 'await import("layoutgen/tools");'],
  ["runtime/records/a.ts", 'import "node:fs";'],
  ["runtime/records/a.ts", 'export type A = import("../memory/a.js").A;'],
  ["generator/a.ts", 'import "../runtime/rings/source.js";'],
  ["generator/a.ts", 'import "../tools/index.js";'],
  ["tools/recording/a.ts", 'import type { Run } from "../../runtime/transport/run.js";'],
  ["tools/a.ts", 'import "../cli/main.js";'],
  ["cli/a.ts", 'import "../tools/job.js";'],
  ["cli/a.ts", 'import "layoutgen/internal/topics";'],
  ["generated/a.ts", 'import "layoutgen";'],
])("%s may not have %s", async ([file, text]) => {
  expect(await faultsOf({ [file]: text })).toEqual([expect.stringContaining("may not import")]);
});

test.for([
  ["runtime/rings/a.ts", 'import "../memory/a.js"; import "./b.js"; import "node:fs";'],
  ["generator/a.ts", 'import type { A } from "../runtime/rings/layout.js"; import "../runtime/rings/rules.js";'],
  ["tools/internals.ts", 'import "../runtime/transport/run.js";'],
  ["cli/a.ts", 'import "layoutgen"; await import("layoutgen/tools");'],
])("%s may have %s", async ([file, text]) => {
  expect(await faultsOf({ [file]: text })).toEqual([]);
});

test("a circle is refused, even one of types", async () => {
  const files = {
    "tools/a.ts": 'import "./b.js";',
    "tools/b.ts": 'export * from "./c.js";',
    "tools/c.ts": 'import type { A } from "./a.js";',
  };
  expect(await faultsOf(files)).toEqual([expect.stringContaining("tools/a.ts → tools/b.ts → tools/c.ts → tools/a.ts")]);
});

test("a new folder of the runtime needs a layer", async () => {
  expect(await faultsOf({ "runtime/new/a.ts": 'import "./b.js";' })).toEqual([expect.stringContaining("has no layer")]);
});
