import { resolve } from "node:path";
import { checkOptions, OptionError } from "../../generator/common/failure.js";
import type { SchemaSource } from "../../generator/load-schema.js";
import { LayoutError, type Where } from "../../runtime/topics/index.js";

/** Where a topic or a region is, in place of its schema's location. These are the open options of the same names. */
export interface Place extends Where {
  readonly servers?: string | readonly string[] | undefined;
  readonly connection?: object | undefined;
  readonly dir?: string | undefined;
  readonly channel?: string | undefined;
  readonly stream?: number | undefined;
}

/** A topic or a region. A ring or a table in layoutgen's own format carries its schema, so its place is enough. */
export interface Address extends Place {
  readonly schema?: SchemaSource | undefined;
  /** A topic of that schema, or a region. */
  readonly topic?: string | undefined;
}

export const PLACE_KEYS = {
  shm_ring: ["name", "path", "sysv", "fd", "buffer", "offset", "length"],
  unix: ["path"],
  nats: ["servers", "connection"],
  aeron: ["dir", "channel", "stream"],
} as const satisfies Record<string, readonly (keyof Place)[]>;

/** Checks an address, and gives those of its keys that say where. */
export function placeIn(address: Address): Place {
  const keys = [...new Set(Object.values(PLACE_KEYS).flat())];
  if (typeof address !== "object" || address === null) {
    throw new LayoutError(
      "INVALID_ARGUMENT",
      `expected an address, such as { name: "/ticks" }, found ${typeof address}`,
    );
  }
  checkOptions("the address", address, [...keys, "schema", "topic"]);
  const { schema, topic, servers } = address;
  if (schema === undefined && topic !== undefined) throw new OptionError(() => `give the schema that has ${topic}`);
  if (schema !== undefined && topic === undefined) {
    const file = typeof schema === "string" ? schema : schema.path;
    throw new OptionError(
      (option) =>
        `give a topic with the schema; or, if "${file}" is a ring, give it as ${option("name")} or ${option("path")}`,
    );
  }
  // Before any message can repeat them.
  if (String(servers).includes("@")) {
    throw new OptionError(
      (option) => `${option("servers")} holds credentials; give them in NATS_USER and NATS_PASSWORD`,
    );
  }
  return Object.fromEntries(keys.flatMap((key) => (address[key] === undefined ? [] : [[key, address[key]]])));
}

/** How messages name a place in shared memory. */
export function spellPlace({ name, path, sysv, fd, buffer }: Place): string | undefined {
  if (sysv !== undefined) return `System V segment 0x${(sysv >>> 0).toString(16)}`;
  if (fd !== undefined) return `descriptor ${fd}`;
  return buffer ? "the buffer" : (name ?? path);
}

/** The file, folder or socket at a place, if it is one. */
export const fileAt = ({ name, path }: Place): string | undefined =>
  name === undefined ? path && resolve(path) : resolve("/dev/shm", `./${name}`);

/** Gives nothing if the ring, the socket or the server is not there. */
export async function unlessMissing<T>(open: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await open();
  } catch (error) {
    if (error instanceof LayoutError && error.code === "RING_NOT_FOUND") return undefined;
    throw error;
  }
}
