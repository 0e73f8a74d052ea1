import { gather } from "../../model/derived.js";
import { isFlat } from "../../model/members.js";
import type { Derived, UnionCase, UnionModel } from "../../model/model.js";
import { offsetOf } from "../shared/reference-facts.js";
import { endOf } from "../shared/struct-shape.js";
import { hasOneTag } from "../shared/union-shape.js";
import type { ModuleScope } from "./module-scope.js";
import { IN_FUNCTION } from "./place.js";
import { declareReader } from "./read.js";
import { omissions } from "./record-types.js";
import { inOrder, loadAmount } from "./references.js";
import type { Scalar } from "./scalars.js";
import {
  array,
  block,
  call,
  type Code,
  declareFunction,
  docComment,
  indent,
  lines,
  object,
  pure,
  quote,
  typeAlias,
} from "./syntax.js";
import { firstTag, loadTag, spellEnds, tagType, unlistedTag } from "./tags.js";
import { heldBy } from "./tail/walk.js";
import { jsonShape, jsonType } from "./value-types.js";
import { declareWriter, writeRecord } from "./write.js";

/** The type in which the union's own code spells its tags. Those that others hold may differ in width. */
function spelledAs({ tag }: UnionModel): Scalar | undefined {
  if (tag.in === "payload") return tagType(tag.field);
  return tag.in === "field" && tag.type.kind !== "int" && tag.type.kind !== "bool" ? tagType(tag) : undefined;
}

/** What the writer of a case works out: the record's own values, and the union's. */
function derivedIn(union: UnionModel, { record }: UnionCase): Derived[] {
  const shared = union.derived.filter(({ causes }) => causes[0]!.kind === "tag" || !record.byteLength);
  return gather(
    [...record.derived, ...shared].flatMap(({ reference, causes }) =>
      causes.map((cause) => [reference, cause] as const),
    ),
  );
}

function caseInput(scope: ModuleScope, union: UnionModel, each: UnionCase): string {
  const { record } = each;
  const named = `${quote(record.name)}, ${scope.type(record, "Input")}`;
  if (union.derived.length === 0) return `$.Case<${named}>`;
  return `$.CaseInput<${named}, ${omissions(scope, record, derivedIn(union, each))}>`;
}

/** The same as `writeRecord`, but filling in the tag and the length, if the record holds them. */
export function writeCase(scope: ModuleScope, union: UnionModel, each: UnionCase): string {
  const { record } = each;
  if (union.derived.length === 0) return writeRecord(scope, record);
  const tagOf = (given: string): string =>
    hasOneTag(each)
      ? firstTag(each, spelledAs(union))
      : `${scope.codec(union)}.choose(${quote(record.name)}, ${given})`;
  return scope.helper(`${union.name}$${record.name}$write`, (name) =>
    declareWriter(
      { scope, record, derived: derivedIn(union, each), tagOf, union },
      name,
      caseInput(scope, union, each),
    ),
  );
}

const plainCase = (scope: ModuleScope, { record }: UnionCase): string =>
  `$.Case<${quote(record.name)}, ${scope.type(record)}>`;

/** The same as `readRecord`, but with `$type`. */
function readCase(scope: ModuleScope, union: UnionModel, each: UnionCase): string {
  const { record } = each;
  return scope.helper(`${union.name}$${record.name}$read`, (name) =>
    declareReader(scope, name, record, plainCase(scope, each), `$type: ${quote(record.name)}`),
  );
}

/** Chooses by a variable's `$type`. An unlisted one goes to the runtime, which knows `$unknown` and refuses the rest. */
export function switchOnType(
  union: UnionModel,
  value: string,
  listed: (each: UnionCase) => Code,
  otherwise: Code,
): Code {
  const cases = union.cases.map((each) => [`case ${quote(each.record.name)}:`, indent(listed(each))]);
  return block(`switch (${value}?.$type)`, cases, "default:", indent(otherwise));
}

/** The name of a function from a view to a plain object. */
export function unionToObject(scope: ModuleScope, union: UnionModel): string {
  return scope.helper(`${union.name}$toObject`, (name) => {
    const copy = (each: UnionCase): Code => {
      const read = call(
        readCase(scope, union, each),
        "view.$lease.data",
        "view.$at",
        !isFlat(each.record) && "view.$end",
        ...heldBy("view", each.record),
      );
      return [`if (!(view instanceof ${scope.value(each.record, "View")})) break;`, `return ${read};`];
    };
    const rest = `return ${scope.codec(union)}.copyUnknown(view) as ${scope.type(union)};`;
    return declareFunction(
      name,
      { view: scope.type(union, "View") },
      scope.type(union),
      switchOnType(union, "view", copy, undefined),
      rest,
    );
  });
}

/** The runtime's `UnionSpec`. */
function describeUnion(scope: ModuleScope, union: UnionModel): string {
  const { name, tag, byteLength } = union;
  const type = spelledAs(union);
  const cases = union.cases.map((each) =>
    object([
      `tag: ${firstTag(each, type)}`,
      !hasOneTag(each) && `ranges: ${array(each.tags.map((range) => array(spellEnds(range, type))))}`,
      `record: ${scope.codec(each.record)}`,
      `read: ${readCase(scope, union, each)}`,
      union.derived.length > 0 && `write: ${writeCase(scope, union, each)}`,
    ]),
  );
  const held = tag.in === "payload" && [
    `end: ${endOf(tag.field)}`,
    `shape: ${jsonShape(scope, tagType(tag.field))}`,
    `read: (data, at) => ${loadTag(scope, tag.field, IN_FUNCTION)}`,
  ];
  const stated = byteLength && [
    `end: ${offsetOf(byteLength.reference) + byteLength.reference.type.size}`,
    `read: (data, at) => ${loadAmount(inOrder(scope, union.cases[0]!.record), byteLength)}`,
  ];
  return object([
    `name: ${quote(name)}`,
    held && `tag: ${object(held)}`,
    tag.in === "field" && tag.type.kind !== "bool" && `tagShape: ${jsonShape(scope, tagType(tag))}`,
    type?.kind === "string" && "hasTextTags: true",
    stated && `byteLength: ${object(stated)}`,
    `cases: ${array(cases)}`,
    `toObject: ${unionToObject(scope, union)}`,
  ]);
}

export function emitUnion(scope: ModuleScope, union: UnionModel): void {
  const { name, doc, tag, cases } = union;
  const declare = (suffix: string, spell: (each: UnionCase) => string, unknown: string): string =>
    lines(docComment(doc), typeAlias(name + suffix, [...cases.map(spell), `$.${unknown}<${unlistedTag(union)}>`]));
  scope.add(
    declare("", (each) => plainCase(scope, each), "Unknown"),
    declare("Input", (each) => caseInput(scope, union, each), "UnknownInput"),
    declare("View", ({ record }) => scope.type(record, "View"), "UnknownView"),
    declare("Editor", ({ record }) => scope.type(record, "Editor"), "UnknownView"),
  );
  const kind = tag.in === "payload" ? "Union" : "HeaderUnion";
  const types = [name, `${name}Input`, `${name}View`, `${name}Editor`, ...jsonType(union)].join(", ");
  scope.add(
    `const ${name}$codec: $.UnionCodec = ${pure(`new $.UnionCodec(${describeUnion(scope, union)})`)};`,
    lines(
      docComment(doc),
      `export const ${name}: $.${kind}Type<${types}> =`,
      `  ${pure(`$.define${kind}(${name}$codec)`)};`,
    ),
  );
}
