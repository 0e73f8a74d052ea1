// Opens, creates and removes shared memory, through the provider for its kind of location.
import { BufferMemory } from "../memory/buffer-memory.js";
import type { MapOptions } from "../memory/shared-memory.js";
import { LayoutError } from "../records/layout-error.js";
import { isWhole, lengthWithin, type Location } from "./location.js";
import type { Attachment, Creation, Permissions, Provider } from "./provider.js";
import { descriptors, files, systemV } from "./system.js";

const buffers: Provider = {
  attach(location) {
    const { buffer, offset = 0 } = location;
    const memory = new BufferMemory(buffer!, offset, lengthWithin(location, buffer!.byteLength));
    return { memory, fate: () => "same", close: () => memory.close() };
  },
};

function providerOf({ buffer, fd, sysv }: Location): Provider {
  if (buffer) return buffers;
  if (fd !== undefined) return descriptors;
  return sysv === undefined ? files : systemV;
}

function namesOf(location: Location, verb: string): NonNullable<Provider["names"]> {
  const { names } = providerOf(location);
  if (names && isWhole(location)) return names;
  const rule = `only a ${location.noun} that has a name or path to itself can be ${verb}, or a whole System V segment`;
  throw new LayoutError("INVALID_ARGUMENT", `${location.owner}: ${rule}`);
}

/** `file` is a name in the location's directory, for memory that is spread over several. */
export function attach(location: Location, options: MapOptions, file?: string): Attachment {
  return providerOf(location).attach(location, options, file);
}

export function exists(location: Location, file?: string): boolean {
  return namesOf(location, "created").exists(location, file);
}

/** It appears whole or not at all. The slow steps leave the event loop free. */
export function create(location: Location, creation: Creation): Promise<void> {
  return namesOf(location, "created").create(location, creation);
}

export function remove(location: Location, files?: readonly string[]): void {
  namesOf(location, "removed").remove(location, files);
}

/** Gives a file a second name. */
export function link(location: Location, path: string): void {
  namesOf(location, "replaced").link!(location, path);
}

export function permissionsOf(location: Location): Permissions {
  return namesOf(location, "replaced").permissionsOf!(location);
}

/** The paths that are a file's own with this suffix and a number. */
export function numberedAfter(location: Location, suffix: string): string[] {
  return namesOf(location, "removed").numberedAfter!(location, suffix);
}
