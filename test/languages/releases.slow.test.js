// Each release left a program in C and in Rust, the rings that it reads, and what it prints.
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../support/cli.js";
import { alignedSchema, FROZEN, upgradedSchema } from "../support/frozen.js";
import { start } from "../support/processes.js";
import { requireTools } from "../support/tools.js";
import { generated, WARNINGS } from "./support/toolchains.js";

const COMPILERS = {
  c: ["gcc", "-std=c11", ...WARNINGS, "-pthread", "program.c"],
  rust: ["rustc", "--edition=2021", "-Dwarnings", "program.rs"],
};

const programs = readdirSync(FROZEN).flatMap((release) =>
  Object.keys(COMPILERS)
    .filter((language) => existsSync(join(FROZEN, release, language, "printed.txt")))
    .map((language) => [release, language]),
);

test.for(programs)(
  "a program written for %s in %s compiles with code generated today, and reads its rings",
  async ([release, language], context) => {
    const [compiler, ...flags] = COMPILERS[language];
    requireTools(context, compiler);
    const { folder, path, run, write } = workspace();
    cpSync(join(FROZEN, release), folder, { recursive: true });
    write("schema.yaml", upgradedSchema(release));
    await run(["schema.yaml", "--lang", language, "-o", language]);
    await start(compiler, [...flags, "-o", path("program")], { cwd: path(language) }).succeeded();
    const printed = await start(path("program"), [folder]).succeeded();
    expect(printed).toBe(readFileSync(path(`${language}/printed.txt`), "utf8"));
  },
);

test("aligned variable records that 0.1.0 left unpadded are read from its ring", async (context) => {
  requireTools(context, "gcc", "rustc");
  const { exec, path } = await generated(["schema.yaml"], {
    "schema.yaml": alignedSchema(),
    "program.c": `#include "schema.h"
      int main(void) {
        schema_Blocks_reader reader;
        schema_Block block;
        assert(schema_Blocks_open_reader(&reader, &(layoutgen_options){.path = "ring"}) == LAYOUTGEN_OK);
        while (schema_Blocks_poll(&reader, &block) == LAYOUTGEN_OK) printf("%.*s,", (int)block.data.length, block.data.data);
      }`,
    "program.rs": `mod schema;
      use schema::*;
      fn main() {
        let mut reader = Blocks::open_reader(&ring::Options { path: Some("ring".into()), ..Default::default() }).unwrap();
        while let Some(block) = reader.poll().unwrap() { print!("{},", block.data.get()); }
      }`,
  });
  for (const command of Object.values(COMPILERS)) {
    cpSync(join(FROZEN, "0.1.0/aligned/Blocks.ring"), path("ring"));
    await exec(...command, "-o", "program");
    expect(await exec("./program")).toBe("hello,,hi,eight!!!,");
  }
});
