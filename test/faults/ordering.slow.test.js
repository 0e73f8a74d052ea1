// Races the rule of runtime/memory/ordering.ts, and every reader of live words, against a C writer.
import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { generate } from "../support/generate.js";
import { nodeOfVersion } from "../support/nodes.js";
import { startPeer } from "../support/peers.js";
import { start, startScript } from "../support/processes.js";
import { projectPath, scratchRing } from "../support/scratch.js";

async function racingFile(context) {
  const { path } = scratchRing();
  writeFileSync(path, Buffer.alloc(4096));
  await startPeer(context, "racing-words.c", [path]).printed("racing");
  return path;
}

async function impossibleStates(node, flags, path, ...args) {
  return JSON.parse(await start(node, [...flags, projectPath("test/faults/race-words.js"), path, ...args]).succeeded());
}

describe.for([
  [20, "TurboFan", [], 1e7],
  [22, "TurboFan", [], 1e7],
  [24, "TurboFan", [], 1e7],
  [22, "Maglev", ["--maglev", "--no-turbofan"], 1e7],
  [24, "Maglev", ["--maglev", "--no-turbofan"], 1e7],
  [20, "no compiler", ["--no-opt"], 3e5],
])("Node %i with %s", ([version, , flags, looks]) => {
  test("sees no state that the writer never showed", async (context) => {
    const found = await impossibleStates(nodeOfVersion(context, version), flags, await racingFile(context), looks);
    expect(found).toEqual({ acquire: 0, recheck: 0, lateCopy: 0, cursor: 0 });
  });
});

test("without the rule, such states are seen", async (context) => {
  const [node, path] = [nodeOfVersion(context, 24), await racingFile(context)];
  const count = async () => {
    const { acquire, recheck, lateCopy } = await impossibleStates(node, ["--no-turbofan"], path, 1e7, "plain");
    return acquire + recheck + lateCopy;
  };
  await expect.poll(count, { timeout: 300_000 }).toBeGreaterThan(0);
});

test("before V8 optimises them, a live view, a mapped file and a ring's header give whole words", async (context) => {
  const { $url } = await generate(`
    records: { Word: { fields: { value: u64 } } }
    regions: { Words: { record: Word, at: 1024, seqlock: false } }
    ring_layouts:
      Beating:
        header: { beat: "u64,at=1024" }
        data_at: 2048
        slot_count: 16
        cursors: { published: { at: 0, repr: atomic_u64, unit: slots } }
        in_flight: record
        framing: { kind: slots }
    topics: { Beats: { payload: Word, shm_ring: { layout: Beating, on_overflow: drop } } }`);
  const script = `
    import { mapFile } from "layoutgen/topics";
    import { Beats, Word, Words } from "${$url}";
    const path = process.argv[1];
    const [region, { header }] = [await Words.open({ path }), await Beats.openReader({ path })];
    const [live, mapped] = [region.view(), Word.view(mapFile(path).bytes, 1024)];
    for (const look of [() => live.value, () => mapped.value, () => header.beat, () => region.snapshot().value]) {
      let [torn, changes] = [0, 0];
      for (let looks = 0, last; looks < 100_000 || changes < 100; looks++) {
        const value = look();
        if (value >> 32n !== BigInt.asUintN(32, value)) torn++;
        if (value !== last) changes++;
        last = value;
      }
      console.log(torn);
    }`;
  const unoptimised = `(await import("node:v8")).setFlagsFromString("--no-opt");`;
  expect(await startScript(unoptimised + script, [await racingFile(context)]).succeeded()).toBe("0\n".repeat(4));
});
