// A topic that needs nothing of format version 2 still gets a ring of version 1, which older ends can open.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FROZEN, upgradedSchema } from "../support/frozen.js";
import { generate } from "../support/generate.js";
import { scratchRing } from "../support/scratch.js";

const RELEASE = join(FROZEN, "0.1.0");
const released = await generate(upgradedSchema("0.1.0"));

test.for(["Levels", "LossyLevels", "Events", "LossyBlobs"])(
  "a new ring of %s starts as the stored one did",
  async (topic) => {
    const { path } = scratchRing();
    (await released[topic].openWriter({ path })).close();
    const [fresh, frozen] = [path, join(RELEASE, `${topic}.ring`)].map((file) => readFileSync(file));
    expect(fresh.length).toBe(frozen.length);
    // Cursors, heartbeats, the consumer's words, and the data.
    const changing = [
      [64, 72],
      [128, 136],
      [256, 264],
      [384, 400],
      [1024, 1048],
      [Number(frozen.readBigUInt64LE(16)), frozen.length],
    ];
    for (const [from, to] of changing) for (const bytes of [fresh, frozen]) bytes.fill(0, from, to);
    expect(fresh.equals(frozen)).toBe(true);
  },
);
