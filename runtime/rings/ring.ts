import type { Cursor } from "../memory/cursor.js";
import { loadAcquire } from "../memory/ordering.js";
import type { SharedMemory } from "../memory/shared-memory.js";
import { type ErrorCode, LayoutError } from "../records/layout-error.js";
import type { Unit } from "../transport/seam.js";
import type { CursorRole, Place } from "./layout.js";
import { cursorOf } from "./open/cursors.js";
import { type Geometry, type OpenLayout, type RingShape, TRAILER, unitOf } from "./open/geometry.js";
import type { Storage } from "./open/storage.js";

export interface Address {
  readonly region: SharedMemory;
  readonly at: number;
}

/** A ring whose memory is mapped and whose header has been checked. */
export class Ring {
  readonly shape: RingShape;
  readonly layout: OpenLayout;
  readonly geometry: Geometry;
  readonly storage: Storage;
  readonly unit: Unit;
  /** The region that holds the data, or the entries of an indexed ring. */
  readonly data: SharedMemory;
  /** The cursor that nothing can be read beyond. */
  readonly frontierRole: "published" | "claimed";
  private readonly regions: readonly SharedMemory[];
  private readonly attention: Int32Array;
  /** The value of `attention` at which no region was truncated. */
  private calm = -1;
  private readonly closeListeners: (() => void)[] = [];

  constructor(shape: RingShape, storage: Storage, geometry: Geometry) {
    this.shape = shape;
    this.layout = shape.layout;
    this.geometry = geometry;
    this.storage = storage;
    this.unit = unitOf(shape.layout);
    this.data = storage.regions.get(shape.layout.dataAt.base)!;
    this.frontierRole = shape.layout.cursors.published ? "published" : "claimed";
    this.regions = [...storage.regions.values()];
    this.attention = this.data.attention;
  }

  locate({ base, at }: Place): Address {
    if (base === TRAILER) return { region: this.data, at: this.geometry.trailerAt + at };
    return { region: this.storage.regions.get(base)!, at };
  }

  /** A new one each time, since a cursor remembers what it last saw. */
  cursor(role: CursorRole): Cursor | undefined {
    return cursorOf(this, role);
  }

  /** One load, unless some mapping may have been. */
  wasTruncated(): boolean {
    return this.attention[0] !== this.calm && this.askRegions();
  }

  /** `predicate` completes a sentence about the ring. */
  error(code: ErrorCode, predicate: string): LayoutError {
    return new LayoutError(code, `${this.storage.location.subject} ${predicate}`);
  }

  onClose(listener: () => void): void {
    this.closeListeners.push(listener);
  }

  close(): void {
    for (const listener of this.closeListeners) listener();
    this.storage.close();
  }

  private askRegions(): boolean {
    const seen = loadAcquire(this.attention, 0);
    if (this.regions.some((region) => region.wasTruncated())) return true;
    this.calm = seen;
    return false;
  }
}
