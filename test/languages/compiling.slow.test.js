import { readdirSync } from "node:fs";
import { parse } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fixture } from "../support/cli.js";
import { upgradedSchema } from "../support/frozen.js";
import { randomSchema } from "../support/random-schema.js";
import { SEED } from "../support/scale.js";
import { projectPath } from "../support/scratch.js";
import { requireTools } from "../support/tools.js";
import { generated, SANITIZERS, source, WARNINGS, workedCases } from "./support/toolchains.js";

const SCHEMAS = [
  ...readdirSync(fixture("")).map(fixture),
  ...["fixtures/hostile-names", "fixtures/every-field", "languages/schemas/features", "languages/schemas/board"].map(
    (file) => projectPath(`test/${file}.yaml`),
  ),
];

/** Pads the name of each definition, and in a random schema those of most fields too. */
const withLongNames = (text, length) =>
  text.replace(/\b((?!Agrona)[A-Z][a-z]+[A-Za-z]*|[RHGCUTbnhcvkt]\d+)\b/g, (name) => name.padEnd(length, "x"));

const RANDOM = fc.sample(randomSchema(), { seed: SEED, numRuns: 12 });

const WRITTEN = Object.fromEntries([
  ...workedCases().map(({ schema }, index) => [`case${index}.yaml`, schema]),
  ...RANDOM.map((text, index) => [`random${index}.json`, text]),
  ...[39, 41, 300].flatMap((length, index) => [
    [`long${length}.yaml`, withLongNames(source("languages/schemas/features.yaml"), length)],
    [`random-long${length}.json`, withLongNames(RANDOM[index], length)],
  ]),
]);

describe("the fixtures, the worked cases, random schemas and very long names", () => {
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
  const { exec, write } = await generated(["schema.yaml"], { "schema.yaml": upgradedSchema("0.2.0") });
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

test("a misaligned field has a getter and a setter in C, beside its member", async (context) => {
  requireTools(context, "gcc", "clang");
  const { exec } = await generated(["odd.yaml"], {
    "odd.yaml": `
      enums: { Venue: { repr: u16, values: { far: 513 } } }
      records:
        Packed: { fields: { kind: u8, id: u64, price: f64, venue: Venue, grid: "i16[2][3]" } }
        Pinned: { packing: c, fields: { kind: u8, id: "u32,at=1", whole: u64 } }
        Named: { fields: { kind: u8, id: u32, name: cstring } }`,
    "main.c": `#include "odd.h"
      #include <stdio.h>
      int main(void) {
        odd_Packed packed = {.id = 7};
        odd_Pinned pinned = {.id = 8};
        odd_Named named = {.id = 9};
        odd_Packed_set_price(&packed, 1.5);
        odd_Packed_set_venue(&packed, odd_Venue_far);
        odd_Packed_set_grid(&packed, 1, 2, -3);
        printf("%d %d %d ", (int)odd_Packed_get_id(&packed), odd_Pinned_get_id(&pinned), odd_Named_get_id(&named));
        printf("%g %g %d %d", packed.price, odd_Packed_get_price(&packed), packed.venue, packed.grid[1][2]);
      }`,
  });
  for (const compiler of [
    ["gcc", ...SANITIZERS],
    ["clang", "-O2"],
  ]) {
    await exec(...compiler, ...WARNINGS, "-o", "c", "main.c");
    expect(await exec("./c")).toBe("7 8 9 1.5 1.5 513 -3");
  }
});
