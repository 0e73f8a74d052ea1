import { StructureKind } from "ts-morph";
import type { RecordModel } from "../../model/model.js";
import { checkConstants, writeConstants } from "./constants.js";
import type { ModuleScope } from "./module-scope.js";
import { type Property, propertiesOf } from "./properties.js";
import { readRecord } from "./read.js";
import { editorClass, viewClass } from "./record-classes.js";
import { inputType, plainType } from "./record-types.js";
import { type Code, docComment, lines, object, quote } from "./syntax.js";
import { isFlat, variableFields } from "./variable-fields.js";
import { isInherited, sizeOfRecord, writeRecord } from "./write.js";

function scanClass(scope: ModuleScope, record: RecordModel): string {
  const { size } = record;
  const check = checkConstants(scope, record);
  const statements = lines(
    "const { view } = this;",
    `const at = view.$at + ${size};`,
    `if (at > this.last) return this.finish(${quote(record.name)}, at);`,
    check && `${check}(view.$lease.data, at);`,
    "view.$at = at;",
    "return this.step;",
  );
  const view = `${record.name}View`;
  return scope.helper(`${record.name}$Scan`, (name) => ({
    kind: StructureKind.Class,
    name,
    typeParameters: [`View$ extends ${view}`],
    extends: "$.FlatScan<View$>",
    methods: [{ name: "next", returnType: "$.Step<View$>", statements }],
  }));
}

/** TypeScript widens a literal whose key is also a method of every object. */
function shapeEntry(property: Property): string {
  return `${property.name}: ${property.shape()}${isInherited(property.name) ? " as const" : ""}`;
}

/** The members of the runtime's `RecordShape`. */
function shapeMembers(scope: ModuleScope, record: RecordModel, properties: readonly Property[]): Code[] {
  const { name } = record;
  const check = checkConstants(scope, record);
  return [
    `name: ${quote(name)}`,
    `size: ${record.size}`,
    `fields: ${object(properties.map(shapeEntry))}`,
    `View: ${name}View`,
    `Editor: ${name}Editor`,
    !isFlat(record) && `variable: ${variableFields(scope, record)}`,
    `read: ${readRecord(scope, record)}`,
    check && `checkConstants: ${check}`,
    check && `writeConstants: ${writeConstants(scope, record)}`,
  ];
}

export function emitRecord(scope: ModuleScope, record: RecordModel): void {
  const { name, size } = record;
  const properties = propertiesOf(scope, record);
  scope.addBeforeHelpers(
    plainType(scope, record, properties),
    inputType(record, properties),
    viewClass(scope, record, properties),
    editorClass(scope, record, properties),
  );
  const codec = object([
    ...shapeMembers(scope, record, properties),
    !isFlat(record) && `sizeOf: ${sizeOfRecord(scope, record)}`,
    `write: ${writeRecord(scope, record)}`,
    isFlat(record) && size > 0 && `scan: (view, end) => new ${scanClass(scope, record)}(view, ${size}, end)`,
  ]);
  const types = `${name}, ${name}Input, ${name}View, ${name}Editor`;
  const offsets = object(record.fields.map((field) => `${field.name}: ${field.offset}`));
  scope.add(
    `const ${name}$codec: $.RecordCodec<${types}> = ${codec};`,
    `const ${name}$offsets = ${offsets} as const;`,
    lines(
      docComment(record.doc),
      `export const ${name}: $.RecordType<${types}, typeof ${name}$offsets> =`,
      `  $.defineRecord(${name}$codec, ${name}$offsets);`,
    ),
  );
}

/** Part of a ring's header, which is only ever read and edited in place. */
export function emitRingHeader(scope: ModuleScope, record: RecordModel): void {
  const { name } = record;
  const properties = propertiesOf(scope, record);
  scope.addBeforeHelpers(
    plainType(scope, record, properties),
    viewClass(scope, record, properties),
    editorClass(scope, record, properties),
  );
  scope.add(
    `const ${name}$codec: $.RecordShape = ${object(shapeMembers(scope, record, properties))};`,
    `${scope.isListed(record) ? "export " : ""}const ${name}: $.Header = $.defineHeader(${name}$codec);`,
  );
}
