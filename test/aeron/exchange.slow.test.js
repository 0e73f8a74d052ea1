import { describe, expect, test } from "vitest";
import { SCALE } from "../support/scale.js";
import { CHANNELS, startDriver } from "./driver.js";
import { Blobs, checker, opened, Quotes, receive, send, STREAM } from "./streams.js";

const MANY = 10_000_000 * Math.min(SCALE, 10);

describe.each(Object.keys(CHANNELS))("with Aeron's C client over %s", (kind) => {
  const setUp = async (context, more = "") => {
    const driver = await startDriver(context);
    const channel = (await CHANNELS[kind]()) + (more && (kind === "IPC" ? "?" : "|") + more);
    return { driver, channel, where: { dir: driver.dir, channel } };
  };

  test("Node reads ten million records", async (context) => {
    const { driver, channel, where } = await setUp(context, "mtu=16k");
    const reader = await opened(Quotes.openReader(where));
    const peer = driver.startPeer(["pub", channel, STREAM, MANY]);
    await receive(reader, MANY);
    await peer.succeeded();
    expect(reader.stats()).toMatchObject({ records: MANY, losses: 0, lag: 0 });
  });

  test("Node writes ten million records", async (context) => {
    const { driver, channel, where } = await setUp(context, "mtu=16k");
    const peer = await driver.peer("sub", channel, STREAM, MANY);
    const writer = await opened(Quotes.openWriter(where));
    await send(writer, 0, MANY);
    await writer.drained();
    expect(await peer.succeeded()).toContain(`${MANY} `);
  });

  // The longest of each is all that its term allows, and the last is more than a receiver's window.
  test.for([
    ["64k", 8192, 3000],
    ["4m", 524_288, 40],
  ])("messages of any length go both ways in terms of %s", async ([term, longest, count], context) => {
    const { driver, channel, where } = await setUp(context, `term-length=${term}`);
    const reader = await opened(Blobs.openReader(where));
    const publisher = driver.startPeer(["pub", channel, STREAM, count, longest]);
    await receive(reader, count, checker(longest));
    await publisher.succeeded();

    const subscriber = await driver.peer("sub", channel, STREAM + 1, count, longest);
    const writer = await opened(Blobs.openWriter({ ...where, stream: STREAM + 1 }));
    await send(writer, 0, count, longest);
    await subscriber.succeeded();
  });

  test("publishers in both languages share a stream, with logs of their own or one between them", async (context) => {
    const { driver, channel, where } = await setUp(context, "term-length=64k");
    const count = 100_000;
    const subscriber = await driver.peer("sub", channel, STREAM, 5 * count);
    const reader = await opened(Quotes.openReader(where));
    const writers = [await opened(Quotes.openWriter(where)), await opened(Quotes.openWriter(where))];
    const peers = ["shared", "shared", "claim"].map((mode, who) =>
      driver.startPeer([mode, channel, STREAM, count, 0, who]),
    );
    const check = checker();
    await Promise.all([
      receive(reader, 5 * count, check),
      ...writers.map((writer, n) => send(writer, 0, count, 0, 3 + n)),
    ]);
    expect([...check.next.subarray(0, 5)]).toEqual(Array(5).fill(count));
    for (const peer of [subscriber, ...peers]) await peer.succeeded();
  });

  test("positions pass 2^32 and 2^53, and term ids wrap", async (context) => {
    const initial = -(2 ** 30) + 3;
    // With terms of 8 MiB, the term that is 2^30 on starts at 2^53.
    for (const [n, [first, id]] of [
      [initial, initial + 511],
      [initial, 2],
      [2 ** 31 - 2, 2 ** 31 - 1],
    ].entries()) {
      const position = `term-length=8m|init-term-id=${first}|term-id=${id}|term-offset=${8 * 2 ** 20 - 6400}`;
      const { driver, channel, where } = await setUp(context, position);
      const subscriber = await driver.peer("sub", channel, STREAM, 1000, 0, n);
      const reader = await opened(Quotes.openReader(where));
      const writer = await opened(Quotes.openWriter(where));
      await Promise.all([send(writer, 0, 1000), receive(reader, 1000)]);
      await writer.drained();
      await subscriber.succeeded();
    }
  });
});
