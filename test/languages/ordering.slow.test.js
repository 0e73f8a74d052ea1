// The acquires and releases of the C ends, under ThreadSanitizer: x86 would pass every other test without them.
// It does not follow fences, which only decide whether a torn copy is noticed. The models in ../model have those.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { start } from "../support/processes.js";
import { SCALE } from "../support/scale.js";
import { projectPath, scratchRing } from "../support/scratch.js";
import { requireTools } from "../support/tools.js";
import { generated, source, WARNINGS } from "./support/toolchains.js";

const LOSSLESS = ["Slots", "Frames", "NamedSlots", "NamedFrames", "ManySlots", "ManyFrames"];
const EVERY = [...LOSSLESS, "LossySlots", "LossyFrames", "Snapshots", "Changes"];

/** What each protocol comes to once the support file has been changed so: "race", or else what its readers got. */
async function outcomes(context, protocols, change) {
  requireTools(context, "gcc");
  const files = { "ordering.c": source("languages/programs/ordering.c") };
  const { exec, path, write } = await generated([projectPath("test/languages/schemas/ordering.yaml")], files);
  write("layoutgen-ring.h", change(readFileSync(path("layoutgen-ring.h"), "utf8")));
  await exec("gcc", "-O1", "-pthread", "-fsanitize=thread", ...WARNINGS, "-Wno-tsan", "-o", "ordering", "ordering.c");
  const env = { TSAN_OPTIONS: "halt_on_error=1 atexit_sleep_ms=0" };
  const found = {};
  for (const protocol of protocols) {
    const run = start(path("ordering"), [protocol, scratchRing().name, 5000 * SCALE], { env });
    const { stderr } = await run.exited;
    found[protocol] = stderr.includes("ThreadSanitizer: data race") ? "race" : await run.succeeded();
  }
  return found;
}

const each = (protocols, outcome) => Object.fromEntries(protocols.map((protocol) => [protocol, outcome]));

test("no protocol has a race, and neither has the table", async (context) => {
  expect(await outcomes(context, EVERY, (text) => text)).toEqual({
    ...each(EVERY, expect.stringMatching(/^(some|all)\n$/)),
    ...each(LOSSLESS, expect.stringMatching(/^(all\n)+$/)),
  });
});

test("each of them has one once every atomic is relaxed", async (context) => {
  const relax = (text) => text.replace(/__ATOMIC_(ACQUIRE|RELEASE|ACQ_REL|SEQ_CST)/g, "__ATOMIC_RELAXED");
  expect(await outcomes(context, EVERY, relax)).toEqual(each(EVERY, "race"));
});

test("each lossless one has a race once a consumer gives room back with a relaxed store", async (context) => {
  const relax = (text) =>
    text.replace(
      "LAYOUTGEN_RELEASE(uint64_t, entry, ENTRY_CONSUMED, ring->position)",
      "__atomic_store_n(LAYOUTGEN_WORD(uint64_t, entry, ENTRY_CONSUMED), ring->position, __ATOMIC_RELAXED)",
    );
  expect(await outcomes(context, LOSSLESS, relax)).toEqual(each(LOSSLESS, "race"));
});
