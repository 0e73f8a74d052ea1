import { StructureKind } from "ts-morph";
import { canonicalSchema } from "../../model/canonical-schema.js";
import { fallbacksOf } from "../../model/fallbacks.js";
import type { LayoutModel, RingTransport, TopicModel } from "../../model/model.js";
import { aeronWriting } from "./aeron.js";
import { inPlaceType } from "./in-place.js";
import { nameInLayout, spellLayout } from "./layout.js";
import type { ModuleScope } from "./module-scope.js";
import { declarePayload } from "./payload.js";
import {
  array,
  block,
  type Code,
  docComment,
  docs,
  lines,
  members,
  object,
  pure,
  quote,
  type Statement,
} from "./syntax.js";
import { headerType, partsOf, payloadType, type TopicParts } from "./topic-parts.js";
import { declareWriting } from "./writing.js";

const KINDS = { shm_ring: "Ring", unix: "Unix", nats: "Nats", aeron: "Aeron", adapter: "Adapter" } as const;

function topicTypes(parts: TopicParts, layout: LayoutModel | undefined): Statement {
  const { scope, name, recordHeader } = parts;
  const ringHeader = (suffix: string): string =>
    layout?.header.map(({ record }) => nameInLayout(scope, record, "type", suffix)).join(" & ") || "undefined";
  const types = {
    view: payloadType(parts, "View"),
    plain: payloadType(parts, ""),
    input: payloadType(parts, "Input"),
    inPlace: inPlaceType(parts),
    header: headerType(parts, "View"),
    headerEditor: headerType(parts, "Editor"),
    headerInput: recordHeader ? `${scope.global("Partial")}<${headerType(parts, "Input")}>` : "undefined",
    ringHeader: ringHeader("View"),
    ringHeaderEditor: ringHeader("Editor"),
  };
  const doc = `The types that ${name} deals in, as in \`${name}["plain"]\` and \`Handler<${name}>\`.`;
  const body = Object.entries(types).map(([member, type]) => `${member}: ${type};`);
  return lines(docComment(doc), block(`export interface ${name}`, body));
}

function ringMembers(scope: ModuleScope, transport: RingTransport, layout: LayoutModel): Code[] {
  const { location, onOverflow, bufferSize, slotCount, zeroCopy } = transport;
  const { recordHeader, header } = layout;
  const parts = header.map(({ base, record }) =>
    object([...members({ base }), `record: ${nameInLayout(scope, record, "value")}`]),
  );
  return [
    `layout: ${spellLayout(scope, layout)}`,
    recordHeader && `recordHeader: $.defineHeader(${scope.codec(recordHeader)})`,
    ...members({ headerSchema: recordHeader && canonicalSchema(recordHeader) }),
    parts.length > 0 && `ringHeader: ${array(parts)}`,
    ...members({ location, onOverflow, bufferSize, slotCount, zeroCopy: zeroCopy || undefined }),
  ];
}

/** These are a convenience, so they give way to the schema's own names. */
function endTypes(scope: ModuleScope, topic: string): Statement[] {
  const [awaited, returned] = [scope.global("Awaited"), scope.global("ReturnType")];
  return ["Reader", "Writer"]
    .filter((end) => !scope.isTaken(topic + end))
    .map((end) => ({
      kind: StructureKind.TypeAlias,
      name: topic + end,
      isExported: true,
      docs: docs(`What \`${topic}.open${end}\` gives.`),
      type: `${awaited}<${returned}<typeof ${topic}.open${end}>>`,
    }));
}

export function emitTopic(scope: ModuleScope, topic: TopicModel): void {
  const { name, doc, transport } = topic;
  const parts = partsOf(scope, topic);
  const layout = transport.kind === "shm_ring" ? transport.layout : undefined;
  scope.add(topicTypes(parts, layout));

  const fallbacks = fallbacksOf(topic.payload);
  const spec = object([
    `name: ${quote(name)}`,
    `payload: ${declarePayload(parts)}`,
    ...(transport.kind === "shm_ring"
      ? [...ringMembers(scope, transport, layout!), `writing: ${declareWriting({ ...parts, layout: layout!.ring })}`]
      : members({ ...transport, kind: undefined, schema: undefined })),
    transport.kind === "aeron" && `writing: ${aeronWriting(parts)}`,
    ...members({ schema: canonicalSchema(topic.payload), fallbacks: fallbacks.length > 0 ? fallbacks : undefined }),
  ]);
  const kind = KINDS[transport.kind];
  // A ring's own options have `recording`, so that one type of reader serves a backtest and the live feed.
  const type = `${layout ? "" : `$topics.Recordable<${name}> & `}$topics.${kind}Topic<${name}>`;
  const made = `$topics.recordable($topics.${kind.toLowerCase()}Topic<${name}>(${spec}))`;
  // A bundler keeps a pure call whose arguments have a spread or read a property, unless a function hides them.
  const constant = `export const ${name}: ${type} = ${pure(`(() => ${made})()`)};`;
  scope.add(lines(docComment(doc), constant), ...endTypes(scope, name));
}
