import { expect, test } from "vitest";
import { generate } from "../support/generate.js";
import { hex } from "./support/ends.js";
import { receiveFromPeer, sendToPeer } from "./support/exchange.js";

const { Messages } = await generate(`
ring_layouts:
  PlainRing:
    data_at: 8
    cursors:
      published: { at: 0, repr: atomic_u32, unit: bytes, wraps: true }
      consumed: { at: 4, repr: atomic_u32, unit: bytes, wraps: true }
    framing: { kind: byte_records, len_prefix: u16, wrap: split }
topics:
  Messages: { payload: bytes, shm_ring: { layout: PlainRing, on_overflow: block, buffer_size: 1001 } }
`);

const messageAt = (n) => Uint8Array.from({ length: n % 61 }, (_, index) => n + 7 * index);

test("a [u16 length][payload] ring with wrapped indices carries messages from C", (context) =>
  receiveFromPeer(context, "plain-ring.c", Messages, (message, n) => expect(hex(message)).toBe(hex(messageAt(n)))));

test("a [u16 length][payload] ring with wrapped indices carries messages to C", (context) =>
  sendToPeer(context, "plain-ring.c", Messages, messageAt));
