import type { MapOptions, SharedMemory } from "../../memory/shared-memory.js";
import { LayoutError } from "../../records/layout-error.js";
import type { Attachment, ByteLocks, Fate } from "../../storage/provider.js";
import { attach } from "../../storage/storage.js";
import type { SegmentSpec } from "../layout.js";
import type { Base } from "./geometry.js";
import { isWholeFile, type Location } from "./location.js";

export { misaligned } from "../../storage/location.js";

export function checkSegmentsFit(location: Location, segments: readonly SegmentSpec[] | undefined): void {
  if (!segments || isWholeFile(location)) return;
  throw new LayoutError("INVALID_ARGUMENT", `${location.topic}: a ring with segments is opened by its path alone`);
}

/** The memory of a ring, one stretch for each of its segments, before anything is known of what it holds. */
export class Storage {
  readonly location: Location;
  readonly regions: Map<Base, SharedMemory> = new Map();
  readonly writable: boolean;
  private readonly attachments: Attachment[] = [];

  constructor(location: Location, writable: boolean) {
    this.location = location;
    this.writable = writable;
  }

  static open(location: Location, segments: readonly SegmentSpec[] | undefined, options: MapOptions): Storage {
    checkSegmentsFit(location, segments);
    const storage = new Storage(location, options.writable);
    try {
      for (const { name, file } of segments ?? [{ name: undefined, file: undefined }]) {
        const attachment = attach(location, options, file);
        storage.attachments.push(attachment);
        storage.regions.set(name, attachment.memory);
      }
      return storage;
    } catch (error) {
      storage.close();
      throw error;
    }
  }

  /** Those of the first segment. */
  get locks(): ByteLocks | undefined {
    return this.attachments[0]?.locks;
  }

  async prefaulted(): Promise<void> {
    for (const memory of this.regions.values()) await memory.prefaulted;
  }

  /** What has become of the ring's name. While the name is merely free, the ring may still be in use. */
  fate(): Fate {
    const fates = this.attachments.map((attachment) => attachment.fate());
    return fates.includes("replaced") ? "replaced" : fates.includes("removed") ? "removed" : "same";
  }

  wasReplaced(): boolean {
    return this.fate() === "replaced";
  }

  /** Before a lent descriptor is mapped again: its owner may have closed it, and its number may be another file's. */
  checkDescriptor(): void {
    const { fd, subject } = this.location;
    if (fd === undefined || this.fate() === "same") return;
    throw new LayoutError("CLOSED", `${subject} was closed, so the ring cannot be attached again`);
  }

  unlock(): void {
    this.locks?.unlockAll();
  }

  close(): void {
    for (const attachment of this.attachments) attachment.close();
  }
}
