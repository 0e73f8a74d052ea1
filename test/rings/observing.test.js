import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { generateFixture } from "../support/generate.js";
import { scratchRing } from "../support/scratch.js";
import { connect, hex, isPending, layoutError, openReader, publishRange, range, readAll } from "./support/ends.js";
import { agronaQueue, bareRing } from "./support/images.js";
import { generateLocal } from "./support/schemas.js";

const { Failing, LiveFailing } = await generateLocal("own.yaml");
const { SlotQueue } = await generateLocal("bare.yaml");
const { OneToOne, ManyToOne } = await generateFixture("agrona.yaml");

async function observed(topic, options) {
  const { reader: consumer, writer, where } = await connect(topic, options);
  const { reader: observer, losses } = await openReader(topic, { ...where, observe: true, bestEffort: true });
  return { writer, consumer, observer, losses, where };
}

describe("an observer", () => {
  test("changes no byte of the ring, whether it reads, waits or closes", async () => {
    const { name, path } = scratchRing();
    const writer = await Failing.openWriter({ name });
    publishRange(writer, 0, 5);
    writer.close();
    const before = readFileSync(path);

    const { reader } = await openReader(Failing, { name, observe: true });
    expect(readAll(reader)).toEqual(range(0, 5));
    expect(reader.wait(5)).toBe(false);
    const subscription = reader.subscribe(() => {});
    expect(await isPending(subscription)).toBe(true);
    expect(readFileSync(path).equals(before)).toBe(true);
    reader.close();
    await subscription;
    expect(readFileSync(path).equals(before)).toBe(true);
  });

  test("refuses a producer's cursor that is further from the consumer's than the ring holds", async () => {
    const ring = bareRing(32);
    const { observer } = await observed(SlotQueue, ring);
    ring.published = 2 ** 40;
    expect(() => observer.poll(() => {}, 100)).toThrow(layoutError("CORRUPT_RING"));
  });

  test("reads an exactly full ring beside the consumer and other observers, and frees no room", async () => {
    const { writer, consumer, observer, losses, where } = await observed(Failing);
    publishRange(writer, 0, 8);
    const { reader: second } = await openReader(Failing, { ...where, observe: true });
    expect([readAll(observer), readAll(second), losses]).toEqual([range(0, 8), range(0, 8), []]);
    expect(writer.tryPublish({ n: 8 })).toBe(false);
    expect(readAll(consumer)).toEqual(range(0, 8));
  });

  test("starts at the consumer's cursor, or from latest at the producer's", async () => {
    const { writer, reader, where } = await connect(Failing);
    publishRange(writer, 0, 5);
    reader.poll(() => {}, 2);
    const earliest = await openReader(Failing, { ...where, observe: true });
    const latest = await openReader(Failing, { ...where, observe: true, from: "latest" });
    writer.publish({ n: 5 });
    expect([readAll(earliest.reader), readAll(latest.reader)]).toEqual([range(2, 6), [5]]);
  });

  describe.for([
    ["with a claimed cursor", Failing, () => undefined],
    ["without one", SlotQueue, () => bareRing(32)],
  ])("of a ring %s", ([, topic, place]) => {
    test("reads consumed records that the producer has not reached", async () => {
      const { writer, consumer, observer, losses } = await observed(topic, place());
      publishRange(writer, 0, 4);
      readAll(consumer);
      expect({ seen: readAll(observer), losses }).toEqual({ seen: range(0, 4), losses: [] });
    });

    test("reports what the producer has overwritten, and goes on", async () => {
      const { writer, consumer, observer, losses } = await observed(topic, place());
      for (const n of range(0, 9)) {
        writer.publish({ n });
        readAll(consumer);
      }
      expect(readAll(observer)).toEqual([]);
      expect(losses).toEqual([{ reason: "lapped", lost: 9, unit: "slots" }]);
      writer.publish({ n: 9 });
      expect(readAll(observer)).toEqual([9]);
    });
  });

  test("copies even on a zero_copy topic, since nothing holds the producer back for it", async () => {
    const { writer, consumer, observer } = await observed(LiveFailing);
    writer.publish({ n: 1 });
    const seen = [];
    observer.poll((item) => {
      readAll(consumer);
      publishRange(writer, 100, 108);
      seen.push(item.n);
    });
    expect(seen).toEqual([1]);
  });

  test("loses a consumed record whose header a clearing producer has zeroed", async () => {
    const { writer, consumer, observer, losses } = await observed(OneToOne, agronaQueue(128));
    for (const n of range(0, 8)) {
      writer.publish(new Uint8Array(8).fill(n));
      readAll(consumer);
    }
    expect(readAll(observer)).toEqual([]);
    expect(losses).toEqual([{ reason: "lapped", lost: 128, unit: "bytes" }]);
  });

  test("stops at claimed, and does not take the last lap's frames for new ones", async () => {
    const ring = agronaQueue(128);
    const { writer, observer, losses } = await observed(OneToOne, ring);
    writer.publish(Uint8Array.of(1));
    ring.data.copy(ring.data, 16, 0, 16);
    expect({ seen: readAll(observer, hex), losses }).toEqual({ seen: ["01"], losses: [] });
  });

  test("of a ring that its consumer clears reads what is unconsumed, and reports what was cleared", async () => {
    const ring = agronaQueue(128);
    const { writer, consumer, observer, losses } = await observed(ManyToOne, ring);
    writer.publish(Uint8Array.of(1));
    expect(readAll(observer, hex)).toEqual(["01"]);
    writer.publish(Uint8Array.of(2));
    expect(readAll(consumer, hex)).toEqual(["01", "02"]);
    expect(readAll(observer)).toEqual([]);
    writer.publish(Uint8Array.of(3));
    expect(readAll(observer, hex)).toEqual(["03"]);
    expect(losses).toEqual([{ reason: "lapped", lost: 16, unit: "bytes" }]);
  });
});
