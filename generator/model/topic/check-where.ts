// A topic's `where`: promises that the rest of the topic has to keep.
import type { FramingSpec } from "../../../runtime/rings/layout.js";
import { asScalar, type Mapping, type Scalar } from "../../source/nodes.js";
import { attempt, complain, forbid } from "../../source/refusal.js";
import { quote } from "../../source/wording.js";
import { isFixed } from "../members.js";
import type { LayoutModel, PayloadModel, TransportModel } from "../model.js";
import { shapeOf } from "./payload-shape.js";

/** Each is absent if it was given up. */
export interface TopicParts {
  readonly kind: TransportModel["kind"] | undefined;
  readonly payload: PayloadModel | undefined;
  readonly layout: LayoutModel | undefined;
}

function* obstaclesToZeroCopy({ kind, payload, layout }: TopicParts, scope: string | undefined): Generator<string> {
  if (scope === "cross_machine") yield "cross_machine: another machine cannot see this one's memory";
  else if (kind && kind !== "shm_ring") yield `${kind}: it copies every record, and only shm_ring shares memory`;
  const variable = payload && shapeOf(payload).variable;
  if (variable) {
    const field = variable.tail.find(({ type, condition }) => condition || !isFixed(type));
    const cause = field ? `its field ${quote(field.name)} has a variable length` : "its size may vary";
    yield `${quote(variable.name)}: ${cause}, so the record is not flat`;
  }
  if (!layout) return;
  const { framing } = layout.ring;
  const name = quote(layout.name);
  if (layout.recheck) yield `${name}: recheck: post_copy makes readers copy each record`;
  const cause = causeOfSplits(framing);
  if (cause) yield `${name}: ${cause} splits a payload at the end of the ring, and joining it takes a copy`;
}

function causeOfSplits(framing: FramingSpec): string | undefined {
  if (framing.kind === "byte_records") return framing.wrap === "split" ? "wrap: split" : undefined;
  return { slots: undefined, split_slots: "unit: bytes", indexed: "indexed framing" }[framing.kind];
}

function checkScope(scope: Scalar, topic: Mapping, kind: TransportModel["kind"]): void {
  const channel = kind === "aeron" ? topic.requiredMapping(kind).requiredScalar("channel").text : undefined;
  const isLocal = kind === "shm_ring" || kind === "unix" || channel?.startsWith("aeron:ipc");
  if (scope.word === "cross_machine") {
    const needed = channel ? "a UDP channel" : "nats, aeron or adapter";
    if (isLocal) complain(scope, `cross_machine needs ${needed}, because ${channel ?? kind} reaches only this machine`);
  } else if (channel && (!isLocal || scope.word === "intra_process")) {
    forbid(
      scope,
      `${quote(channel)} cannot keep ${scope.word}: other ${isLocal ? "processes" : "machines"} can use it`,
    );
  } else if (kind === "nats") {
    forbid(scope, `nats cannot keep ${scope.word}: records go through a server, to any machine that can reach it`);
  } else if (scope.word === "intra_process" && kind === "unix") {
    forbid(scope, "unix cannot keep intra_process: other processes can connect to the socket; write intra_machine");
  } else if (scope.word === "intra_process" && kind === "shm_ring") {
    const key = ["name", "path", "sysv"].find((key) => topic.requiredMapping(kind).has(key));
    const fix = `write intra_machine, or remove ${key} and open the ring with a buffer`;
    if (key) forbid(scope, `a ring with ${key} cannot keep intra_process: other processes can open it; ${fix}`);
  }
}

/** Returns whether the topic promises `zero_copy`. */
export function checkWhere(topic: Mapping, parts: TopicParts): boolean {
  const promises = new Map<string, Scalar>();
  let scope: Scalar | undefined;
  for (const node of topic.items("where")) {
    const item = attempt(() => asScalar(node));
    if (!item) continue;
    if (promises.has(item.word)) complain(item, `${item.word} is already listed`);
    else if (item.word === "zero_copy" || !scope) promises.set(item.word, item);
    else complain(item, `a topic has one scope, and this one is already ${scope.word}`);
    if (item.word !== "zero_copy") scope ??= item;
  }
  const { kind } = parts;
  if (scope && kind) attempt(() => checkScope(scope, topic, kind));
  const zeroCopy = promises.get("zero_copy");
  if (!zeroCopy) return false;
  for (const obstacle of obstaclesToZeroCopy(parts, scope?.word)) {
    complain(zeroCopy, `zero_copy cannot hold with ${obstacle}`);
  }
  return true;
}
