import { Linter } from "eslint";
import fc from "fast-check";
import typescript from "typescript-eslint";
import { expect, test } from "vitest";
import { importSchema } from "../../dist/generator/import/import-schema.js";
import { SCALE, SEED } from "../support/scale.js";
import { projectPath } from "../support/scratch.js";
import { requireTools } from "../support/tools.js";
import { randomSbe } from "./support/random-sbe.js";
import { project } from "./support/samples.js";

const STRICT = [
  "strict",
  "exactOptionalPropertyTypes",
  "noUnusedLocals",
  "noUnusedParameters",
  "noEmit",
  "skipLibCheck",
];

const NO_UNUSED = [
  typescript.configs.base,
  { files: ["*.ts"], rules: { "@typescript-eslint/no-unused-vars": "error" } },
];

test("random SBE schemas compile strictly in three languages, where encode takes what decode gives", async (context) => {
  requireTools(context, "cc", "rustc");
  const here = project({ "package.json": '{ "type": "module" }' });
  const names = [];
  for (const [index, xml] of fc.sample(randomSbe(), { seed: SEED, numRuns: 3 * SCALE }).entries()) {
    here.write(`s${index}.xml`, xml);
    here.write(`s${index}.yaml`, (await importSchema(here.path(`s${index}.xml`))).yaml);
    here.write(
      `use${index}.ts`,
      `import { Message } from "./s${index}.js";\nMessage.encode(Message.decode(new Uint8Array()));`,
    );
    names.push(`s${index}`);
  }
  await here.run([...names.map((name) => `${name}.yaml`), "--lang", "ts,c,rust", "--rust-shared", "-o", "."]);
  const unused = (name) => new Linter().verify(String(here.read(`${name}.ts`)), NO_UNUSED, `${name}.ts`);
  expect(names.flatMap(unused)).toEqual([]);
  here.write("all.c", names.map((name) => `#include "${name}.h"\n`).join(""));
  await here.exec("cc", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "all.c");
  here.write("lib.rs", '#[path = "mod.rs"]\npub mod generated;\n');
  await here.exec("rustc", "--edition=2021", "--crate-type=lib", "--emit=metadata", "-Dwarnings", "lib.rs");
  await here.exec("mkdir", "node_modules");
  await here.exec("ln", "-s", projectPath(), "node_modules/layoutgen");
  const flags = [...STRICT.map((flag) => `--${flag}`), "--target", "es2023", "--module", "nodenext"];
  expect(
    await here.exec(projectPath("node_modules/.bin/tsc"), ...flags, ...names.map((_, index) => `use${index}.ts`)),
  ).toBe("");
});
