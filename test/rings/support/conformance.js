import fc from "fast-check";
import { expect, test } from "vitest";
import { BytesView } from "../../../dist/runtime/records/index.js";
import { SCALE } from "../../support/scale.js";
import { connect, layoutError, openReader, openWriter, readAll } from "./ends.js";
import { byName } from "./kinds.js";

const ACTIONS = ["publish", "write", "batch", "abandon", "poll", "drain", "fail", "iterate", "resume", "rejoin"];

function stepsFor({ payload }) {
  const action = fc.constantFrom(...ACTIONS, ...(payload.type === "Flat" ? ["writeMany", "abandonMany"] : []));
  return fc.array(fc.record({ action, share: fc.nat(100) }), { minLength: 20, maxLength: 60 });
}

/** Both ends of one ring in this thread, with what a correct ring would have done beside them. */
class Exercise {
  written = 0;
  next = 0;
  lossesAccounted = 0;

  constructor(kind, ends) {
    Object.assign(this, kind, ends);
  }

  put(count, write) {
    this.untilFull(() => {
      for (; count > 0; count--, this.written++) write(this.written);
    });
  }

  untilFull(write) {
    try {
      write();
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
  write = (count) => this.put(count, (n) => this.payload.write(this.writer, n, () => n % 7 || this.writer.stats()));
  batch = (count) => this.writer.batch(() => this.write(count));
  abandon = () => expect(() => this.payload.write(this.writer, 2 ** 30, () => JSON.parse("{"))).toThrow(/JSON|no room/);
  writeMany = (count) => this.untilFull(() => this.writer.writeMany(count, this.fillNext));
  fillNext = (record) => void Object.assign(record, this.payload.valueAt(this.written++));

  /** The fill after `count` good ones throws when it is half done. */
  abandonMany(count) {
    const fill = (record, index) => (index < count ? this.fillNext(record) : ((record.n = 2 ** 30), JSON.parse("{")));
    expect(() => this.writer.writeMany(count + 2, fill)).toThrow(/JSON|no room/);
  }

  poll = (count) => expect(this.reader.poll(this.receive, count)).toBeLessThanOrEqual(count);
  drain = (count) =>
    this.reader.drain((batch) => {
      for (const view of batch) this.receive(view);
    }, count);

  /** The handler throws after so many records. */
  fail(count) {
    const failure = new Error("the handler failed");
    const handler = (view) => {
      if (count-- === 0) throw failure;
      this.receive(view);
    };
    try {
      this.reader.poll(handler);
    } catch (error) {
      expect(error).toBe(failure);
    }
  }

  async iterate(count) {
    if (this.overwrites) return;
    count = Math.min(count, this.written - this.next);
    if (count === 0) return;
    for await (const value of this.reader) {
      this.receive(value instanceof Uint8Array ? new BytesView(value) : value);
      if (--count === 0) break;
    }
    this.poll(0);
  }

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

export function testConformance(kinds) {
  const promise = "any order of calls delivers every record once and in order, or reports its loss";
  test.for(byName(kinds))(`%s: ${promise}`, async ([, kind]) => {
    const property = fc.asyncProperty(fc.constantFrom(8, 512), stepsFor(kind), async (records, calls) => {
      const ends = await connect(kind.topic, { writer: { ...kind.sized(records), blockTimeout: 0 } });
      const exercise = new Exercise(kind, ends);
      for (const { action, share } of calls) await exercise[action](Math.ceil((records * share) / 120));
      exercise.finish();
    });
    await fc.assert(property, { seed: 4, numRuns: 6 * SCALE, endOnFailure: true });
  });
}
