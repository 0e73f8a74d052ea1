import { LayoutError } from "../../records/layout-error.js";
import type { ByteLocks } from "../../storage/provider.js";
import type { HeaderField } from "../layout.js";
import type { Location } from "../open/location.js";
import type { ConsumerRecord, Lineage, Straggler } from "../open/shape.js";
import * as format from "./constants.js";
import { ofConsumer, type OwnHeader } from "./header.js";
import { retiredPlaces, setEvicted, sweep, visit } from "./retired.js";

/** What one end knows of the other rings that have had its ring's name. */
export class OwnLineage implements Lineage {
  readonly generation: number;
  readonly created: bigint;
  readonly origin: bigint;
  readonly isRetired: boolean;
  readonly isEarly: boolean;
  private readonly location: Location;
  private readonly header: OwnHeader;
  private readonly consumer: string | undefined;
  /** The rings before this one that were not known to be finished at the last look. */
  private earlier: Location[] | undefined;

  /** `consumer` is the one that this end is or follows. */
  constructor(
    location: Location,
    header: OwnHeader,
    {
      consumer,
      isRetired = false,
      isEarly = false,
    }: { consumer?: string | undefined; isRetired?: boolean; isEarly?: boolean },
  ) {
    this.generation = header.generation;
    this.created = header.created;
    this.origin = header.origin;
    this.isRetired = isRetired;
    this.isEarly = isEarly;
    this.location = location;
    this.header = header;
    this.consumer = consumer;
  }

  isBeingReplaced(): boolean {
    return this.header.isBeingReplaced;
  }

  stragglers(): Straggler[] {
    const found = new Map<string, Straggler>();
    const note = (old: OwnHeader): boolean => {
      const behind = this.header.names.filter((name) => old.unreadBy(name) > 0);
      for (const name of behind) {
        const index = old.names.indexOf(name);
        const isOpen = old.isSet(ofConsumer(format.ENTRY_STATUS_FIELD, index));
        found.set(name, {
          ...(isOpen && { peer: { ready: true, heartbeat: old.get(ofConsumer(format.ENTRY_HEARTBEAT_FIELD, index)) } }),
          ...found.get(name),
          name,
          lag: (found.get(name)?.lag ?? 0) + old.unreadBy(name),
          isEvicted: this.header.isEvicted(this.header.names.indexOf(name)),
        });
      }
      return behind.length > 0;
    };
    this.earlier ??= retiredPlaces(this.location, 0, this.generation);
    this.earlier = this.earlier.filter((place) => visit(place, false, note));
    return [...found.values()];
  }

  unreadBefore(): number {
    return Math.max(0, ...this.stragglers().map(({ lag, isEvicted }) => (isEvicted ? 0 : lag)));
  }

  unreadAfter(): number {
    const { location, generation, consumer } = this;
    const end = this.isBeingReplaced()
      ? this.tolerating(() => visit(location, false, (header) => header.generation))
      : 0;
    if (end === undefined || end <= generation) return 0;
    const unread = (header: OwnHeader): number =>
      consumer === undefined ? Number(header.end) : header.unreadBy(consumer);
    const places = [...retiredPlaces(location, generation + 1, end), location];
    return places.reduce((sum, place) => sum + (this.tolerating(() => visit(place, false, unread)) ?? 0), 0);
  }

  comeBack(): void {
    if (this.isBeingReplaced()) setEvicted(this.location, this.generation + 1, this.consumer!, false);
  }

  records(): ConsumerRecord[] {
    return this.header.names.map((_, index) => {
      const count = (field: HeaderField): number => Number(this.header.load(ofConsumer(field, index)));
      return {
        losses: count(format.ENTRY_LOSSES_FIELD),
        lost: count(format.ENTRY_LOST_FIELD),
        evictions: count(format.ENTRY_EVICTIONS_FIELD),
      };
    });
  }

  countLoss(lost: number): void {
    if (this.isEarly) return;
    this.header.add(this.ownField(format.ENTRY_LOSSES_FIELD), 1n);
    this.header.add(this.ownField(format.ENTRY_LOST_FIELD), BigInt(lost));
  }

  carryLosses(from: OwnLineage): void {
    if (this.isEarly || from.isEarly) return;
    for (const field of [format.ENTRY_LOSSES_FIELD, format.ENTRY_LOST_FIELD]) {
      const more = from.header.load(from.ownField(field)) - this.header.load(this.ownField(field));
      if (more > 0n) this.header.add(this.ownField(field), more);
    }
  }

  mayHave(end: "writer" | number, locks: ByteLocks | undefined): boolean {
    const seats = Array.from({ length: this.header.seatCount }, (_, seat) => format.LOCK_SEAT + seat);
    const bytes = end === "writer" ? [format.LOCK_WRITER, ...seats] : [format.LOCK_CONSUMER + end];
    return locks === undefined || bytes.some((at) => locks.isLocked(at));
  }

  /** For a consumer that has given its lock up, which may have been all that kept this ring. */
  leave(): void {
    const { location } = this;
    if (this.isBeingReplaced()) this.tolerating(() => visit(location, false, (present) => sweep(location, present)));
  }

  private ownField(field: HeaderField): HeaderField {
    return ofConsumer(field, Math.max(0, this.header.names.indexOf(this.consumer ?? "")));
  }

  /** A reader that may not open the next ring is told when it gets there, and not by its stats or its close. */
  private tolerating<Result>(look: () => Result): Result | undefined {
    try {
      return look();
    } catch (error) {
      if (error instanceof LayoutError) return undefined;
      throw error;
    }
  }
}
