import { dirname, isAbsolute } from "node:path";
import { symlinkSync } from "node:fs";
import { beforeEach, expect, test, vi } from "vitest";
import { workspace } from "../support/cli.js";
import { followPage } from "../support/manual.js";
import { codeBlocks } from "../support/pages.js";
import { start } from "../support/processes.js";
import { PYTHON, requirePython } from "../support/python.js";
import { projectPath } from "../support/scratch.js";

beforeEach((context) => {
  requirePython(context);
  if (isAbsolute(PYTHON)) vi.stubEnv("PATH", `${dirname(PYTHON)}:${process.env.PATH}`);
  return () => vi.unstubAllEnvs();
});

test("the page on columns works as it is written", () => followPage("docs/columns.md"));

test.for([0, 2])("so does block %i of the example", async (index) => {
  const [script, printed] = codeBlocks("examples/columns/README.md").blocks.slice(index);
  const { folder, path } = workspace();
  for (const name of ["dist", "examples"]) symlinkSync(projectPath(name), path(name));
  const npx = `npx() { "${process.execPath}" dist/cli/main.js "\${@:2}"; }`;
  const output = await start("bash", ["-euo", "pipefail", "-c", `${npx}\n${script.code}`], { cwd: folder }).succeeded();
  expect(output).toContain(printed.code.trimEnd());
});
