import { readdirSync } from "node:fs";
import { parse } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fixture } from "../support/cli.js";
import { randomSchema } from "../support/random-schema.js";
import { SEED } from "../support/scale.js";
import { projectPath } from "../support/scratch.js";
import { requireTools } from "../support/tools.js";
import { generated, source, WARNINGS, workedCases } from "./support/toolchains.js";

const SCHEMAS = [
  ...readdirSync(fixture("")).map(fixture),
  ...["fixtures/hostile-names", "fixtures/every-field", "languages/schemas/features", "languages/schemas/board"].map(
    (file) => projectPath(`test/${file}.yaml`),
  ),
];

const WRITTEN = Object.fromEntries([
  ...workedCases().map(({ schema }, index) => [`case${index}.yaml`, schema]),
  ...fc.sample(randomSchema(), { seed: SEED, numRuns: 12 }).map((text, index) => [`random${index}.json`, text]),
]);

describe("the fixtures, the worked cases and random schemas", () => {
  const schemas = [...SCHEMAS, ...Object.keys(WRITTEN)];
  const includes = schemas.map((schema) => `#include "${parse(schema).name}.h"\n`).join("");
  const all = () => generated([...schemas, "--rust-shared"], { ...WRITTEN, "twice.c": includes + includes });

  test.for([
    ["gcc", "-std=c11", "-pedantic"],
    ["g++", "-std=c++17", "-xc++"],
    ["clang", "-std=c11", "-pedantic"],
  ])("compile without warnings under %s %s", async (command, context) => {
    requireTools(context, command[0]);
    expect(await (await all()).exec(...command, ...WARNINGS, "-fsyntax-only", "twice.c")).toBe("");
  });

  test("give Rust that clippy and rustfmt have nothing to say about", async (context) => {
    requireTools(context, "clippy-driver", "rustfmt");
    const { exec, write } = await all();
    write("lib.rs", '#[path = "mod.rs"]\npub mod generated;\n');
    await exec("clippy-driver", "--edition=2021", "-Dwarnings", "--crate-type=lib", "--emit=metadata", "lib.rs");
    const check = "rustfmt --edition=2021 --check --color=never lib.rs layoutgen-records.rs layoutgen-ring.rs";
    expect(await exec("sh", "-c", `${check} 2>&1 || echo differs`)).toBe("");
  });
});

test("a new crate, in whatever edition cargo picks, passes cargo fmt --check and cargo clippy", async (context) => {
  requireTools(context, "cargo", "cargo-clippy", "cargo-fmt");
  const { exec, write } = await generated([projectPath("test/compatibility/frozen/0.2.0/schema.yaml")]);
  write("lib.rs", "pub mod schema;\n");
  await exec("cargo", "init", "--lib", "--vcs=none", "--name=user");
  expect(await exec("sh", "-c", "cargo fmt --check 2>&1 || echo differs")).toBe("");
  await exec("cargo", "clippy", "--offline", "--", "-Dwarnings");
  // With this, clippy refuses whatever the standard library gained later.
  write("clippy.toml", 'msrv = "1.82"\n');
  await exec("cargo", "clippy", "--offline", "--", "-Dwarnings", "-Dclippy::incompatible_msrv");
  write("schema.rs", "pub fn  badly_spaced() {}\n");
  await expect(exec("cargo", "fmt", "--check")).rejects.toThrow();
});

test("a layout's offsets, magic and version are constants", async (context) => {
  requireTools(context, "gcc", "rustc");
  const names = ["MAGIC", "VERSION", "BUFFER_SIZE_AT", "PUBLISHED_AT", "DATA_AT"];
  const { exec } = await generated(["ticks.yaml"], {
    "ticks.yaml": source("fixtures/schemas/ticks.yaml"),
    "main.c": `#include "ticks.h"\n#include <stdio.h>
      int main(void) { ${names.map((name) => `printf("%llx ", (long long)ticks_ForeignRing_${name});`).join("")} }`,
    "main.rs": `mod ticks; fn main() { ${names.map((name) => `print!("{:x} ", ticks::ForeignRing::${name});`).join("")} }`,
  });
  await exec("gcc", "-o", "c", "main.c");
  await exec("rustc", "--edition=2021", "-o", "rust", "main.rs");
  for (const program of ["./c", "./rust"]) expect(await exec(program)).toBe("52494e47464d5431 1 c 40 80 ");
});
