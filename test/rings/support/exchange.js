import { expect } from "vitest";
import { startPeer } from "../../support/peers.js";
import { scratchRing } from "../../support/scratch.js";
import { openReader, openWriter } from "./ends.js";

const COUNT = 20_000;

/** Reads what a peer with the usage `produce|consume PATH COUNT` makes, from the ring that it creates. */
export async function receiveFromPeer(context, peer, topic, check) {
  const { path } = scratchRing();
  const producer = startPeer(context, peer, ["produce", path, COUNT]);
  await producer.printed("ready");
  const { reader, losses } = await openReader(topic, { path });
  let n = 0;
  await reader.subscribe((record) => {
    check(record, n);
    if (++n === COUNT) reader.close();
  });
  await producer.succeeded();
  expect(losses).toEqual([]);
}

/** Creates a ring for such a peer, which checks each record and fails on a wrong one. */
export async function sendToPeer(context, peer, topic, recordAt) {
  const { path } = scratchRing();
  const writer = await openWriter(topic, { path });
  const consumer = startPeer(context, peer, ["consume", path, COUNT]);
  const sendAll = async () => {
    for (let n = 0; n < COUNT; n++) await writer.send(recordAt(n));
  };
  await Promise.all([consumer.succeeded(), sendAll()]);
  expect(writer.stats()).toMatchObject({ records: COUNT, lag: 0 });
}
