// A writer's `write` and `tryWrite`, which lend an editor on the topic's own memory.
import { isFlat } from "../../model/members.js";
import type { RecordModel, UnionCase, UnionModel } from "../../model/model.js";
import { hasOneTag } from "../shared/union-shape.js";
import { writeConstants, writeDefaults } from "./constants.js";
import { memberOf } from "./member.js";
import { IN_FUNCTION } from "./place.js";
import { forgetLists } from "./properties.js";
import { inOrder } from "./references.js";
import { putConstant } from "./scalars.js";
import { block, type Code, declareFunction, indent, lines, object, quote, withConstants } from "./syntax.js";
import { firstTag, isTagOf, tagType } from "./tags.js";
import { isPlain, storeSize } from "./tail/accessors.js";
import { headerType, readTag, REFUSE_PROMISE, tagField, type TopicParts } from "./topic-parts.js";
import { zero } from "./zero.js";

/** What differs between one kind of payload and another. */
interface Writing {
  readonly fillType: string;
  readonly editor: string;
  /** Absent if the caller says how much to reserve. */
  readonly size?: number;
  readonly leastSize: number;
  /** What the record is padded to, which the caller need not reckon with. */
  readonly endAlign?: number;
  /** With `data` and `at`: zeroes what the editor takes for granted. */
  readonly blank: Code;
  /** Then prepares the memory and the editor, calls `fill`, and checks what it did. */
  body(argument: string): Code;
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

function bytesWriting(parts: TopicParts): Writing {
  return {
    fillType: bytesFill(parts),
    editor: "new $.BytesEditor(lease, 0, 0)",
    leastSize: 0,
    blank: "$.zero(data, at, maxBytes);",
    body: () => [
      "editor.$at = at;",
      "editor.$end = at + maxBytes;",
      "const result = fill(editor, header);",
      'if (typeof result !== "number") $topics.refusePromise(result);',
      `$.checkLength(${quote(`${parts.name}: the length that fill returns`)}, result, 0, maxBytes);`,
      "editor.$end = at + result;",
    ],
    used: "editor.$end - at",
  };
}

function recordWriting(parts: TopicParts, record: RecordModel, before?: Code, after?: Code): Writing {
  const { scope } = parts;
  const flat = isFlat(record);
  const plain = isPlain(record);
  const blank = plain ? record.minSize : record.size;
  const presets = [writeConstants(scope, record), writeDefaults(scope, record)];
  return {
    fillType: recordFill(parts, record),
    editor: `new ${scope.value(record, "Editor")}(lease, 0, ${blank})`,
    ...(flat && { size: blank }),
    leastSize: Math.max(record.minSize, record.size),
    endAlign: record.endAlign,
    // An editor blanks whatever its variable fields gain.
    blank:
      record === parts.payload && flat
        ? `if (outlet.isZeroed !== true) $.zero(lease.data, at, ${blank});`
        : zero(IN_FUNCTION, blank),
    body: (argument) => [
      presets.map((helper) => helper && `${helper}(data, at);`),
      before,
      "editor.$at = at;",
      !flat && [`editor.$end = at + ${blank};`, "editor.$limit = at + maxBytes;", "editor.$assigned = 0;"],
      forgetLists(record, "editor"),
      !plain && "$.clearTail(editor);",
      `const result = fill(editor, ${argument});`,
      REFUSE_PROMISE,
      !plain && "$.checkWhole(editor);",
      after,
    ],
    used: flat ? String(blank) : "editor.$end - at",
  };
}

function caseWriting(parts: TopicParts, union: UnionModel, each: UnionCase): Writing {
  const { scope } = parts;
  const { record, tags, value } = each;
  const field = tagField(parts, union);
  const type = tagType(field);
  const inPayload = union.tag.in === "payload";
  const { label } = memberOf(inPayload ? record : parts.recordHeader!, field);
  const tag = firstTag(each, type);
  const setTag = inPayload
    ? putConstant(scope, type, IN_FUNCTION.plus(field.offset), label, tags[0]!.text ?? value)
    : `header.${field.name} = ${tag};`;
  const differs = hasOneTag(each) ? `tag !== ${tag}` : `!(${isTagOf(each, type)})`;
  const size = isFlat(record) ? String(record.size) : "editor.$end - at";
  const after = [
    `const tag = ${readTag(parts, union, IN_FUNCTION, "header")};`,
    `if (${differs}) $.checkAgrees(${quote(label)}, tag, ${tag}, ${quote(`for the case ${record.name}`)});`,
    union.byteLength && withConstants({ size }, storeSize(inOrder(scope, record), union.byteLength)),
  ];
  return recordWriting(parts, record, setTag, after);
}

const LENT = { data: "lease.data" };

/** A function of its own, because the loop is much slower in a closure that each call makes anew. */
function putMany({ name }: TopicParts, { size, body }: Writing): string {
  const each = block(
    "for (let { at } = outlet; index < stop; index++, at += stride)",
    withConstants(LENT, body("index")),
  );
  return block(
    "function putMany(count: number, fill: (record: typeof editor, index: number) => $topics.NotPromise): void",
    `$.checkLength(${quote(`${name}: count`)}, count, 0);`,
    block(
      "for (let first = 0, index = 0; index < count; first = index)",
      `const stop = first + outlet.reserveMany(${size}, count - first);`,
      "const { stride } = outlet;",
      "try {",
      indent(each),
      block("} finally", "outlet.commitMany(index - first);"),
    ),
  );
}

function declareInPlace(parts: TopicParts, stem: string, type: string, writing: Writing): string {
  const { size } = writing;
  const sized = size === undefined;
  const given = sized ? "maxBytes, fill" : "fill";
  const put = block(
    `function put(${sized ? "maxBytes: number, " : ""}fill: Fill$, insist: boolean): boolean`,
    sized && `$.checkLength(${quote(`${parts.name}: maxBytes`)}, maxBytes, ${writing.leastSize});`,
    (writing.endAlign ?? 1) > 1 && `maxBytes = $.aligned(0, maxBytes, ${writing.endAlign});`,
    `const at = outlet.reserve(${size ?? "maxBytes"}, insist);`,
    "if (at < 0) return false;",
    "try {",
    indent(withConstants(LENT, writing.blank, writing.body("header"))),
    block("} catch (error)", "outlet.abort();", "throw error;"),
    `return outlet.commit(${writing.used}) !== false;`,
  );
  const methods = [
    `write: (${given}) => void put(${given}, true)`,
    `tryWrite: (${given}) => put(${given}, false)`,
    !sized && "writeMany: (count, fill) => outlet.batch(() => putMany(count, fill))",
  ];
  return parts.scope.helper(`${stem}$inPlace`, (name) =>
    declareFunction(
      name,
      { outlet: "$topics.RingOutlet", header: headerType(parts, "Editor") },
      type,
      `type Fill$ = ${writing.fillType};`,
      "const { lease } = outlet;",
      `const editor = ${writing.editor};`,
      put,
      !sized && putMany(parts, writing),
      `return ${object(methods)};`,
    ),
  );
}

/** A function of `outlet` and `header`. */
export function inPlace(parts: TopicParts): string {
  const { name, payload } = parts;
  if (payload.kind !== "union") {
    const writing = payload.kind === "bytes" ? bytesWriting(parts) : recordWriting(parts, payload);
    return declareInPlace(parts, name, `${name}["inPlace"]`, writing);
  }
  const cases = payload.cases.map((each) => {
    const { record } = each;
    const type = `${name}["inPlace"]["cases"][${quote(record.name)}]`;
    const open = declareInPlace(parts, `${name}$${record.name}`, type, caseWriting(parts, payload, each));
    return `${record.name}: ${open}(outlet, header)`;
  });
  return `(outlet: $topics.RingOutlet, header) => (${object([`cases: ${object(cases)}`])})`;
}
