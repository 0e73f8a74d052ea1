// The words in a ring's header that are not cursors.
import { fence } from "../memory/ordering.js";
import type { SharedMemory } from "../memory/shared-memory.js";
import { readInteger, writeInteger } from "./integers.js";
import type { HeaderField, PeerFields } from "./layout.js";
import type { Ring } from "./ring.js";

/** A status, or `shutdown`. */
export class Flag {
  private readonly data: DataView;
  private readonly at: number;
  private readonly field: HeaderField;

  constructor(ring: Ring, field: HeaderField) {
    const { region, at } = ring.locate(field);
    this.data = region.data;
    this.at = at;
    this.field = field;
  }

  isSet(): boolean {
    let bits = 0;
    for (let n = 0; n < this.field.size; n++) bits |= this.data.getUint8(this.at + n);
    fence();
    return bits !== 0;
  }

  set(isSet: boolean): void {
    fence();
    writeInteger(this.data, this.at, this.field, BigInt(isSet));
  }
}

export interface PeerState {
  /** Its status, if the layout has one. */
  readonly ready?: boolean;
  /** Unix time in milliseconds, if the layout has one. It is 0 before the first. */
  readonly heartbeat?: number;
  /** Set if its status is, and its lock is not held. */
  readonly hasDied?: true;
}

export function readPeer(ring: Ring, { status, heartbeat }: PeerFields): PeerState {
  const ready = status && { ready: new Flag(ring, status).isSet() };
  if (!heartbeat) return { ...ready };
  const { region, at } = ring.locate(heartbeat);
  // A DataView may read it byte by byte.
  const word = BigUint64Array.of(Atomics.load(region.wideWord(at), 0));
  return { ...ready, heartbeat: Number(readInteger(new DataView(word.buffer), 0, heartbeat)) };
}

/** Several peers as one, which is ready if all are, and has the oldest of their heartbeats. */
export function together(peers: readonly PeerState[]): PeerState {
  if (peers.length === 0) return { ready: false, heartbeat: 0 };
  return { ready: peers.every(({ ready }) => ready), heartbeat: Math.min(...peers.map(({ heartbeat }) => heartbeat!)) };
}

/** The heartbeat goes on by itself until the ring is closed. */
export function announce(ring: Ring, { status, heartbeat }: PeerFields): void {
  if (heartbeat) {
    const { region, at } = ring.locate(heartbeat);
    writeInteger(region.data, at, heartbeat, BigInt(Date.now()));
    region.keepTime(at, heartbeat.bigEndian ?? false);
  }
  if (status) new Flag(ring, status).set(true);
}

/** Wakes the readers that sleep on a ring. Where it has no word for that, they poll. */
export class Doorbell {
  private readonly region: SharedMemory;
  private readonly words: Int32Array;
  private readonly index: number;

  constructor({ data, layout: { doorbellAt } }: Ring) {
    this.region = data;
    this.words = doorbellAt === undefined ? new Int32Array(1) : data.words;
    this.index = (doorbellAt ?? 0) >> 2;
  }

  /** The load needs no order. A reader covers for one that comes too early by keeping its first sleep short. */
  ring(): void {
    if (this.words[this.index] !== 0) this.wake();
  }

  private wake(): void {
    if (Atomics.exchange(this.words, this.index, 0) !== 0) this.region.wake(4 * this.index);
  }
}
