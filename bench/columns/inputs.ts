// Made-up records, whose values vary as a feed's do.
import { Depth, Side, Trade } from "../../generated/bench/columns.js";
import { Message } from "../../generated/examples/itch.js";
import { Capture } from "../../generated/examples/pcap.js";

const SYMBOLS = Array.from({ length: 500 }, (_, index) => (index ** 3 + 40).toString(36).toUpperCase());

let seed = 1;
let now = 1_800_000_000_000_000_000n;

const below = (limit: number): number => Math.floor(((seed = (seed * 48_271) % 2_147_483_647) / 2 ** 31) * limit);
const nextTime = (): bigint => (now += BigInt(below(100_000)));
const someSymbol = (): string => SYMBOLS[below(SYMBOLS.length)]!;
const somePrice = (): number => 1_000_000 + below(50_000);

export function trades(count: number): Uint8Array {
  const bytes = new Uint8Array(count * Trade.size);
  for (const trade of Trade.editEach(bytes)) {
    Object.assign(trade, {
      time: nextTime(),
      symbol: someSymbol(),
      price: somePrice(),
      qty: below(1000),
      side: below(2) ? Side.buy : Side.sell,
    });
  }
  return bytes;
}

export function depths(count: number): Uint8Array {
  const prices = (): number[] => Array.from({ length: 30 }, somePrice);
  return Buffer.concat(
    Array.from({ length: count }, () => Depth.encode({ time: nextTime(), symbol: someSymbol(), prices: prices() })),
  );
}

function someMessage(): Message {
  const order = {
    stockLocate: below(500),
    trackingNumber: 0,
    timestamp: Number(nextTime() % 2n ** 46n),
    orderReference: BigInt(below(1e9)),
  };
  const shares = below(1000);
  const input = [
    { $type: "AddOrder", ...order, side: "B", shares, stock: someSymbol(), price: somePrice() },
    { $type: "OrderDelete", ...order },
    { $type: "OrderExecuted", ...order, executedShares: shares, matchNumber: 1n },
  ] as const;
  return Message.decode(Message.encode(input[below(input.length)]!));
}

export const messages = (count: number): Uint8Array =>
  Buffer.concat(Array.from({ length: count }, () => Message.encode(someMessage())));

export const MESSAGES_IN_PACKET = 8;

/** A pcap file's packets, without its head. */
export function packets(count: number): Uint8Array {
  const packet = () => {
    const frames = Array.from({ length: MESSAGES_IN_PACKET }, () => ({ message: someMessage() }));
    const udp = {
      $type: "Udp",
      sourcePort: 1,
      payload: { $type: "MoldUdp64", session: "", sequence: 0, frames },
    } as const;
    const [address, options] = [[192, 0, 2, 1], new Uint8Array()];
    const payload = {
      $type: "Ipv4",
      version: 4,
      source: address,
      destination: address,
      options,
      payload: udp,
    } as const;
    const frame = { destination: new Uint8Array(6), source: new Uint8Array(6), payload };
    return { seconds: 0, microseconds: 0, originalLength: 0, frame };
  };
  return Capture.encode({ packets: Array.from({ length: count }, packet) }).subarray(Capture.size);
}
