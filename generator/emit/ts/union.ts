import type { FixedField, UnionModel } from "../../model/model.js";
import type { ModuleScope } from "./module-scope.js";
import { IN_FUNCTION, type Place } from "./place.js";
import { exactly, loadScalar, primitiveOf, type Scalar } from "./scalars.js";
import { array, docComment, integer, lines, object, quote, typeAlias } from "./syntax.js";
import { jsonShape } from "./value-types.js";
import { caseInput, writeCase } from "./write.js";

/** Every value of a tag is data, so one with `as: number` is read as a bigint, which cannot fail. */
export const tagType = (field: FixedField): Scalar => exactly(field.type as Scalar);

export const tagEnd = (field: FixedField): number => field.offset + field.type.size;

/** `start` is that of the record which holds the tag. */
export const loadTag = (scope: ModuleScope, field: FixedField, start: Place): string =>
  loadScalar(scope, tagType(field), start.plus(field.offset), field.name);

/** The TypeScript type of an unlisted tag. */
export const unlistedTag = ({ tag }: UnionModel): string =>
  tag.in === "header" ? "$.Tag" : primitiveOf(tagType(tag.field));

function describeTag(scope: ModuleScope, field: FixedField): string {
  return object([
    `end: ${tagEnd(field)}`,
    `shape: ${jsonShape(scope, tagType(field))}`,
    `read: (data, at) => ${loadTag(scope, field, IN_FUNCTION)}`,
  ]);
}

export function emitUnion(scope: ModuleScope, union: UnionModel): void {
  const { name, doc, tag } = union;
  const records = union.cases.map(({ record }) => record);
  const unlisted = unlistedTag(union);
  const declare = (suffix: string, cases: string[], unknown: string): string =>
    lines(docComment(doc), typeAlias(name + suffix, [...cases, `$.${unknown}<${unlisted}>`]));
  const classes = (suffix: string): string[] => records.map((record) => scope.type(record, suffix));
  const plain = records.map((record) => `$.Case<${quote(record.name)}, ${scope.type(record)}>`);
  const inputs = records.map((record) => caseInput(scope, union, record));
  scope.add(
    declare("", plain, "Unknown"),
    declare("Input", inputs, "UnknownInput"),
    declare("View", classes("View"), "UnknownView"),
    declare("Editor", classes("Editor"), "UnknownView"),
  );

  const cases = union.cases.map((each) =>
    object([
      `tag: ${integer(each.value)}${Number.isSafeInteger(Number(each.value)) ? "" : "n"}`,
      `record: ${scope.codec(each.record)}`,
      tag.in === "payload" && `write: ${writeCase(scope, union, each)}`,
    ]),
  );
  const spec = object([
    `name: ${quote(name)}`,
    tag.in === "payload" && `tag: ${describeTag(scope, tag.field)}`,
    `cases: ${array(cases)}`,
  ]);
  const kind = tag.in === "header" ? "HeaderUnion" : "Union";
  const type = `$.${kind}Type<${name}, ${name}Input, ${name}View, ${name}Editor>`;
  scope.add(lines(docComment(doc), `export const ${name}: ${type} = $.define${kind}(${spec});`));
}
