import type { HeaderField, LifecycleSpec, PeerFields } from "../../../runtime/rings/layout.js";
import type { Mapping } from "../../source/nodes.js";
import { allOf, refuse } from "../../source/refusal.js";
import { quote } from "../../source/wording.js";
import { asHeaderField, type RingHeader } from "./ring-header.js";

function readSignal(body: Mapping, key: string, job: string, header: RingHeader): HeaderField | undefined {
  const name = body.scalar(key);
  if (!name) return undefined;
  const placed = header.assign(name, job);
  const field = asHeaderField(placed);
  const subject = `${quote(name.text)} cannot hold ${job}`;
  if (placed.field.expect !== undefined) refuse(name, `${subject}: it has expect`);
  if (key === "heartbeat" && (field.size !== 8 || field.at % 8 !== 0)) {
    refuse(name, `${subject}: that needs 64 bits at a multiple of 8, so that it is never seen half written`);
  }
  return field;
}

function readPeer(lifecycle: Mapping, side: string, header: RingHeader): PeerFields | undefined {
  const body = lifecycle.mapping(side);
  if (!body) return undefined;
  const [status, heartbeat] = allOf(
    () => readSignal(body, "status", `the ${side}'s status`, header),
    () => readSignal(body, "heartbeat", `the ${side}'s heartbeat`, header),
  );
  return (status ?? heartbeat) && { ...(status && { status }), ...(heartbeat && { heartbeat }) };
}

export function readLifecycle(layout: Mapping, header: RingHeader): LifecycleSpec | undefined {
  const body = layout.mapping("lifecycle");
  if (!body) return undefined;
  const [producer, consumer, shutdown] = allOf(
    () => readPeer(body, "producer", header),
    () => readPeer(body, "consumer", header),
    () => readSignal(body, "shutdown", "shutdown", header),
  );
  if (!producer && !consumer && !shutdown) return undefined;
  return { ...(producer && { producer }), ...(consumer && { consumer }), ...(shutdown && { shutdown }) };
}
