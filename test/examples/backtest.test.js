import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { start } from "../support/processes.js";
import { projectPath, scratchFolder } from "../support/scratch.js";

const NO_CHILDREN = `
  import children from "node:child_process";
  import { syncBuiltinESMExports } from "node:module";
  for (const name of Object.keys(children)) children[name] = () => process.abort();
  syncBuiltinESMExports();`;

function runAlone(script, ...args) {
  const flags = ["--import", `data:text/javascript,${encodeURIComponent(NO_CHILDREN)}`, "--test-reporter=tap"];
  const call = [...flags, `dist/examples/backtest/${script}.js`, ...args];
  return start(process.execPath, call, { cwd: projectPath() }).succeeded();
}

test("the backtest generates its code and replays a recording into a test, with no child process", async () => {
  const out = scratchFolder();
  const [built, tested] = await Promise.all([runAlone("build", out), runAlone("backtest")]);
  expect(built).toBe(`wrote ${out}/backtest.ts\n`);
  expect(readFileSync(`${out}/backtest.ts`, "utf8")).toBe(
    readFileSync(projectPath("generated/examples/backtest.ts"), "utf8"),
  );
  expect(tested).toContain("# pass 2\n# fail 0");
});
