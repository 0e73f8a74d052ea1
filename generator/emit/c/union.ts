import type { Reference, UnionCase, UnionModel } from "../../model/model.js";
import { outerReference } from "../../model/references.js";
import { type Code, lines, paragraphs, plus } from "../shared/code.js";
import { offsetOf } from "../shared/reference-facts.js";
import { tagTypeOf } from "../shared/scalars.js";
import { needsMending } from "../shared/tail-shape.js";
import { hasOneTag, statesLength } from "../shared/union-shape.js";
import { docLines } from "../shared/user-text.js";
import { emitCompound } from "./codec.js";
import { asWord } from "./constants.js";
import type { Names } from "./names.js";
import { Reading } from "./read.js";
import { spellAmount, supply } from "./references.js";
import { block, docComment, indent, inlineFunction, typedef } from "./syntax.js";
import { referenceFormat, typedLiteral, valueType } from "./types.js";
import { Writing } from "./write.js";

interface Case extends UnionCase {
  readonly constant: string;
  readonly member: string;
}

interface Union {
  readonly model: UnionModel;
  readonly cases: readonly Case[];
  /** The member that holds an unlisted case. */
  readonly unknown: string;
}

function arm(label: string, statements: Code): Code {
  const body = lines(statements);
  return body.includes("\n") ? [`${label}:`, indent(body, "break;")] : `${label}: ${body} break;`;
}

/** Where no case has several tags, each tag stands for itself. */
const caseOf = ({ model }: Union, tag: string, names: Names): string =>
  model.cases.every(hasOneTag) ? tag : `${names.of(model, "case_of")}(${tag})`;

function emitCaseOf({ model, cases }: Union, names: Names): Code {
  const type = tagTypeOf(model);
  const tests = cases
    .filter((item) => !hasOneTag(item))
    .map(({ tags, constant }) =>
      tags.map(({ low, high }) => {
        return `if (layoutgen_is_within((layoutgen_word)tag, ${asWord(type, low)}, ${asWord(type, high)})) return ${constant};`;
      }),
    );
  const tag = valueType(type, names);
  return [
    docComment(["The constant of the case that a tag chooses, or an unlisted tag itself."]),
    inlineFunction(tag, names.of(model, "case_of"), [`${tag} tag`], [tests, "return tag;"]),
  ];
}

function readBody(union: Union, names: Names): Code {
  const { model, cases, unknown } = union;
  const { tag, byteLength } = model;
  const reading = new Reading(names);
  const peek = (reference: Reference): string =>
    `layoutgen_peek_bits(source, ${offsetOf(reference)}, ${referenceFormat(reference)})`;
  const found = tag.in === "payload" ? `(${valueType(tagTypeOf(model), names)})${peek(tag.reference)}` : "tag";
  const content = [
    reading.receive(model),
    `record->tag = ${caseOf(union, found, names)};`,
    block("switch (record->tag)", [
      cases.map(({ constant, record, member }) =>
        arm(`case ${constant}`, [
          reading.supply(record.needs.map(outerReference)),
          reading.readRecord(record, `record->as.${member}`),
        ]),
      ),
      arm("default", `record->as.${unknown} = layoutgen_read_slice(source, source->left, 1);`),
    ]),
  ];
  if (!byteLength) return content;
  return [
    `layoutgen_word ${reading.locals.of(byteLength.reference)} = ${peek(byteLength.reference)};`,
    reading.within(spellAmount(byteLength, reading.locals.of), [`layoutgen_has(source, ${model.minSize});`, content]),
  ];
}

function writeBody(union: Union, names: Names): Code {
  const { model, cases, unknown } = union;
  const { tag, byteLength } = model;
  const writing = new Writing(names);
  const isStated = cases.some((item) => statesLength(model, item)) && writing.locals.fresh("is_stated");
  const mended = model.derived.length > 0 ? cases.filter(({ record }) => needsMending(record)) : [];
  const recall = (reference: Reference, isSet: string | false): string =>
    `layoutgen_derived ${writing.locals.of(reference)} = layoutgen_recall(sink, ${isSet}, ${plus("start", offsetOf(reference))}, ${referenceFormat(reference)});`;
  return [
    model.derived.length > 0 && "size_t start = sink->size;",
    isStated && `bool ${isStated} = false;`,
    model.needs.map(
      (need, index) =>
        `layoutgen_word ${writing.locals.of(outerReference(need))} = (layoutgen_word)sink->outer[${index}];`,
    ),
    block(`switch (${caseOf(union, "record->tag", names)})`, [
      cases.map((item) =>
        arm(`case ${item.constant}`, [
          supply("sink->outer", item.record.needs.map(outerReference), writing.locals.of),
          writing.writeRecord(item.record, `record->as.${item.member}`),
          statesLength(model, item) && `${isStated} = true;`,
        ]),
      ),
      arm("default", `layoutgen_write(sink, record->as.${unknown}.data, record->as.${unknown}.length, 1);`),
    ]),
    tag.in === "payload" && [recall(tag.reference, false), writing.deriveTag(model, tag.reference, "*record")],
    byteLength && [recall(byteLength.reference, isStated), writing.deriveAmount(byteLength, "sink->size - start")],
    mended.length > 0 &&
      block(`switch (${caseOf(union, "record->tag", names)})`, [
        mended.map(({ constant, record }) => arm(`case ${constant}`, writing.mend(record))),
        "default: break;",
      ]),
  ];
}

export function emitUnion(model: UnionModel, names: Names): Code {
  const type = names.of(model);
  const tagType = tagTypeOf(model);
  const constants = model.cases.map(({ record }) => names.another(model, record.name));
  const scope = names.members();
  const members = scope.claimAll(model.cases, ({ record }) => record.name);
  const cases = model.cases.map((item, index) => ({
    ...item,
    constant: constants[index]!,
    member: members.get(item)!,
  }));
  const union = { model, cases, unknown: scope.claim("unknown") };
  const tag = `${valueType(tagType, names)} tag`;
  const alternatives = [
    cases.map(({ record, member }) => `${names.of(record)} ${member};`),
    docComment(["The whole payload, for a tag that the schema does not list."]),
    `layoutgen_slice ${union.unknown};`,
  ];
  const isListed = block(`switch (${caseOf(union, "record->tag", names)})`, [
    cases.map(({ constant }) => `case ${constant}: return true;`),
    "default: return false;",
  ]);
  const given = model.tag.in !== "payload" && { parameter: tag };
  return paragraphs([
    [docComment(docLines(model)), typedef("struct", type, `${tag};`, `${block("union", alternatives)} as;`)],
    cases.map(({ constant, value }) => `#define ${constant} ${typedLiteral(tagType, value, names)}`),
    !cases.every(hasOneTag) && emitCaseOf(union, names),
    inlineFunction("bool", names.of(model, "is_listed"), [`const ${type} *record`], isListed),
    emitCompound(model, { read: readBody(union, names), write: writeBody(union, names), given }, names),
  ]);
}
