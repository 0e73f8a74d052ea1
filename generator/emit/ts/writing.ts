// The runtime's `Writing`: a ring's `publish`, and the calls that write in place.
import { isFlat } from "../../model/members.js";
import type { UnionCase, UnionModel } from "../../model/model.js";
import { hasOneTag } from "../shared/union-shape.js";
import { beginHeader, frameConstants, headerEditor, sealFrame } from "./frame.js";
import { inPlaceCalls } from "./in-place.js";
import { optionalIn } from "./member.js";
import { byType, sizeOfPayload, storePayload } from "./payload.js";
import { block, type Code, declareFunction, indent, object, quote, withConstants } from "./syntax.js";
import { firstTag, tagType } from "./tags.js";
import { type RingParts, tagField } from "./topic-parts.js";

/** The name of a function from a value and the header that is given with it to the tag that the header must have. */
function headerTag(parts: RingParts, union: UnionModel): string {
  const { scope, name } = parts;
  const field = tagField(parts, union);
  const agreed = (tag: string): string => `$topics.agreedTag(${quote(name)}, ${quote(field.name)}, ${tag}, given)`;
  const tagOf = (each: UnionCase): string => {
    const first = firstTag(each, tagType(field));
    return agreed(
      hasOneTag(each) ? first : `${scope.codec(union)}.lists(${quote(each.record.name)}, given) ? given : ${first}`,
    );
  };
  return scope.helper(`${name}$tagOf`, (helper) =>
    declareFunction(
      helper,
      { value: `${name}["input"]`, header: `${name}["headerInput"] | undefined` },
      "unknown",
      `const given: unknown = ${optionalIn("header?", field.name)};`,
      byType(union, tagOf, agreed("value.$tag")),
    ),
  );
}

function declarePut(parts: RingParts, tag: Code): string {
  const { name, payload } = parts;
  const [begin, seal] = [beginHeader(parts), sealFrame(parts)];
  const isFixed = payload.kind === "record" && isFlat(payload);
  const size = isFixed ? String(payload.size) : "size";
  const body = [begin && `${begin}(sink, at, header);`, tag, `${storePayload(parts)};`, seal?.call(size)];
  return block(
    `function put(value: ${name}["input"], header: ${name}["headerInput"] | undefined, insist: boolean): boolean`,
    !begin && `if (header !== undefined) sink.refuseHeader();`,
    !isFixed && `const size = ${sizeOfPayload(parts)}(value);`,
    `const at = sink.reserve(${size}, insist);`,
    "if (at < 0) return false;",
    "try {",
    indent(withConstants(frameConstants(parts), body)),
    block("} catch (error)", "sink.abort();", "throw error;"),
    `return sink.commit(${size}, insist);`,
  );
}

/** The name of a function of the sink. */
export function declareWriting(parts: RingParts): string {
  const { scope, name, payload, recordHeader } = parts;
  const tagged = payload.kind === "union" && payload.tag.in === "header" ? payload : undefined;
  const tag = tagged && { field: tagField(parts, tagged).name, value: `${headerTag(parts, tagged)}(value, header)` };
  const setTag =
    tag && `${headerEditor(parts, recordHeader!, "new $.Lease(headers)")}.${tag.field} = ${tag.value} as never;`;
  const [begin, seal] = [beginHeader(parts), sealFrame(parts)];
  const calls = [
    "publish: (value, header) => void put(value, header, true)",
    "tryPublish: (value, header) => put(value, header, false)",
    inPlaceCalls(parts),
  ];
  const members = [
    begin && `begin: ${begin}`,
    seal && `seal: ${seal.name}`,
    tag && `headerOf: (value, header) => (${object([`${tag.field}: ${tag.value}`])})`,
    "put",
    `calls: ${object(calls)}`,
  ];
  return scope.helper(`${name}$writing`, (helper) =>
    declareFunction(
      helper,
      { sink: "$topics.RingSink" },
      `$topics.Writing<${name}>`,
      declarePut(parts, setTag),
      `return ${object(members)};`,
    ),
  );
}
