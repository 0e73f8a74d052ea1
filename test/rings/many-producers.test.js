import { describe, expect, test } from "vitest";
import { generateFixture } from "../support/generate.js";
import { startScript } from "../support/processes.js";
import { scratchRing } from "../support/scratch.js";
import { connect, openReader, range, readAll, startWorker } from "./support/ends.js";
import { agronaQueue } from "./support/images.js";

const { ManyToOne, $url } = await generateFixture("agrona.yaml");

const firstBytes = (reader) => readAll(reader, (bytes) => bytes.readUInt8(0));

test("two processes and two workers share one ring: nothing is lost or doubled, and each one's order holds", async () => {
  const COUNT = 100_000;
  const { name } = scratchRing();
  const { reader, losses } = await connect(ManyToOne, { where: { name }, writer: { bufferSize: 16384 } });
  // Each waits for the others' greetings to be consumed, so that all four really compete.
  const source = (id) => `
    import { ManyToOne } from "${$url}";
    const writer = await ManyToOne.openWriter({ name: "${name}" });
    writer.publish(new Uint8Array(0), { type: 9 });
    while ((await ManyToOne.inspect({ name: "${name}" })).cursors.consumed < 32n) await new Promise((go) => setTimeout(go, 2));
    for (let n = 0; n < ${COUNT}; n++) {
      const length = 8 + (n % 23);
      writer.write(length + (n % 3) * 8, (bytes, header) => {
        header.type = ${id + 1};
        bytes.writeUInt32LE(n, 0);
        bytes.writeUInt32LE(n + ${id}, length - 4);
        return length;
      });
    }
    writer.close();`;
  const producers = range(0, 4).map((id) =>
    id < 2 ? startScript(source(id)).succeeded() : startWorker(source(id)).exited,
  );

  const next = [0, 0, 0, 0];
  let total = 0;
  const subscription = reader.subscribe((bytes, { type }) => {
    if (type === 9) return;
    const [id, n] = [type - 1, next[type - 1]++];
    const whole = bytes.length === 8 + (n % 23) && bytes.readUInt32LE(bytes.length - 4) === n + id;
    if (!whole || bytes.readUInt32LE(0) !== n) expect.unreachable(`record ${n} of producer ${id} is wrong`);
    if (++total === 4 * COUNT) reader.close();
  });
  await Promise.all([subscription, ...producers]);
  expect({ next, losses }).toEqual({ next: [COUNT, COUNT, COUNT, COUNT], losses: [] });
  expect(readAll((await openReader(ManyToOne, { name })).reader)).toEqual([]);
});

describe("unblock()", () => {
  // The ring holds sixteen frames of 16 bytes.
  const CASES = [
    ["otherwise empty", 0],
    ["part full", 5],
    ["exactly full", 15],
  ];

  async function expectCleared({ reader, writer }, behind) {
    for (const n of range(0, behind)) writer.publish(Uint8Array.of(n), { type: 1 });
    expect(writer.stats().lag).toBe(16 * (behind + 1));
    expect(firstBytes(reader)).toEqual([]);
    expect(reader.unblock()).toBe(true);
    expect(firstBytes(reader)).toEqual(range(0, behind));
    expect(reader.unblock()).toBe(false);
    for (const n of range(0, 16)) writer.publish(Uint8Array.of(n), { type: 1 });
    expect(firstBytes(reader)).toEqual(range(0, 16));
  }

  test.for(CASES)("clears the claim of a producer killed in its fill, with the ring %s", async ([, behind]) => {
    const { name } = scratchRing();
    const ends = await connect(ManyToOne, { where: { name }, writer: { bufferSize: 256, blockTimeout: 0 } });
    const { exited } = startScript(`
      import { ManyToOne } from "${$url}";
      const writer = await ManyToOne.openWriter({ name: "${name}" });
      writer.write(8, (bytes) => {
        bytes.writeUInt32LE(99, 0);
        process.kill(process.pid, "SIGKILL");
      });`);
    expect(await exited).toMatchObject({ signal: "SIGKILL" });
    await expectCleared(ends, behind);
  });

  describe.for([0, 240])("at index %i", (start) => {
    test.for(CASES)(
      "clears a claim whose producer died before writing a header, with the ring %s",
      async ([, behind]) => {
        const ring = agronaQueue(256);
        ring.consumed = start;
        ring.claimed = start + 16;
        await expectCleared(await connect(ManyToOne, { ...ring, writer: { blockTimeout: 0 } }), behind);
      },
    );
  });

  test("clears a claim of a pad and a record, neither of which was begun", async () => {
    const ring = agronaQueue(256);
    ring.consumed = 248;
    ring.claimed = 256 + 16;
    const { reader, writer } = await connect(ManyToOne, ring);
    writer.publish(Uint8Array.of(7), { type: 1 });
    const seen = [];
    while (reader.unblock()) seen.push(...firstBytes(reader));
    expect([seen, ring.consumed]).toEqual([[7], 256 + 32]);
  });

  test("does nothing to a ring that is empty or has a record to read", async () => {
    const { reader, writer } = await connect(ManyToOne, agronaQueue(256));
    expect(reader.unblock()).toBe(false);
    writer.publish(Uint8Array.of(1), { type: 1 });
    expect(reader.unblock()).toBe(false);
    expect(firstBytes(reader)).toEqual([1]);
  });
});

test("a producer that joins leaves another's open claim alone", async () => {
  const ring = agronaQueue(256);
  ring.claimed = 16;
  ring.data.writeInt32LE(-9);
  const { reader, writer } = await connect(ManyToOne, ring);
  writer.publish(Uint8Array.of(2), { type: 1 });
  expect(firstBytes(reader)).toEqual([]);
  ring.data.set([9, 0, 0, 0, 1, 0, 0, 0, 1]);
  expect(firstBytes(reader)).toEqual([1, 2]);
});
