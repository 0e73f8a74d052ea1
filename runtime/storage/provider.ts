// What each kind of storage offers. None of them knows what the memory holds.
import type { MapOptions, SharedMemory } from "../memory/shared-memory.js";
import type { Location } from "./location.js";

/**
 * What has become of the name by which some memory was opened. Memory without a name is always `"same"`. A file that
 * is `"shortened"` within its last page reads as zeros there, and raises no fault.
 */
export type Fate = "same" | "shortened" | "removed" | "replaced";

/** Advisory locks on single bytes, counted from the location's offset. They end with their holder, however it ends. */
export interface ByteLocks {
  /** False if another holder is in the way. Shared holders keep out only an exclusive one. */
  tryLock(at: number, kind?: "exclusive" | "shared"): boolean;
  unlock(at: number): void;
  /** Whether anyone else holds it, in this process or another. It needs no write permission. */
  isLocked(at: number): boolean;
  unlockAll(): void;
}

/** Shared memory that has been opened and mapped. */
export interface Attachment {
  readonly memory: SharedMemory;
  /** Absent where the kernel has none: for a buffer, a System V segment, or a descriptor that is no file. */
  readonly locks?: ByteLocks | undefined;
  /** It makes a system call. A lent descriptor that is closed, or is now another file's, counts as removed. */
  fate(): Fate;
  close(): void;
}

/** Memory that is being created. A file has no name yet, so nobody sees it half made. */
export interface Draft {
  write(bytes: Uint8Array, at: number): Promise<void>;
}

/** One file of several that are created together, or the only one. */
export interface Part {
  /** Its name in the location's directory. Without one, the location is the file. */
  readonly file?: string | undefined;
  readonly size: number;
}

export interface FileOwner {
  readonly uid: number;
  readonly gid: number;
}

export interface Permissions {
  readonly mode: number;
  readonly owner: FileOwner;
}

export interface Creation {
  /** In the order in which they appear. Once the last is there, all are. */
  readonly parts: readonly Part[];
  readonly mode: number;
  /** For a file. Default: this process. */
  readonly owner?: FileOwner | undefined;
  /** Take the name from whatever has it. Otherwise that stays, and the draft is dropped. */
  readonly replace?: boolean | undefined;
  /** Gets a zeroed draft for each part. */
  fill(drafts: readonly Draft[]): Promise<void>;
}

export interface Provider {
  /** `file` is a name in the location's directory, here and below. */
  attach(location: Location, options: MapOptions, file?: string): Attachment;
  /** For what has a name of its own. */
  readonly names?: {
    exists(location: Location, file?: string): boolean;
    create(location: Location, creation: Creation): Promise<void>;
    /** Those who have it open keep its memory until they close it. */
    remove(location: Location, files?: readonly string[]): void;
    /** Only for a file, as are the next two. Gives it a second name. */
    link?(location: Location, path: string): void;
    permissionsOf?(location: Location): Permissions;
    /** The paths that are its own with this suffix and a number. */
    numberedAfter?(location: Location, suffix: string): string[];
  };
}
