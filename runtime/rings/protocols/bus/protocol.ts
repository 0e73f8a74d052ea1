// Version 2 of layoutgen's own format, where it has named consumers or many producers. One producer commits by cursor,
// and waits for the slowest consumer. Many commit by closing their seats. docs/ring-format.md specifies both.
import { OwnHeader, peerFieldsOf } from "../../own/header.js";
import type { Ring } from "../../ring.js";
import { type PeerState, readPeer, together } from "../../signals.js";
import { CursorSink } from "../cursor/sink.js";
import type { Progress, Protocol } from "../protocol.js";
import { Claims } from "./claims.js";
import { entriesOf, ListedConsumers } from "./consumers.js";
import { SeatedSink } from "./sink.js";
import { BusSubscriber } from "./subscriber.js";

const hasSeats = ({ layout }: Ring): boolean => layout.bus!.seatCount > 0;

/** Ready if any producer is. They share a heartbeat. */
function producerOf(ring: Ring): PeerState {
  const shared = readPeer(ring, ring.layout.lifecycle!.producer!);
  return hasSeats(ring) ? { ...shared, ready: new Claims(ring).usedSeats.some(({ pid }) => pid !== 0) } : shared;
}

/** Those that are not evicted. */
const consumerOf = (ring: Ring): PeerState =>
  together(entriesOf(ring).flatMap(({ isEvicted }, index) => (isEvicted ? [] : readPeer(ring, peerFieldsOf(index)))));

function progressOf(ring: Ring): Progress {
  const entries = entriesOf(ring).map(({ name, consumed, isEvicted }, index) => {
    return { name, consumed: consumed.count(), evicted: isEvicted, ...readPeer(ring, peerFieldsOf(index)) };
  });
  // After the consumers' cursors, so that none of them has passed it.
  const { end } = OwnHeader.of(ring.data)!;
  const consumers = entries.map((entry) => ({ ...entry, lag: Number(end - entry.consumed) }));
  const lag = Math.max(0, ...consumers.map(({ lag, evicted }) => (evicted ? 0 : lag)));
  const claims = hasSeats(ring) ? new Claims(ring) : undefined;
  const producers = claims?.usedSeats.map(({ index, pid, from, to }) => {
    return { seat: index, pid, claimed: Math.max(0, -Number(from.count() - to.count())) };
  });
  const claimed = claims ? end : ring.cursor("claimed")!.count();
  return {
    lag,
    bestEffort: false,
    cursors: { published: claims?.frontier() ?? end, consumed: end - BigInt(lag), claimed },
    ...(consumers[0]!.name && { consumers }),
    ...(producers && { producers: producers.filter(({ pid, claimed }) => pid !== 0 || claimed > 0) }),
  };
}

export const busProtocol: Protocol = {
  hasManyProducers: ({ bus }) => bus!.seatCount > 0,
  subscribe: (ring, options) => new BusSubscriber(ring, options),
  publish: (ring, options) =>
    hasSeats(ring) ? new SeatedSink(ring, options) : new CursorSink(ring, options, new ListedConsumers(ring)),
  peerOf: (ring, side) => (side === "producer" ? producerOf(ring) : consumerOf(ring)),
  progressOf,
  retire(ring) {
    const claims = hasSeats(ring) ? new Claims(ring) : undefined;
    for (const seat of claims?.usedSeats ?? []) claims!.clear(seat);
  },
};
