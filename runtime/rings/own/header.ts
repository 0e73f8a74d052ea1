import { fence, loadAcquire } from "../../memory/ordering.js";
import type { SharedMemory } from "../../memory/shared-memory.js";
import { readInteger } from "../integers.js";
import type { HeaderField, PeerFields } from "../layout.js";
import type { Storage } from "../open/storage.js";
import * as format from "./constants.js";

const POSITION_MASK = (1n << BigInt(format.LIMIT_POSITION_BITS)) - 1n;

/** Where a field of a consumer's entry is in the header. */
export const ofConsumer = (field: HeaderField, index: number): HeaderField => ({
  ...field,
  at: format.ENTRIES_FIELD.at + index * format.ENTRY_SIZE + field.at,
});

export const peerFieldsOf = (index: number): PeerFields => ({
  status: ofConsumer(format.ENTRY_STATUS_FIELD, index),
  heartbeat: { ...ofConsumer(format.ENTRY_HEARTBEAT_FIELD, index), signed: true },
});

/** The header of a ring in layoutgen's own format, of either version. Every byte of it is input. */
export class OwnHeader {
  readonly memory: SharedMemory;
  readonly isBus: boolean;
  /** The one consumer of a ring that names none has an empty name. */
  readonly names: readonly string[];
  readonly seatCount: number;
  readonly generation: number;
  /** When the first of the rings that have replaced each other was made, in µs since 1970. It may be 0. */
  readonly created: bigint;
  /** How much those before this one held. */
  readonly origin: bigint;

  private constructor(memory: SharedMemory) {
    this.memory = memory;
    this.isBus = this.get(format.VERSION_FIELD) === format.LIMIT_VERSION;
    const count = this.isBus ? this.get(format.CONSUMER_COUNT_FIELD) : 1;
    const length = Math.max(1, Math.min(count, format.LIMIT_CONSUMERS));
    this.names = this.isBus ? Array.from({ length }, (_, index) => this.nameOf(index)) : [""];
    this.seatCount = this.isBus ? Math.min(this.get(format.SEAT_COUNT_FIELD), format.LIMIT_SEATS) : 0;
    this.generation = this.isBus ? this.get(format.GENERATION_FIELD) : 0;
    this.created = this.load(format.CREATED_FIELD);
    this.origin = this.load(format.ORIGIN_FIELD);
  }

  static of(memory: SharedMemory): OwnHeader | undefined {
    if (memory.length < format.SCHEMA_AT || readInteger(memory.data, 0, format.MAGIC_FIELD) !== format.MAGIC) {
      return undefined;
    }
    fence();
    return new OwnHeader(memory);
  }

  static in({ regions }: Storage): OwnHeader | undefined {
    return OwnHeader.of(regions.get(undefined)!);
  }

  /** The keys of the topic that made it. */
  get keys(): { consumers?: readonly string[]; producers?: "many" } {
    return { ...(this.names[0] && { consumers: this.names }), ...(this.seatCount > 0 && { producers: "many" }) };
  }

  /** The stored schema, unless the memory ends inside it or it is longer than `most`. */
  schema(most: number): string | undefined {
    const length = this.get(format.SCHEMA_LENGTH_FIELD);
    if (length > Math.min(most, this.memory.length - format.SCHEMA_AT)) return undefined;
    return new TextDecoder().decode(this.memory.bytes.slice(format.SCHEMA_AT, format.SCHEMA_AT + length));
  }

  get(field: HeaderField): number {
    return Number(readInteger(this.memory.data, field.at, field));
  }

  /** For a 32-bit word that others change. */
  isSet({ at }: HeaderField): boolean {
    return loadAcquire(this.memory.words, at >> 2) !== 0;
  }

  set({ at }: HeaderField, isSet: boolean): void {
    Atomics.store(this.memory.words, at >> 2, Number(isSet));
  }

  /** A reader asks at every look that finds nothing, and a late answer does no harm. */
  get isBeingReplaced(): boolean {
    return this.memory.words[format.REPLACED_FIELD.at >> 2] !== 0;
  }

  isEvicted(index: number): boolean {
    return this.isSet(ofConsumer(format.ENTRY_EVICTED_FIELD, index));
  }

  /** Of what has been written, or with many producers, claimed. */
  get end(): bigint {
    return this.seatCount > 0 ? this.load(format.CLAIMED_FIELD) & POSITION_MASK : this.load(format.PUBLISHED_FIELD);
  }

  /** How much this consumer has yet to consume. It is 0 for one that the ring does not list. */
  unreadBy(consumer: string): number {
    const index = this.names.indexOf(consumer);
    if (index < 0 || this.get(format.OVERFLOW_FIELD) !== format.OVERFLOW_BACKPRESSURE) return 0;
    // In this order, the consumer cannot have passed the end.
    const consumed = this.load(ofConsumer(format.ENTRY_CONSUMED_FIELD, index));
    return Number(this.end - consumed);
  }

  /** Passes over all that this consumer has yet to consume, in a ring that gets no more. */
  finishFor(consumer: string): void {
    if (this.unreadBy(consumer) === 0) return;
    const { at } = ofConsumer(format.ENTRY_CONSUMED_FIELD, this.names.indexOf(consumer));
    Atomics.store(this.memory.wideWord(at), 0, this.end);
  }

  /** This and the next are for a 64-bit word that others change. */
  load({ at }: HeaderField): bigint {
    return Atomics.load(this.memory.wideWord(at), 0);
  }

  add({ at }: HeaderField, amount: bigint): void {
    Atomics.add(this.memory.wideWord(at), 0, amount);
  }

  private nameOf(index: number): string {
    const { at, size } = ofConsumer(format.ENTRY_NAME_FIELD, index);
    const [name] = String.fromCharCode(...this.memory.bytes.subarray(at, at + size)).split("\0");
    return name!.replace(/[^ -~]/g, "?");
  }
}
