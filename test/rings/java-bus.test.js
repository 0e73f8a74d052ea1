import { expect, test } from "vitest";
import { generateFixture } from "../support/generate.js";
import { startPeer } from "../support/peers.js";
import { scratchRing } from "../support/scratch.js";
import { openReader, openWriter } from "./support/ends.js";

const { Orders } = await generateFixture("order-bus.yaml");

const TOTALS = { orders: 1_000_000, quantity: 549_460_000, cents: 8_297_404_520_000 };
const totalsOf = async (peer) => JSON.parse((await peer.succeeded()).trim().split("\n").at(-1));

test("a million orders travel from Java to a reader that started first", async (context) => {
  const { path } = scratchRing();
  // Sizes that differ from the schema's, and at which payloads split and run out before entries do.
  const producer = startPeer(context, "OrderBus.java", ["produce", path, TOTALS.orders, 5000, 100_003]);
  const { reader, losses } = await openReader(Orders, { path, timeout: 60_000 });

  const totals = { orders: 0, quantity: 0, cents: 0 };
  await reader.subscribe((order) => {
    if (order.orderId !== BigInt(totals.orders) || order.symbol !== "AAPL")
      expect.unreachable(`order ${totals.orders}`);
    totals.orders++;
    totals.quantity += order.quantity;
    totals.cents += order.quantity * Math.round(order.price * 100);
  });
  expect({ totals, losses, finished: reader.finished }).toEqual({ totals: TOTALS, losses: [], finished: true });
  expect(await totalsOf(producer)).toMatchObject(TOTALS);
});

test("a million orders travel from Node to a Java consumer that started first", async (context) => {
  const { path } = scratchRing();
  const consumer = startPeer(context, "OrderBus.java", ["consume", path]);
  const writer = await openWriter(Orders, { path, slotCount: 5000, bufferSize: 100_003, blockTimeout: 60_000 });
  await writer.waitForPeer();

  for (let n = 0; n < TOTALS.orders; n++) {
    const [quantity, price] = [100 + (n % 900), 150.5 + (n % 100) / 100];
    writer.publish({ $type: "Order", orderId: BigInt(n), quantity, price, symbol: "AAPL" });
  }
  writer.shutdown();
  await writer.drained();
  expect(await totalsOf(consumer)).toMatchObject(TOTALS);
});
