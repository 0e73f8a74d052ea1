// TypeScript, C and Rust each decide whether two schemas can share a ring, and fill in what the older one lacks.
import { appendFileSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ownFallbacksOf } from "../../dist/generator/emit/shared/own-topic.js";
import { canonicalSchema } from "../../dist/generator/model/canonical-schema.js";
import { fallbacksOf } from "../../dist/generator/model/fallbacks.js";
import { compareSchemas } from "../../dist/runtime/evolution/compare.js";
import { refusalOf, Upgrade } from "../../dist/runtime/evolution/upgrade.js";
import { generated, SANITIZERS, source } from "../languages/support/toolchains.js";
import { start } from "../support/processes.js";
import { randomSample } from "../support/random-schema.js";
import { SCALE, SEED } from "../support/scale.js";
import { projectPath } from "../support/scratch.js";
import { requireTools } from "../support/tools.js";
import { randomVersions } from "./support/random-versions.js";

/** Each two versions of one payload that differ, both ways round, with a record of the stored one. */
function pairsAmong(schemas) {
  const payloads = schemas.flatMap(({ compounds }) => compounds.filter(({ name }) => /^(R|Either)/.test(name)));
  const versions = [...new Map(payloads.map((model) => [canonicalSchema(model), model]))];
  return versions.flatMap(([stored, older]) => {
    const others = versions.filter(([own, { name }]) => name === older.name && own !== stored);
    if (others.length === 0) return [];
    const [{ bytes }] = fc.sample(randomSample(older), { seed: SEED, numRuns: 1 });
    return others.map(([own, model]) => ({ own, stored, model, bytes: Uint8Array.from(bytes) }));
  });
}

const PAIRS = fc.sample(randomVersions(), { seed: SEED, numRuns: 80 * SCALE }).flatMap(pairsAmong);

const inHex = (bytes) => `=${Buffer.from(bytes).toString("hex")}`;

const verdictsOfTypeScript = (compare = compareSchemas) =>
  PAIRS.map(({ own, stored, model, bytes }) => {
    const comparison = compare(own, stored);
    if (comparison.conflict !== undefined) return "conflict";
    if (refusalOf(comparison, fallbacksOf(model)) !== undefined) return "lacks";
    const upgrade = new Upgrade(comparison, fallbacksOf(model));
    const filled = new Uint8Array(bytes.length + upgrade.growth);
    const length = upgrade.apply(new DataView(bytes.buffer), 0, bytes.length, new DataView(filled.buffer), 0);
    return inHex(filled.subarray(0, length));
  });

const QUESTIONS = PAIRS.flatMap(({ own, stored, model, bytes }) => {
  const fallbacks = ownFallbacksOf(model).map(({ record, field, bytes, at, count, stride, size, tag, tagAt }) =>
    [record, field, `=${bytes}`, at, count, stride, size, `=${tag}`, tagAt].join(" "),
  );
  return [own, stored, `${inHex(bytes)} ${fallbacks.length}`, ...fallbacks];
}).join("\n");

async function verdictsOf(build) {
  const workspace = await generated([projectPath("test/bus/schemas/older.yaml")]);
  await build(workspace);
  return (await start(workspace.path("verdicts"), [], { input: `${QUESTIONS}\n` }).succeeded())
    .split("\n")
    .slice(0, -1);
}

const verdictsOfC = (change = (text) => text) =>
  verdictsOf(({ exec, path, write }) => {
    write("layoutgen-ring.h", change(readFileSync(path("layoutgen-ring.h"), "utf8")));
    return exec("gcc", "-I.", ...SANITIZERS, "-o", "verdicts", projectPath("test/bus/programs/verdicts.c"));
  });

const verdictsOfRust = () =>
  verdictsOf(({ exec, path, write }) => {
    appendFileSync(path("layoutgen-ring.rs"), `pub mod verdicts {\n${source("bus/programs/verdicts.rs")}}\n`);
    write("verdicts.rs", "mod older;\nfn main() { older::ring::verdicts::main() }\n");
    return exec("rustc", "--edition=2021", "-Copt-level=1", "verdicts.rs");
  });

const EXPECTED = verdictsOfTypeScript();

const disagreementsOf = (verdicts) =>
  PAIRS.flatMap(({ own, stored }, index) =>
    verdicts[index] === EXPECTED[index] ? [] : { own, stored, typescript: EXPECTED[index], other: verdicts[index] },
  );

test("the pairs have many of each verdict", () => {
  const kinds = EXPECTED.map((verdict, index) =>
    verdict[0] !== "=" ? verdict : verdict === inHex(PAIRS[index].bytes) ? "as it is" : "filled in",
  );
  for (const kind of ["conflict", "lacks", "as it is", "filled in"]) {
    expect(kinds.filter((each) => each === kind).length, kind).toBeGreaterThan(20);
  }
});

test.for([
  ["C", "gcc", verdictsOfC],
  ["Rust", "rustc", verdictsOfRust],
])("%s agrees with TypeScript on every pair", async ([, compiler, verdicts], context) => {
  requireTools(context, compiler);
  expect(disagreementsOf(await verdicts()).slice(0, 3)).toEqual([]);
});

test("the pairs tell if TypeScript lacks the rule on declared lengths", async () => {
  const text = readFileSync(projectPath("dist/runtime/evolution/compare.js"), "utf8");
  const changed = text.replace('["byte_length", "block_length"]', "[]");
  const module = await import(`data:text/javascript;base64,${Buffer.from(changed).toString("base64")}`);
  expect(disagreementsOf(verdictsOfTypeScript(module.compareSchemas))).not.toEqual([]);
});

test("the pairs tell if C lacks the rule on appended variable fields", async (context) => {
  requireTools(context, "gcc");
  const verdicts = await verdictsOfC((text) => text.replace("!may_grow || (is_payload && !had_tail)", "false"));
  expect(disagreementsOf(verdicts)).not.toEqual([]);
});
