import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { generateFixture } from "../support/generate.js";
import { hex, openWriter } from "./support/ends.js";
import { agronaFrames } from "./support/images.js";
import { expectedRecords, expectVector, stageVector, vectorFile } from "./support/vectors.js";

const { Ticks, Tick, Quotes, Quote } = await generateFixture("ticks.yaml");
const { HaleUpdates, Update } = await generateFixture("slots.yaml");
const { Orders, Message } = await generateFixture("order-bus.yaml");
const { OneToOne, ManyToOne, Broadcast } = await generateFixture("agrona.yaml");

const QUEUES = [
  ["agrona-one-to-one", OneToOne],
  ["agrona-many-to-one", ManyToOne],
];

describe("reading what other programs wrote", () => {
  test.for([
    ["hale-ticks", Ticks, Tick],
    ["hale-quotes", Quotes, Quote],
    ["hale-slots", HaleUpdates, Update],
    ["jvm-bus", Orders, Message],
    ["agrona-broadcast", Broadcast],
  ])("%s reads exactly", ([vector, topic, type]) => expectVector(vector, topic, type));

  test.for(QUEUES)("%s reads exactly, and is left as Agrona's consumer leaves it", async ([vector, topic]) => {
    const path = await expectVector(vector, topic);
    expect(hex(readFileSync(path))).toBe(hex(vectorFile(vector, "consumed.bin")));
  });
});

describe("writing what other programs wrote", () => {
  const CAPACITY = 1024;
  const START = 720;
  const framesOf = (image, end) => agronaFrames(image.subarray(0, CAPACITY), START, end);
  const messagesOf = (vector) => expectedRecords(vector).map((text) => Buffer.from(text, "hex"));

  function expectSameRing(ours, vector, claimedAt) {
    const theirs = vectorFile(vector, "after.bin");
    const end = theirs.readUInt32LE(CAPACITY + claimedAt);
    expect(framesOf(ours, end)).toEqual(framesOf(theirs, end));
    expect(hex(ours.subarray(CAPACITY))).toBe(hex(theirs.subarray(CAPACITY)));
  }

  test.for(QUEUES)(
    "%s gets the same frames and cursors, with an aborted and an open claim",
    async ([vector, topic]) => {
      const { path } = stageVector(vector);
      const writer = await openWriter(topic, { path });
      const abort = () => {
        throw new Error("aborted");
      };
      for (const [index, message] of messagesOf(vector).entries()) {
        if (index === 3) expect(() => writer.write(19, abort)).toThrow("aborted");
        writer.publish(message, { type: 5 + (index % 3) });
      }
      let inMidClaim;
      writer.write(12, () => {
        inMidClaim = readFileSync(path);
        return 12;
      });
      expectSameRing(inMidClaim, vector, 128);
    },
  );

  test("agrona-broadcast gets the same frames and cursors", async () => {
    const { path } = stageVector("agrona-broadcast");
    const writer = await openWriter(Broadcast, { path });
    for (const message of messagesOf("agrona-broadcast")) writer.publish(message, { type: 5 });
    expectSameRing(readFileSync(path), "agrona-broadcast", 0);
  });

  test.for([
    ["hale-ticks", Ticks, Tick],
    ["hale-slots", HaleUpdates, Update],
  ])("%s gets the same bytes", async ([vector, topic, type]) => {
    const { path } = stageVector(vector);
    const writer = await openWriter(topic, { path });
    for (const record of expectedRecords(vector)) writer.publish(type.fromJSON(record));
    expect(hex(readFileSync(path))).toBe(hex(vectorFile(vector, "after.bin")));
  });

  test("jvm-bus gets the same entries, checksums and payloads", async () => {
    const { path } = stageVector("jvm-bus");
    const writer = await openWriter(Orders, { path });
    const index = vectorFile("jvm-bus", "after/index.shm");
    const first = Number(index.readBigUInt64BE(64));
    for (const [n, record] of expectedRecords("jvm-bus").entries()) {
      const timestamp = index.readBigInt64BE(128 + ((first + n) % 16) * 32 + 16);
      writer.publish(Message.fromJSON(record), { timestamp });
    }
    for (const file of ["index.shm", "data.shm"]) {
      expect(hex(readFileSync(join(path, file))), file).toBe(hex(vectorFile("jvm-bus", `after/${file}`)));
    }
  });
});
