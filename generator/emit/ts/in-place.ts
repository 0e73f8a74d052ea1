// A writer's `write` and `tryWrite`, which lend an editor on the topic's own memory.
import { isFlat } from "../../model/members.js";
import type { RecordModel, UnionCase, UnionModel } from "../../model/model.js";
import { hasValues } from "../shared/struct-shape.js";
import { hasOwnChecksum } from "../shared/tail-shape.js";
import { hasOneTag } from "../shared/union-shape.js";
import { sealRecord, writeConstants, writeDefaults } from "./constants.js";
import { blankHeader, frameConstants, HEADER, headerEditor, sealFrame } from "./frame.js";
import { construct } from "./lent-class.js";
import { memberOf } from "./member.js";
import { IN_FUNCTION } from "./place.js";
import { inOrder } from "./references.js";
import { putConstant } from "./scalars.js";
import { block, type Code, declareFunction, indent, lines, object, quote, withConstants } from "./syntax.js";
import { firstTag, isTagOf, tagType } from "./tags.js";
import { isPlain, storeSize } from "./tail/accessors.js";
import { headerType, readTag, REFUSE_PROMISE, type RingParts, tagField, type TopicParts } from "./topic-parts.js";
import { zero } from "./zero.js";

/** What differs between one kind of payload and another. */
interface Filling {
  readonly editorType: string;
  readonly resultType: string;
  /** Absent if the caller says how much to reserve, as `maxBytes`. */
  readonly size?: number;
  readonly leastSize: number;
  /** What the record is padded to, which the caller need not reckon with. */
  readonly endAlign?: number;
  /** With `data`, `at` and `lease`: blanks the payload and makes the `editor`. */
  readonly before: Code;
  /** Checks what the fill did, and its `result`. */
  readonly after: Code;
  /** The length to commit. */
  readonly used: string;
}

const fillType = (parts: TopicParts, editor: string, result: string): string =>
  `(record: ${editor}, header: ${headerType(parts, "Editor")}) => ${result}`;

const recordFill = (parts: TopicParts, record: RecordModel): string =>
  fillType(parts, parts.scope.type(record, "Editor"), "$topics.NotPromise");

const bytesFill = (parts: TopicParts): string => fillType(parts, "$.BytesEditor", "number");

function recordInPlace(parts: TopicParts, record: RecordModel): string {
  const fill = recordFill(parts, record);
  if (!isFlat(record)) return `$.SizedInPlace<${fill}>`;
  return `$.FlatInPlace<${fill}, (record: ${parts.scope.type(record, "Editor")}, index: number) => $topics.NotPromise>`;
}

export function inPlaceType(parts: TopicParts): string {
  const { payload } = parts;
  if (payload.kind === "bytes") return `$.SizedInPlace<${bytesFill(parts)}>`;
  if (payload.kind === "record") return recordInPlace(parts, payload);
  const cases = payload.cases.map(({ record }) => `readonly ${record.name}: ${recordInPlace(parts, record)};`);
  return lines("{", indent(`${block("readonly cases:", cases)};`), "}");
}

const bytesFilling = ({ name }: TopicParts): Filling => ({
  editorType: "$.BytesEditor",
  resultType: "number",
  leastSize: 0,
  before: ["$.zero(data, at, maxBytes);", "const editor = new $.BytesEditor(lease, at, at + maxBytes);"],
  after: [
    'if (typeof result !== "number") $topics.refusePromise(result);',
    `$.checkLength(${quote(`${name}: the length that fill returns`)}, result, 0, maxBytes);`,
  ],
  used: "result",
});

function recordFilling({ scope }: TopicParts, record: RecordModel, setTag?: Code, checkTag?: Code): Filling {
  const flat = isFlat(record);
  const plain = isPlain(record);
  // An editor blanks whatever its variable fields gain.
  const blank = plain ? record.minSize : record.size;
  const presets = [writeConstants(scope, record), writeDefaults(scope, record), sealRecord(scope, record)];
  const reseal = (hasValues("checksum", record) || hasOwnChecksum(record)) && "$.reseal(editor);";
  return {
    editorType: scope.type(record, "Editor"),
    resultType: "$topics.NotPromise",
    ...(flat && { size: blank }),
    leastSize: Math.max(record.minSize, record.size),
    endAlign: record.endAlign,
    before: [
      zero(IN_FUNCTION, blank),
      presets.map((helper) => helper && `${helper}(data, at);`),
      setTag,
      `const editor = ${construct(scope, scope.value(record, "Editor"), "lease", "at", `at + ${blank}`)};`,
      !flat && "editor.$limit = at + maxBytes;",
      !plain && "$.clearTail(editor);",
    ],
    after: [REFUSE_PROMISE, !plain && "$.checkWhole(editor);", checkTag, checkTag && reseal],
    used: flat ? String(blank) : "editor.$end - at",
  };
}

