// A missing barrier almost never shows in a race, so this traces the runtime's own accesses and judges their order.
import { describe, expect, test } from "vitest";
import { generate } from "../support/generate.js";
import { start } from "../support/processes.js";
import { projectPath } from "../support/scratch.js";

const { $url } = await generate(`
imports: [layoutgen:agrona, layoutgen:hale, layoutgen:vyukov]
records:
  Pair: { packing: c, fields: { a: u32, b: u32 } }
  Stamp: { fields: { stamp: u32 } }
  Guarded: { packing: c, fields: { sequence: u32, a: u32, b: u32 } }
ring_layouts:
  Seqlocks:
    data_at: 64
    framing:
      { kind: slots, record_header: Stamp, commit: stamp, stamp: { field: stamp, ready: 2 * lap + 2, busy: 2 * lap + 1 } }
topics:
  Own: { payload: Pair, shm_ring: &slots { on_overflow: block, slot_count: 8 }, where: [zero_copy] }
  Copied: { payload: Pair, shm_ring: *slots }
  Observed: { payload: Pair, shm_ring: *slots }
  Overwriting: { payload: Pair, shm_ring: &drops { on_overflow: drop, slot_count: 8 } }
  Named: { payload: Pair, shm_ring: { <<: *slots, consumers: [only] } }
  Many: { payload: Pair, shm_ring: { <<: *slots, producers: many } }
  Hale: { payload: Pair, shm_ring: { <<: *slots, layout: HaleRing } }
  HaleOverwriting: { payload: Pair, shm_ring: { <<: *drops, layout: HaleOverwritingRing } }
  Vyukov: { payload: Pair, shm_ring: { <<: *slots, layout: VyukovQueue } }
  VyukovObserved: { payload: Pair, shm_ring: { <<: *slots, layout: VyukovQueue } }
  StampsOverwriting: { payload: Pair, shm_ring: { <<: *drops, layout: Seqlocks } }
  AgronaOne: { payload: Pair, shm_ring: &bytes { on_overflow: block, buffer_size: 128, layout: AgronaOneToOne } }
  AgronaMany: { payload: Pair, shm_ring: { <<: *bytes, layout: AgronaManyToOne } }
  AgronaOverwriting: { payload: Pair, shm_ring: { on_overflow: drop, buffer_size: 128, layout: AgronaBroadcast } }
regions:
  Table: { record: Pair, seqlock: true }
  Foreign: { record: Guarded, seqlock: sequence }
`);

/** The faults of each topic and region that has any. */
async function faultsOf(atomics, ...mutation) {
  const env = { ...process.env, LAYOUTGEN_ATOMICS: atomics };
  const call = [projectPath("test/ordering/exchange.js"), $url, ...mutation];
  const verdicts = Object.entries(JSON.parse(await start(process.execPath, call, { env }).succeeded()));
  expect(verdicts).toHaveLength(16);
  return Object.fromEntries(verdicts.filter(([, faults]) => faults.length > 0));
}

describe.for([
  ["x86-64", "0", ["fence", "loadAcquire"]],
  ["other processors", "1", ["fence", "loadAcquire", "storeOrdered"]],
])("the code for %s", ([, atomics, barriers]) => {
  const hasCode = atomics === "1" || process.arch === "x64";

  test.runIf(hasCode)("orders every payload", async () => expect(await faultsOf(atomics)).toEqual({}));

  test.runIf(hasCode).for(barriers)("does not without the barrier in %s", async (name) => {
    expect(await faultsOf(atomics, name)).not.toEqual({});
  });
});
