import { diff, explain } from "layoutgen";
import { describe, expect, test } from "vitest";
import { itRefuses, parse } from "../schema/support.js";

const topic = (aeron, more = "") => `topics:\n  T: { payload: bytes, aeron: { ${aeron} }${more} }\n`;
const IPC = 'channel: "aeron:ipc", stream: 1';
const UDP = 'channel: "aeron:udp?endpoint=127.0.0.1:40123", stream: -1';

describe("a topic on Aeron", () =>
  itRefuses([
    [topic("channel: »ipc, stream: 1"), '"ipc" is not a channel, such as aeron:ipc or aeron:udp?endpoint=host:40123'],
    [
      topic('channel: "aeron:ipc", stream: »2147483648'),
      "a stream's id is a signed 32-bit integer, and 2147483648 is not",
    ],
    [
      topic(IPC, ", where: [»cross_machine]"),
      "cross_machine needs a UDP channel, because aeron:ipc reaches only this machine",
    ],
    [topic(IPC, ", where: [»intra_process]"), '"aeron:ipc" cannot keep intra_process: other processes can use it'],
    [
      topic(UDP, ", where: [»intra_machine]"),
      '"aeron:udp?endpoint=127.0.0.1:40123" cannot keep intra_machine: other machines can use it',
    ],
  ]));

test("its channel and stream are explained, and a change of either breaks", async () => {
  const [ipc, udp] = [parse(topic(IPC, ", where: [intra_machine]")), parse(topic(UDP, ", where: [cross_machine]"))];
  expect(JSON.stringify(await explain(ipc))).toContain('"transport":"aeron","channel":"aeron:ipc","stream":1');
  const { changes } = await diff(ipc, udp);
  expect(changes.map(({ breaking }) => breaking)).toEqual([true, true]);
});