function caseFilling(parts: TopicParts, union: UnionModel, each: UnionCase): Filling {
  const { scope } = parts;
  const { record, tags, value } = each;
  const field = tagField(parts, union);
  const type = tagType(field);
  const [holder, place] = union.tag.in === "payload" ? [record, IN_FUNCTION] : [parts.recordHeader!, HEADER];
  const { label } = memberOf(holder, field);
  const tag = firstTag(each, type);
  const differs = hasOneTag(each) ? `tag !== ${tag}` : `!(${isTagOf(each, type)})`;
  const size = isFlat(record) ? String(record.size) : "editor.$end - at";
  return recordFilling(
    parts,
    record,
    putConstant(scope, type, place.plus(field.offset), label, tags[0]!.text ?? value),
    [
      `const tag = ${readTag(parts, union, IN_FUNCTION, HEADER)};`,
      `if (${differs}) $.checkAgrees(${quote(label)}, tag, ${tag}, ${quote(`for the case ${record.name}`)});`,
      union.byteLength && withConstants({ size }, storeSize(inOrder(scope, record), union.byteLength)),
    ],
  );
}

/** Lends the frame at `at` to `fill`, and gives the length to commit. `extra` is `maxBytes`, or a record's `index`. */
function declareLend(parts: RingParts, { before, after, used, size }: Filling, extra: string): string {
  const { recordHeader, layout } = parts;
  const [begin, seal] = [blankHeader(parts), sealFrame(parts)];
  const leases = { lease: "data", ...(layout.framing.kind === "indexed" && { headerLease: "headers" }) };
  const header = recordHeader && headerEditor(parts, recordHeader, Object.keys(leases).at(-1)!);
  const call = (second = "undefined"): string => `fill(editor, ${second} as never)`;
  // Two calls, because V8 would have to make a header's editor that shared a variable with the index.
  const flatCall = header ? `index === undefined ? ${call(header)} : ${call("index")}` : call("index");
  // Twice, because a `finally` takes a dozen instructions.
  const revoke = Object.keys(leases).map((lease) => `${lease}.revoke();`);
  const body = [
    begin && `${begin}(sink, at);`,
    before,
    `const result = ${size === undefined ? call(header) : flatCall};`,
    after,
    seal?.call(used),
    revoke,
    `return ${used};`,
  ];
  const lend = block(
    `(fill: Fill$, at: number, ${extra}): number =>`,
    withConstants(
      frameConstants(parts),
      Object.entries(leases).map(([lease, data]) => `const ${lease} = new $.Lease(${data});`),
      "try {",
      indent(body),
      block("} catch (error)", revoke, "sink.abort();", "throw error;"),
    ),
  );
  return `const lend = $.outOfLine(${lend});`;
}

function flatCalls(parts: RingParts, filling: Filling): Code {
  const writeMany = block(
    "writeMany(count, fill)",
    `$.checkLength(${quote(`${parts.name}: count`)}, count, 0);`,
    `sink.batch(${block("() =>", "for (let index = 0; index < count; index++) put(fill, true, index);")});`,
  );
  return [
    declareLend(parts, filling, "index: number | undefined"),
    block(
      "function put(fill: Fill$, insist: boolean, index?: number): boolean",
      `const at = sink.reserve(${filling.size}, insist);`,
      "if (at < 0) return false;",
      "lend(fill, at, index);",
      `return sink.commit(${filling.size}, insist);`,
    ),
    `return ${object(["write: (fill) => void put(fill, true)", "tryWrite: (fill) => put(fill, false)", writeMany])};`,
  ];
}

function sizedCalls(parts: RingParts, filling: Filling): Code {
  const { leastSize, endAlign = 1 } = filling;
  const calls = [
    "write: (most, fill) => void put(most, fill, true)",
    "tryWrite: (most, fill) => put(most, fill, false)",
  ];
  return [
    declareLend(parts, filling, "maxBytes: number"),
    block(
      "function put(maxBytes: number, fill: Fill$, insist: boolean): boolean",
      `$.checkLength(${quote(`${parts.name}: maxBytes`)}, maxBytes, ${leastSize});`,
      endAlign > 1 && `maxBytes = $.aligned(0, maxBytes, ${endAlign});`,
      "const at = sink.reserve(maxBytes, insist);",
      "return at >= 0 && sink.commit(lend(fill, at, maxBytes), insist);",
    ),
    `return ${object(calls)};`,
  ];
}

/** A call that gives the `type`. */
function declareCalls(parts: RingParts, stem: string, type: string, filling: Filling): string {
  const open = parts.scope.helper(`${stem}$inPlace`, (name) =>
    declareFunction(
      name,
      { sink: "$topics.RingSink" },
      type,
      `type Fill$ = (record: ${filling.editorType}, second: never) => ${filling.resultType};`,
      filling.size === undefined ? sizedCalls(parts, filling) : flatCalls(parts, filling),
    ),
  );
  return `${open}(sink)`;
}

/** The members of a writer's `calls` that write in place, where there is a `sink`. */
export function inPlaceCalls(parts: RingParts): string {
  const { name, payload } = parts;
  if (payload.kind !== "union") {
    const filling = payload.kind === "bytes" ? bytesFilling(parts) : recordFilling(parts, payload);
    return `...${declareCalls(parts, name, `${name}["inPlace"]`, filling)}`;
  }
  const cases = payload.cases.map((each) => {
    const { record } = each;
    const type = `${name}["inPlace"]["cases"][${quote(record.name)}]`;
    return `${record.name}: ${declareCalls(parts, `${name}$${record.name}`, type, caseFilling(parts, payload, each))}`;
  });
  return `cases: ${object(cases)}`;
}
