// A writer's `write` and `tryWrite`, which lend an editor on the topic's own memory.
import type { RecordModel, UnionModel } from "../../model/model.js";
import { writeConstants } from "./constants.js";
import { memberOf } from "./member.js";
import { IN_FUNCTION } from "./place.js";
import { putConstant } from "./scalars.js";
import { block, type Code, declareFunction, indent, lines, object, quote } from "./syntax.js";
import { headerType, readTag, REFUSE_PROMISE, spellTag, tagField, type TopicParts } from "./topic-parts.js";
import { tagType } from "./union.js";
import { isFlat, leastSize } from "./variable-fields.js";
import { zero } from "./zero.js";

/** What differs between one kind of payload and another. */
interface Writing {
  readonly fillType: string;
  readonly editor: string;
  /** Absent if the caller says how much to reserve. */
  readonly size?: number;
  readonly leastSize: number;
  /** With `data` and `at`: prepares the memory and the editor, calls `fill`, and checks what it did. */
  readonly body: Code;
  /** The length to commit. */
  readonly used: string;
}

const fillType = (parts: TopicParts, editor: string, result: string): string =>
  `(record: ${editor}, header: ${headerType(parts, "Editor")}) => ${result}`;

const recordFill = (parts: TopicParts, record: RecordModel): string =>
  fillType(parts, parts.scope.type(record, "Editor"), "$topics.NotPromise");

const bytesFill = (parts: TopicParts): string => fillType(parts, "$.BytesEditor", "number");

const recordInPlace = (parts: TopicParts, record: RecordModel): string =>
  `$.${isFlat(record) ? "" : "Sized"}InPlace<${recordFill(parts, record)}>`;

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
    body: [
      "$.zero(data, at, maxBytes);",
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
  const least = leastSize(record);
  const constants = writeConstants(scope, record);
  const flat = isFlat(record);
  return {
    fillType: recordFill(parts, record),
    editor: `new ${scope.value(record, "Editor")}(lease, 0, ${least})`,
    ...(flat && { size: least }),
    leastSize: least,
    body: [
      least === 0 && "void data;",
      // An editor blanks whatever its variable fields gain.
      record === parts.payload && flat
        ? `if (outlet.isZeroed !== true) $.zero(data, at, ${least});`
        : zero(IN_FUNCTION, least),
      constants && `${constants}(data, at);`,
      before,
      "editor.$at = at;",
      !flat && [`editor.$end = at + ${least};`, "editor.$limit = at + maxBytes;", "editor.$assigned = 0;"],
      "const result = fill(editor, header);",
      REFUSE_PROMISE,
      after,
    ],
    used: flat ? String(least) : "editor.$end - at",
  };
}

function caseWriting(parts: TopicParts, union: UnionModel, { record, value }: UnionModel["cases"][0]): Writing {
  const field = tagField(parts, union);
  const inPayload = union.tag.in === "payload";
  const { label } = memberOf(inPayload ? record : parts.recordHeader!, field);
  const tag = spellTag(parts, union, value);
  const found = readTag(parts, union, IN_FUNCTION, "header");
  const setTag = inPayload
    ? putConstant(parts.scope, tagType(field), IN_FUNCTION.plus(field.offset), label, value)
    : `header.${field.name} = ${tag};`;
  const checkTag = [
    `const tag = ${found};`,
    `if (tag !== ${tag}) $.checkAgrees(${quote(label)}, tag, ${tag}, ${quote(`for the case ${record.name}`)});`,
  ];
  return recordWriting(parts, record, setTag, checkTag);
}

function declareInPlace(parts: TopicParts, stem: string, type: string, writing: Writing): string {
  const { size } = writing;
  const sized = size === undefined;
  const given = sized ? "maxBytes, fill" : "fill";
  const put = block(
    `function put(${sized ? "maxBytes: number, " : ""}fill: Fill$, insist: boolean): boolean`,
    sized && `$.checkLength(${quote(`${parts.name}: maxBytes`)}, maxBytes, ${writing.leastSize});`,
    `const at = outlet.reserve(${size ?? "maxBytes"}, insist);`,
    "if (at < 0) return false;",
    "try {",
    indent("const { data } = lease;", writing.body),
    block("} catch (error)", "outlet.abort();", "throw error;"),
    `outlet.commit(${writing.used});`,
    "return true;",
  );
  const methods = [`write: (${given}) => void put(${given}, true)`, `tryWrite: (${given}) => put(${given}, false)`];
  return parts.scope.helper(`${stem}$inPlace`, (name) =>
    declareFunction(
      name,
      { outlet: "$topics.Outlet", header: headerType(parts, "Editor") },
      type,
      `type Fill$ = ${writing.fillType};`,
      "const { lease } = outlet;",
      `const editor = ${writing.editor};`,
      put,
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
  return `(outlet, header) => (${object([`cases: ${object(cases)}`])})`;
}
