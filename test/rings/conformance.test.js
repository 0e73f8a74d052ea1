import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { startScript } from "../support/processes.js";
import { scratchRing } from "../support/scratch.js";
import { connect, layoutError, openReader, openWriter, range, readAll } from "./support/ends.js";
import { byName, KINDS } from "./support/kinds.js";
import { SCALE } from "../support/scale.js";

const steps = fc.array(
  fc.record({
    action: fc.constantFrom("publish", "write", "batch", "abandon", "poll", "drain", "resume", "rejoin"),
    share: fc.nat(100),
  }),
  { minLength: 20, maxLength: 60 },
);

/** Both ends of one ring in this thread, with what a correct ring would have done beside them. */
class Exercise {
  written = 0;
  next = 0;
  lossesAccounted = 0;

  constructor(kind, ends) {
    Object.assign(this, kind, ends);
  }

  put(count, write) {
    try {
      for (; count > 0; count--, this.written++) write(this.written);
    } catch (error) {
      expect(error).toEqual(layoutError("RING_FULL"));
      expect(this.overwrites).toBe(false);
      expect(this.writer.stats().lag).toBeGreaterThan(0);
    }
  }

  receive = (view) => {
    const n = this.payload.read(view);
    const wasTold = this.losses.length > this.lossesAccounted;
    if (!(n === this.next || (wasTold && n > this.next))) expect.unreachable(`expected ${this.next}, found ${n}`);
    this.lossesAccounted = this.losses.length;
    this.next = n + 1;
  };

  publish = (count) => this.put(count, (n) => this.writer.publish(this.payload.valueAt(n)));
  write = (count) => this.put(count, (n) => this.payload.write(this.writer, n));
  batch = (count) => this.writer.batch(() => this.write(count));
  abandon = () => expect(() => this.payload.write(this.writer, 2 ** 30, () => JSON.parse("{"))).toThrow(/JSON|no room/);
  poll = (count) => expect(this.reader.poll(this.receive, count)).toBeLessThanOrEqual(count);
  drain = (count) =>
    this.reader.drain((batch) => {
      for (const view of batch) this.receive(view);
    }, count);

  async resume() {
    this.writer.close();
    this.writer = await openWriter(this.topic, { ...this.where, blockTimeout: 0 });
  }

  async rejoin() {
    if (this.overwrites) return;
    this.reader.close();
    this.reader = (await openReader(this.topic, { ...this.where, onLoss: (loss) => this.losses.push(loss) })).reader;
  }

  finish() {
    readAll(this.reader, this.receive);
    this.publish(1);
    readAll(this.reader, this.receive);
    expect(this.next).toBe(this.written);
    expect(this.losses.filter(({ reason, lost }) => !(this.overwrites && reason === "lapped" && lost > 0))).toEqual([]);
    this.reader.close();
    this.writer.close();
    this.topic.remove(this.where);
  }
}

describe.for(byName(KINDS))("%s", ([, kind]) => {
  const { topic, payload, sized, overwrites } = kind;

  test("any order of calls delivers every record once and in order, or reports its loss", async () => {
    const property = fc.asyncProperty(fc.constantFrom(8, 512), steps, async (records, calls) => {
      const exercise = new Exercise(kind, await connect(topic, { writer: { ...sized(records), blockTimeout: 0 } }));
      for (const { action, share } of calls) await exercise[action](Math.ceil((records * share) / 120));
      exercise.finish();
    });
    await fc.assert(property, { seed: 4, numRuns: 6 * SCALE, endOnFailure: true });
  });

  test("records from another process arrive whole, and only an overwriting ring loses any", async () => {
    const COUNT = 20_000;
    const { name } = scratchRing();
    (await topic.openWriter({ name, ...sized(256) })).close();
    const { reader, losses } = await openReader(topic, { name });
    const producer = startScript(
      `${kind.prelude}
       const writer = await topic.openWriter({ name: process.argv[1] });
       for (let n = 0; n < ${COUNT}; ) {
         writer.batch(() => { for (const end = n + 37; n < end; n++) payload.write(writer, n); });
         for (const end = n + 13; n < end; n++) writer.publish(payload.valueAt(n));
       }`,
      [name],
    );
    const seen = [];
    const keep = (view) => void seen.push(payload.read(view));
    const stop = new AbortController();
    await Promise.all([reader.subscribe(keep, stop), producer.succeeded().finally(() => stop.abort())]);
    readAll(reader, keep);

    const { lost, unit } = reader.stats();
    if (!overwrites) expect([seen.join(), losses]).toEqual([range(0, COUNT).join(), []]);
    else {
      expect(seen.filter((n, index) => !(n > (seen[index - 1] ?? -1)))).toEqual([]);
      if (unit === "slots") expect(seen.length + lost).toBe(COUNT);
      else expect(lost).toBeGreaterThanOrEqual(6 * (COUNT - seen.length));
    }
  });
});
