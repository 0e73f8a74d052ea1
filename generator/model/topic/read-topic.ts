import { asMapping, type Entry, type Mapping, type Scalar } from "../../source/nodes.js";
import { attempt, forbid, giveUp, refuse } from "../../source/refusal.js";
import { didYouMean } from "../../source/suggest.js";
import { alternatives, quote } from "../../source/wording.js";
import { canonicalSchema } from "../canonical-schema.js";
import { refuseFills } from "../members.js";
import type { PayloadModel, RingTransport, TopicModel, TransportModel } from "../model.js";
import { named, type DefinitionOf, type Namespace } from "../namespace.js";
import { fixedSize } from "../ring/check-placement.js";
import { checkFit } from "./check-fit.js";
import { checkPackingIsStated } from "./check-packing.js";
import { checkWhere, type TopicParts } from "./check-where.js";
import { checkHeaderTag, refuseWithoutLayout } from "./header-tags.js";
import { readAdapter, readAeron, readNats, readUnix } from "./read-network-transport.js";
import { readRingLayout, readRingTransport } from "./read-ring-transport.js";

const TRANSPORTS: readonly TransportModel["kind"][] = ["shm_ring", "unix", "nats", "aeron", "adapter"];
const READERS = { unix: readUnix, nats: readNats, aeron: readAeron, adapter: readAdapter };
const BYTES: PayloadModel = { kind: "bytes" };

function readPayload(reference: Scalar, names: Namespace): PayloadModel {
  if (reference.text === "bytes" || (reference.word === "bytes" && !names.lookUp(reference.text))) return BYTES;
  const advise = (own: Iterable<string>): string => didYouMean(reference, own) || didYouMean(reference, ["bytes"]);
  const payload = names.find(reference, ["record", "union"], "payload", advise).model ?? giveUp();
  if (payload.kind === "union" && payload.tag.in === "field") {
    refuse(reference, `${quote(payload.name)} has no tag of its own, so it can only be a field of a payload`);
  }
  if (payload.kind === "record") refuseFills(payload, reference, "a payload");
  return payload;
}

function transportKind(body: Mapping): TransportModel["kind"] {
  const [kind, second] = TRANSPORTS.filter((key) => body.has(key));
  if (second) refuse(body.keySpan(second), `a topic has one transport, and this one also has ${kind}`);
  if (kind) return kind;
  if (body.incomplete) giveUp();
  refuse(body, `a topic needs a transport: ${alternatives(TRANSPORTS)}`);
}

function checkTag(body: Mapping, { kind, payload, layout }: TopicParts, names: Namespace): void {
  if (!kind || payload?.kind !== "union" || payload.tag.in !== "header") return;
  const reference = body.mapping("shm_ring")?.scalar("layout") ?? refuseWithoutLayout(payload.name, body);
  const definition = names.lookUp(payload.name) as DefinitionOf<"union">;
  checkHeaderTag(definition, payload.tag.name, layout ?? giveUp(), reference);
}

function ringTransport(body: Mapping, parts: TopicParts, zeroCopy: boolean, names: Namespace): RingTransport {
  const transport = { ...readRingTransport(body.requiredMapping("shm_ring"), parts.layout), zeroCopy };
  const payload = parts.payload ?? giveUp();
  const { ring } = transport.layout;
  checkFit(ring, payload, transport.bufferSize ?? fixedSize(ring.bufferSize), body.valueSpan("payload"));
  if (zeroCopy && transport.consumers) {
    const cause = "a named consumer can be evicted, so it reads a checked copy";
    forbid(body.keySpan("where"), `zero_copy cannot hold with consumers: ${cause}`);
  }
  if (ring.ownFormat) return withSchema(transport, payload);
  const { recordHeader } = transport.layout;
  if (recordHeader) checkPackingIsStated(recordHeader, body.requiredMapping("shm_ring").valueSpan("layout"), names);
  if (payload.kind !== "bytes") checkPackingIsStated(payload, body.valueSpan("payload"), names);
  return transport;
}

function withSchema<T extends TransportModel>(transport: T, payload: PayloadModel): T {
  return {
    ...transport,
    // Many payloads may contain the same large record, so spelling them all out could dwarf the schema.
    get schema() {
      return canonicalSchema(payload);
    },
  };
}

function networkTransport(body: Mapping, kind: keyof typeof READERS, payload: PayloadModel | undefined) {
  const transport = READERS[kind](body.requiredMapping(kind));
  return kind === "unix" || kind === "nats" ? withSchema(transport, payload ?? giveUp()) : transport;
}

export function readTopic({ key, value }: Entry, names: Namespace): TopicModel {
  const body = asMapping(value);
  const payload = attempt(() => readPayload(body.requiredScalar("payload"), names));
  const kind = attempt(() => transportKind(body));
  const layout =
    kind === "shm_ring" ? attempt(() => readRingLayout(body.requiredMapping(kind), payload, names)) : undefined;
  const parts = { kind, payload, layout };
  const zeroCopy = attempt(() => checkWhere(body, parts)) ?? false;
  attempt(() => checkTag(body, parts, names));
  if (!kind) giveUp();
  const transport =
    kind === "shm_ring" ? ringTransport(body, parts, zeroCopy, names) : networkTransport(body, kind, payload);
  return { kind: "topic", ...named(key, body), payload: payload ?? giveUp(), transport };
}
