import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { LayoutError } from "../records/layout-error.js";

declare const handle: unique symbol;
export type MappingHandle = { readonly [handle]: "mapping" };
export type ParkerHandle = { readonly [handle]: "parker" };

/** 0 on success. */
type Errno = number;
type Watch = [mapping: MappingHandle, wordAt: number, seen: number, flagAt: number, microseconds: number];

/** Nothing here checks its arguments. */
export interface Addon {
  lockByte(fd: number, at: number): Errno;
  allocate(fd: number, offset: number, length: number): Errno;
  linkDescriptor(fd: number, path: string): Errno;
  pinThread(cpu: number): Errno;

  map(
    fd: number,
    at: number,
    length: number,
    writable: boolean,
    prefault: boolean,
    huge: boolean,
  ): MappingHandle | Errno;
  bufferOf(mapping: MappingHandle): ArrayBuffer | undefined;
  unmap(mapping: MappingHandle, buffer: ArrayBuffer | undefined): void;
  faulted(mapping: MappingHandle): boolean;
  faultCount(): ArrayBuffer | undefined;
  copyOut(mapping: MappingHandle, at: number, length: number, target: ArrayBuffer, targetAt: number): void;
  keepTime(mapping: MappingHandle, at: number, bigEndian: boolean, periodMs: number): void;
  sleep(...watch: Watch): void;
  wake(mapping: MappingHandle, at: number): void;

  createParker(callback: () => void): ParkerHandle;
  park(...watch: [...Watch, parker: ParkerHandle]): void;
  cancelPark(parker: ParkerHandle): void;
  stopParker(parker: ParkerHandle): void;
}

let loaded: Addon | undefined;

/** Loaded on first use, so that everything but mapped rings works without it. */
export function addon(): Addon {
  return (loaded ??= load());
}

function load(): Addon {
  if (process.platform !== "linux") {
    throw new LayoutError(
      "UNSUPPORTED",
      `shared-memory rings need Linux, and this is ${process.platform}; ` +
        "records, rings in a SharedArrayBuffer and the other transports work here",
    );
  }
  try {
    const loadFrom = createRequire(import.meta.url)("node-gyp-build") as (folder: string) => Addon;
    return loadFrom(fileURLToPath(new URL("../../..", import.meta.url)));
  } catch (cause) {
    throw new LayoutError(
      "UNSUPPORTED",
      `layoutgen's native addon is not built for linux-${process.arch}; ` +
        "install a C++ compiler, make and Python, then run `npm rebuild layoutgen`",
      { cause },
    );
  }
}
