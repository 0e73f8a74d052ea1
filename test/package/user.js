import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inject } from "vitest";
import { start } from "../support/processes.js";
import { projectPath, scratchRing } from "../support/scratch.js";

const env = {
  ...process.env,
  PATH: process.env.PATH.split(":")
    .filter((entry) => !entry.startsWith(projectPath()))
    .join(":"),
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_prefer_offline: "true",
  // So that `npx` never fetches a package in place of one that was not installed.
  npm_config_yes: "false",
};

/** An empty folder beside the checkout, and a shell in it that has none of this project's tools. */
export function userFolder() {
  const folder = mkdtempSync(join(dirname(inject("checkout")), "user-"));
  return {
    path: (file) => join(folder, file),
    write: (file, text) => writeFileSync(join(folder, file), text),
    sh: (script) => start("bash", ["-euo", "pipefail", "-c", script], { cwd: folder, env }).succeeded(),
  };
}

/** A page's code blocks, with rings that nobody else uses. `file` is the name in a block's opening comment. */
export function codeBlocks(page) {
  const text = readFileSync(projectPath(page), "utf8");
  const rings = { ticks: scratchRing().name, samples: scratchRing().name };
  const rename = (code) => code.replace(/\/(ticks|samples)\b/g, (_, ring) => rings[ring]);
  const blocks = [...text.matchAll(/^```(\w+)\n(.*?)^```$/gms)].map(([, language, code]) => ({
    language,
    code: rename(code),
    file: /^(?:#|\/\/) ([\w-]+\.\w+)\n/.exec(code)?.[1],
  }));
  return { blocks, rename };
}
