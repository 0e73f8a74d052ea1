import { loadAddon } from "./load-addon.js";

declare const handle: unique symbol;
export type MappingHandle = { readonly [handle]: "mapping" };
export type ListenerHandle = { readonly [handle]: "listener" };

/** As the kernel gives it: a failure is a negative errno. */
type Outcome = number;
type Stretch = [at: number, length: number, writable: boolean, hugePages: boolean];
type Watch = [
  mapping: MappingHandle,
  wordAt: number,
  seen: number,
  flagAt: number,
  flagValue: number,
  isRaised: boolean,
];

export interface FileFacts {
  /** Its device and inode. */
  readonly identity: string;
  readonly kind: "file" | "directory" | "other";
  readonly size: number;
}

/** Nothing here checks its arguments. A descriptor that it opens is closed by its `close`, or when the thread ends. */
export interface Addon {
  open(path: string, flags: number, mode: number): Outcome;
  openUnnamed(folder: string, mode: number): Outcome;
  examine(fdOrPath: number | string): FileFacts | Outcome;
  setMode(fd: number, mode: number): Outcome;
  /** It copies the bytes first, and gives how many it wrote. */
  write(fd: number, bytes: Uint8Array, at: number): Promise<Outcome>;
  isHungUp(fd: number): boolean;
  close(fd: number): void;
  lockByte(fd: number, at: number, shared: boolean): Outcome;
  unlockByte(fd: number, at: number): void;
  isByteLocked(fd: number, at: number): Outcome;
  allocate(fd: number, length: number): Promise<Outcome>;
  /** It follows a symbolic link at `from`, as Node's own does not. */
  link(from: string, to: string): Outcome;
  pinThread(cpu: number): Outcome;

  /** Gives a duplicate. */
  openEventfd(fd: number): Outcome;
  addEvents(fd: number, count: number): void;
  takeEvents(fd: number): number;

  findSegment(key: number): Outcome;
  createSegment(key: number, size: number, mode: number): Outcome;
  segmentSize(id: number): Outcome;
  removeSegment(id: number): Outcome;

  readonly pageSize: number;
  openPinned(path: string, writable: boolean): Outcome;
  describeMap(fd: number): { type: number; id: number; flags: number; maxEntries: number } | Outcome;

  mapFile(fd: number, ...stretch: Stretch): MappingHandle | Outcome;
  mapSegment(id: number, ...stretch: Stretch): MappingHandle | Outcome;
  prefault(mapping: MappingHandle, length: number): void;
  prefaultInBackground(mapping: MappingHandle): Promise<unknown>;
  askForHugePages(buffer: ArrayBuffer): void;
  bufferOf(mapping: MappingHandle): ArrayBuffer | undefined;
  /** Undefined unless the address is a multiple of `align`. */
  partOf(mapping: MappingHandle, at: number, length: number, align: number): ArrayBuffer | undefined;
  detach(part: ArrayBuffer): void;
  unmap(mapping: MappingHandle, buffer: ArrayBuffer | undefined): void;
  faulted(mapping: MappingHandle): boolean;
  attention(): ArrayBuffer | undefined;
  copyOut(mapping: MappingHandle, at: number, length: number, target: ArrayBuffer, targetAt: number): void;
  makeHeadWritable(mapping: MappingHandle, fd: number, length: number): Outcome;
  listenTo(mapping: MappingHandle, fd: number): Outcome;
  keepTime(mapping: MappingHandle, at: number, bigEndian: boolean, markAt: number, markValue: number): Outcome;
  keepAttentive(mapping: MappingHandle): Outcome;
  sleep(...watch: [...Watch, microseconds: number]): void;
  wake(mapping: MappingHandle, at: number): void;

  createListener(onOver: (id: number) => void): ListenerHandle;
  watch(...watch: [...Watch, listener: ListenerHandle, id: number]): Outcome;
  cancelWatch(listener: ListenerHandle, id: number): void;
}

let loaded: Addon | undefined;

/** Loaded on first use, so that everything but mapped memory works without it. */
export function addon(): Addon {
  return (loaded ??= loadAddon() as Addon);
}
