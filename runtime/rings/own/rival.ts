// A buffer and a System V segment have no locks, so there an end goes by the heartbeat of whoever has its role.
import { sleep } from "../../host/host.js";
import { HEARTBEAT_MS } from "../../memory/shared-memory.js";
import { LayoutError } from "../../records/layout-error.js";
import type { Reading } from "../open/format.js";
import type { Location } from "../open/location.js";
import { PRODUCER_HEARTBEAT_FIELD, PRODUCER_STATUS_FIELD } from "./constants.js";
import { type OwnHeader, peerFieldsOf } from "./header.js";
import { visit } from "./retired.js";

/** One that was killed leaves its status set, so only a heartbeat that changes shows a rival. */
export async function refuseRival(location: Location, { role, consumer = "" }: Reading): Promise<void> {
  if ((location.buffer ?? location.sysv) === undefined || (role !== "writer" && role !== "consumer")) return;
  const beatOf = (header: OwnHeader): number | undefined => {
    if (role === "consumer" && !header.names.includes(consumer)) return undefined;
    const { status, heartbeat } =
      role === "writer"
        ? { status: PRODUCER_STATUS_FIELD, heartbeat: PRODUCER_HEARTBEAT_FIELD }
        : peerFieldsOf(header.names.indexOf(consumer));
    return header.isSet(status!) ? header.get(heartbeat!) : undefined;
  };
  const first = visit(location, false, beatOf);
  if (first === undefined) return;
  await sleep(2.5 * HEARTBEAT_MS);
  if ((visit(location, false, beatOf) ?? first) === first) return;
  throw new LayoutError(
    "RING_BUSY",
    `${location.subject} already has ${consumer ? `the consumer ${consumer}` : `a ${role}`}`,
  );
}
