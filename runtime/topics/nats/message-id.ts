// A stream stores a message only once if it has this header: the writer's random name, a dot, and the record's number.
import { randomBytes } from "node:crypto";
import type { Msg } from "@nats-io/transport-node";

export const ID_HEADER = "Nats-Msg-Id";
/** No less than a header block with the longest id, which counts towards the server's limits. */
export const HEADER_BYTES = 64;

export const newIdPrefix = (): string => `${randomBytes(12).toString("base64url")}.`;

/** Whether one writer sent the two, with nothing between them. */
export function areConsecutive(first: Msg | undefined, second: Msg): boolean {
  const [, prefix, number] = /^(.+\.)(\d+)$/.exec(first?.headers?.get(ID_HEADER) ?? "") ?? [];
  return prefix !== undefined && second.headers?.get(ID_HEADER) === `${prefix}${Number(number) + 1}`;
}
