// A format says how the ends of a ring come and go. Nothing but formats.ts asks which one a ring has.
import type { Role } from "../protocols/subscriber.js";
import type { Ring } from "../ring.js";
import type { Location } from "./location.js";
import type { RingShape, Sizes } from "./shape.js";
import type { Storage } from "./storage.js";

export interface Reading extends Sizes {
  readonly role: Role;
  readonly consumer?: string | undefined;
  /** It gets the oldest replaced ring from this one on that is unfinished. Without it, a consumer passes over all. */
  readonly generation?: number | undefined;
}

export interface Writing extends Sizes {
  readonly mode?: number | undefined;
  readonly replace?: boolean | undefined;
}

export interface RingFormat {
  /** Throws for a call or an option that only some formats have, unless this is one of them. */
  require(topic: string, feature: string): void;
  /** With all of a new ring's header. If it `isFitted`, it goes in memory that exists, which gives its size. */
  shapeToCreate(shape: RingShape, isFitted: boolean): RingShape;
  /** The byte that a writer locks, unless there may be many. */
  writerLockOf(shape: RingShape): number | undefined;
  /** Comes before an end is opened, for memory in which no lock can keep a second one out. */
  refuseRival?(location: Location, reading: Reading): Promise<void>;
  /** `open` maps the ring at a place, which the caller closes unless it is the result's. */
  joinAsReader(shape: RingShape, location: Location, open: (place: Location) => Storage, reading: Reading): Ring;
  /** `isBusy` if another has the writer's lock. Gives nothing if the name now leads to another ring than this one. */
  joinAsWriter(shape: RingShape, storage: Storage, isBusy: boolean, writing: Writing): Promise<Ring | undefined>;
  /** Deletes whatever it keeps beside a ring. */
  removeLeftovers?(location: Location): void;
}

export const OBSERVE = "pass observe: true, though an observer can lose records";
