// One end's part in the `wake` of another program's ring. A ring without one has none of this on its path.
import type { Bell } from "../memory/bells/bell.js";
import { bellOf, sleepersFields, type WakeOptions, type WakeSpec } from "../memory/bells/wake.js";
import { Position } from "../memory/position.js";
import type { Sleeper, Watch } from "../memory/shared-memory.js";
import type { RingLayout } from "./layout.js";
import type { Role, Subscriber, WatchedWord } from "./protocols/subscriber.js";
import type { Ring } from "./ring.js";

/** A listener shares the ring with others, so it takes nothing from a semaphore. */
const listenerSleeps = ({ wake }: RingLayout): boolean => wake?.records?.semaphore === undefined;

export const listenerStores = (layout: RingLayout): boolean =>
  listenerSleeps(layout) && sleepersFields(layout.wake?.records).length > 0;

export class Bells {
  /** The one that this end rings, and the one that it sleeps on. */
  private readonly theirs: Bell | undefined;
  private readonly ours: Bell | undefined;
  private told = 0;
  private toldAt: number | undefined = undefined;

  private constructor(theirs: Bell | undefined, ours: Bell | undefined) {
    this.theirs = theirs;
    this.ours = ours;
  }

  /** An observer polls, since it would take a wake that was meant for one sleeper. They close with the ring. */
  static of(ring: Ring, role: Role, { eventfd }: WakeOptions): Bells | undefined {
    const { layout, storage, data: memory } = ring;
    const mayListen = listenerSleeps(layout) && (storage.writable || !listenerStores(layout));
    if (role === "observer" || (role === "listener" && !mayListen)) return undefined;
    const open = (spec: WakeSpec | undefined, rings: boolean, options?: WakeOptions): Bell | undefined => {
      const owner = storage.location.topic;
      const bell = bellOf(spec, { owner, rings, memory, locate: (field) => ring.locate(field), ...options });
      if (bell) ring.onClose(() => bell.close());
      return bell;
    };
    const records = open(layout.wake?.records, role === "writer", { eventfd });
    const room = open(layout.wake?.room, role !== "writer");
    if (!records && !room) return undefined;
    return role === "writer" ? new Bells(records, room) : new Bells(room, records);
  }

  /** A writer has made so many records visible in all. */
  wrote(records: number): void {
    const count = records - this.told;
    if (count === 0) return;
    this.told = records;
    this.theirs?.ring(count);
    this.ours?.used(count);
  }

  /** A writer has found no room at this place. A pad before it has had no signal, and only the reader can free it. */
  isStuckAt({ low }: Position): void {
    if (low !== this.toldAt) this.theirs?.ring(0);
    this.toldAt = low;
  }

  shutDown(): void {
    this.theirs?.ring(1);
  }

  /** The same watch, for a sleep on our bell. */
  sleepOn(watched: WatchedWord): [Sleeper, Watch] {
    return this.ours ? [this.ours.sleeperFor(watched[0]), watched[1]] : watched;
  }

  /** Has the subscriber that `subscribe` gives account for all that it passes, from its start on. */
  follow(ring: Ring, subscribe: () => Subscriber): Subscriber {
    const consumed = ring.layout.overflow === "backpressure" ? ring.cursor("consumed") : undefined;
    const before = consumed && new Position(ring.geometry.capacity, consumed.count());
    const subscriber = subscribe();
    const countsSlots = ring.unit === "slots";
    const passed = (distance: number, records: number): void => {
      if (distance > 0) this.theirs?.ring(countsSlots ? distance : 1);
      this.ours?.used(countsSlots ? distance : records);
    };
    if (before) passed(consumed.aheadOf(before), 0);

    const [scan, release] = [subscriber.scan.bind(subscriber), subscriber.release.bind(subscriber)];
    let [found, counted, released] = [0, 0, 0];
    subscriber.scan = (available, limit) => {
      counted = released = 0;
      return (found = scan(available, limit));
    };
    subscriber.release = (distance) => {
      const first = counted;
      release(distance);
      released += distance;
      while (!countsSlots && counted < found && subscriber.scanner.distanceTo(counted + 1) <= released) counted++;
      passed(distance, counted - first);
    };
    return subscriber;
  }
}
