import { EventCode, Frame, Message, Side } from "../../generated/examples/itch.js";

/** The market opens, and one order is placed, partly filled and withdrawn. */
export function sampleFeed(): Uint8Array {
  const openingBell = 9.5 * 3600e9;
  const after = (milliseconds: number): { stockLocate: number; trackingNumber: number; timestamp: number } => ({
    stockLocate: milliseconds === 0 ? 0 : 1,
    trackingNumber: 0,
    timestamp: openingBell + milliseconds * 1e6,
  });
  const order = { orderReference: 7n };
  const messages = [
    Message.encode({ $type: "SystemEvent", ...after(0), eventCode: EventCode.startOfMarketHours }),
    Message.encode({
      $type: "AddOrder",
      ...after(2),
      ...order,
      side: Side.buy,
      shares: 300,
      stock: "ZVZZT",
      price: 101_500,
    }),
    Message.encode({ $type: "OrderExecuted", ...after(15), ...order, executedShares: 100, matchNumber: 1n }),
    Message.encode({ $type: "OrderCancel", ...after(40), ...order, cancelledShares: 50 }),
    Message.encode({ $type: "OrderDelete", ...after(90), ...order }),
  ];
  return Buffer.concat(messages.map((message) => Frame.encode({ message })));
}
