// Generated code compiles only with the support files that it was generated with.
import { appendFileSync, cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { start } from "../support/processes.js";
import { projectPath, scratchFolder } from "../support/scratch.js";
import { requireTools } from "../support/tools.js";
import { generated } from "./support/toolchains.js";

const SCHEMA = projectPath("test/languages/schemas/feed.yaml");
const CHECKS = {
  h: ["gcc", "-fsyntax-only", "feed.h"],
  rs: ["rustc", "--edition=2021", "--crate-type=lib", "--emit=metadata", "lib.rs"],
};

/** The output of a copy of layoutgen in which one part of each support file has gained a comment. */
async function outputOfAnotherVersion() {
  const root = scratchFolder();
  for (const part of ["dist", "schemas", "support", "package.json"]) {
    cpSync(projectPath(part), join(root, part), { recursive: true });
  }
  symlinkSync(projectPath("node_modules"), join(root, "node_modules"));
  for (const file of ["c/records/sink.h", "c/ring/writer.h", "rust/records/sink.rs", "rust/ring/writer.rs"]) {
    appendFileSync(join(root, "support", file), "// changed\n");
  }
  const call = ["dist/cli/main.js", SCHEMA, "--lang", "c,rust", "-o", "output"];
  await start(process.execPath, call, { cwd: root }).succeeded();
  return join(root, "output");
}

test("beside a support file that differs in any way, the first error says to generate again", async (context) => {
  requireTools(context, "gcc", "rustc");
  const other = await outputOfAnotherVersion();
  const { exec, folder, path, write } = await generated([SCHEMA], { "lib.rs": "pub mod feed;\n" });
  for (const [extension, [compiler, ...flags]] of Object.entries(CHECKS)) {
    await exec(compiler, ...flags);
    for (const file of [`layoutgen-records.${extension}`, `layoutgen-ring.${extension}`]) {
      const own = readFileSync(path(file), "utf8");
      cpSync(join(other, file), path(file));
      const { code, stderr } = await start(compiler, flags, { cwd: folder }).exited;
      expect(code).toBe(1);
      expect(/error.*/.exec(stderr)[0]).toContain(`${file} is from another version of layoutgen: generate`);
      write(file, own);
    }
  }
});
