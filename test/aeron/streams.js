// The topics of these tests, and the messages that peer.c sends and expects.
import { expect, onTestFinished } from "vitest";
import { generate } from "../support/generate.js";

export { until, withCode } from "../transports/topics.js";

export const SCHEMA = `
records:
  Quote: { fields: { seq: u32, who: u32, price: f64, time: f64, qty: u32, venue: u32 } }
topics:
  Quotes: { payload: Quote, aeron: { channel: "aeron:ipc", stream: 1001 } }
  Blobs: { payload: bytes, aeron: { channel: "aeron:ipc", stream: 1001 } }
`;

export const STREAM = 1001;
export const { Quotes, Blobs, Quote, $url } = await generate(SCHEMA);

export const quoteAt = (seq, who = 0) => ({
  seq,
  who,
  price: seq * 0.25,
  time: seq + 0.5,
  qty: seq & 0xffff,
  venue: seq & 7,
});

export function blobAt(seq, longest, who = 0) {
  const bytes = Buffer.alloc(8 + ((Math.imul(seq, 2654435761) >>> 8) % (longest - 7)));
  bytes.writeUInt32LE(seq, 0);
  bytes.writeUInt32LE(who, 4);
  for (let n = 8; n < bytes.length; n++) bytes[n] = seq + (n % 251);
  return bytes;
}

export const range = (from, to) => Array.from({ length: to - from }, (_, n) => from + n);

/** It is closed when the test ends. */
export async function opened(opening) {
  const end = await opening;
  onTestFinished(() => end.close());
  return end;
}

/** A handler that fails unless each publisher's messages are whole and in order. With `longest` 0 they are quotes. */
export function checker(longest = 0) {
  const next = new Uint32Array(256);
  const checkQuote = (quote) => {
    const seq = next[quote.who];
    const isRight = quote.seq === seq && quote.price === seq * 0.25 && quote.time === seq + 0.5;
    if (!isRight || quote.qty !== (seq & 0xffff) || quote.venue !== (seq & 7)) {
      expect(Quote.toObject(quote)).toEqual(quoteAt(seq, quote.who));
    }
    next[quote.who]++;
  };
  const checkBlob = (view) => {
    const bytes = Buffer.from(view.toBytes());
    const expected = blobAt(next[bytes[4]]++, longest, bytes[4]);
    if (!bytes.equals(expected)) expect(bytes).toEqual(expected);
  };
  return Object.assign(longest ? checkBlob : checkQuote, { next });
}

/** Reads so many more. */
export async function receive(reader, count, check = checker()) {
  const done = new AbortController();
  let left = count;
  const handle = (record) => {
    check(record);
    if (--left === 0) done.abort();
  };
  await reader.subscribe(handle, { signal: done.signal });
  expect(left).toBe(0);
}

export async function send(writer, from, to, longest = 0, who = 0) {
  for (let seq = from; seq < to; seq++) {
    const value = longest ? blobAt(seq, longest, who) : quoteAt(seq, who);
    if (!writer.tryPublish(value)) await writer.send(value);
  }
}
