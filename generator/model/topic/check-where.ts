// A topic's `where`: promises that the rest of the topic has to keep.
import { asScalar, type Mapping, type Scalar } from "../../source/nodes.js";
import { attempt, complain } from "../../source/refusal.js";
import { quote } from "../../source/wording.js";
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
    const field = quote(variable.variableFields[0]!.name);
    yield `${quote(variable.name)}: its field ${field} has a variable length, so the record is not flat`;
  }
  if (!layout) return;
  const { framing } = layout.ring;
  const name = quote(layout.name);
  if (layout.recheck) yield `${name}: recheck: post_copy makes readers copy each record`;
  if (framing.kind === "indexed" || (framing.kind === "byte_records" && framing.wrap === "split")) {
    const cause = framing.kind === "indexed" ? "indexed framing" : "wrap: split";
    yield `${name}: ${cause} splits a payload at the end of the ring, and joining it takes a copy`;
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
  if (scope?.word === "cross_machine" && (kind === "shm_ring" || kind === "unix")) {
    complain(scope, `cross_machine needs nats or adapter, because ${kind} reaches only this machine`);
  }
  const zeroCopy = promises.get("zero_copy");
  if (!zeroCopy) return false;
  for (const obstacle of obstaclesToZeroCopy(parts, scope?.word)) {
    complain(zeroCopy, `zero_copy cannot hold with ${obstacle}`);
  }
  return true;
}
