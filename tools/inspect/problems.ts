// What needs somebody's attention. A layout that cannot show something has no problem with it.
import type { RegionState, RingSnapshot } from "../../runtime/topics/index.js";

type Peer = NonNullable<RingSnapshot["producer"]>;

const FATES = { silent: "has died or hangs", absent: "is absent", evicted: "is evicted" } as const;

const fateOf = ({ state }: Peer): string | undefined =>
  state === "alive" || state === "ready" ? undefined : FATES[state];

export function problemsOfRing({ isFull, lag, producer, consumer, consumers, shutdown }: RingSnapshot): string[] {
  // A ring that overwrites needs no reader, and a feed that has finished none who has read it all.
  const readers = consumers ?? (consumer && lag !== undefined ? [{ ...consumer, name: "", lag }] : []);
  const peers = [
    ...(producer && !shutdown ? [["the writer", producer] as const] : []),
    ...readers
      .filter((each) => !shutdown || each.lag > 0)
      .map((each) => [`the consumer ${each.name}`.trim(), each] as const),
  ];
  return [
    ...(isFull ? ["the ring is full"] : []),
    ...peers.flatMap(([who, peer]) => (fateOf(peer) ? `${who} ${fateOf(peer)}` : [])),
  ];
}

export function problemsOfRegion({ writer, updating }: RegionState): string[] {
  return [
    ...(writer === false ? ["the writer is absent"] : []),
    // A busy writer can be met twice in one record.
    ...(writer !== true && updating.length > 0 ? [`record ${updating[0]} is stuck in an update`] : []),
  ];
}
