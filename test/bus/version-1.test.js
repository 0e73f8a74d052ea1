// A topic that needs nothing of format version 2 still gets a ring of version 1, which older ends can open.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { generate } from "../support/generate.js";
import { projectPath, scratchRing } from "../support/scratch.js";

const RELEASE = projectPath("test/compatibility/frozen/0.1.0");
// That topic is not used here, and its ring is too small for Agrona's rules.
const schema = readFileSync(join(RELEASE, "schema.yaml"), "utf8").replace(/ *Envelopes: .*\n/, "");
const released = await generate(schema);

test.for(["Levels", "LossyLevels", "Events", "LossyBlobs"])(
  "a new ring of %s starts as the stored one did",
  async (topic) => {
    const { path } = scratchRing();
    (await released[topic].openWriter({ path })).close();
    const [fresh, frozen] = [path, join(RELEASE, `${topic}.ring`)].map((file) => readFileSync(file));
    expect(fresh.length).toBe(frozen.length);
    // Cursors, heartbeats, the consumer's words, and the data.
    const changing = [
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
