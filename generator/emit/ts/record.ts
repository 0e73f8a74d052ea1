import { StructureKind } from "ts-morph";
import { atomicAlignOf } from "../../model/atomics.js";
import { isFlat } from "../../model/members.js";
import type { RecordModel } from "../../model/model.js";
import { recordAtomics } from "./atomics.js";
import { checkConstants, sealRecord, writeConstants, writeDefaults } from "./constants.js";
import { isInherited } from "./member.js";
import type { ModuleScope } from "./module-scope.js";
import { propertiesOf, type Property } from "./properties.js";
import { readRecord } from "./read.js";
import { recordClass } from "./record-classes.js";
import { inputType, plainType } from "./record-types.js";
import { describeReprs } from "./reprs.js";
import { call, type Code, declareFunction, docComment, lines, object, pure, quote } from "./syntax.js";
import { describeTail } from "./tail/accessors.js";
import { sizeOfRecord } from "./tail/measure.js";
import { heldBy } from "./tail/walk.js";
import { jsonType } from "./value-types.js";
import { writeRecord } from "./write.js";

/** A function of `lease`, `at` and `end` that starts a scan. */
function startScan(scope: ModuleScope, record: RecordModel, access: "View" | "Editor"): string {
  const { size } = record;
  const check = checkConstants(scope, record);
  const view = scope.value(record, access);
  const statements = lines(
    `if (this.after + ${size} > this.end) return this.finish(${quote(record.name)}, ${size});`,
    check && `this.check(${check});`,
    `this.after = (this.at = this.after) + ${size};`,
    "return this;",
  );
  const scan = scope.helper(`${record.name}$${access}s`, (name) => ({
    kind: StructureKind.Class,
    name,
    extends: `$.FlatScan<${view}>`,
    getAccessors: [
      { name: "value", returnType: view, statements: `return new ${view}(this.lease, this.at, this.after);` },
    ],
    methods: [{ name: "next", returnType: `$.Step<${view}>`, statements }],
  }));
  return `(lease, at, end) => new ${scan}(lease, at, end)`;
}

/** The name of a function from a view to a plain object. */
function recordToObject(scope: ModuleScope, record: RecordModel): string {
  return scope.helper(`${record.name}$toObject`, (name) => {
    const view = scope.value(record, "View");
    const rest = [!isFlat(record) && "view.$end", ...heldBy("view", record)] as const;
    return declareFunction(
      name,
      { view },
      scope.type(record),
      `if (!(view instanceof ${view})) $.refuseType("the argument", ${quote(`a ${view}`)}, view);`,
      `return ${call(readRecord(scope, record), "view.$lease.data", "view.$at", ...rest)};`,
    );
  });
}

/** TypeScript widens a literal whose key is also a method of every object. */
function shapeEntry(property: Property): string {
  return `${property.name}: ${property.shape()}${isInherited(property.name) ? " as const" : ""}`;
}

/** The members of the runtime's `RecordShape`. */
function shapeMembers(scope: ModuleScope, record: RecordModel, properties: readonly Property[]): Code[] {
  const { name } = record;
  const constants = { checkConstants, writeConstants, writeDefaults, seal: sealRecord };
  return [
    `name: ${quote(name)}`,
    `size: ${record.size}`,
    `fields: ${object(properties.map(shapeEntry))}`,
    `View: ${name}View`,
    `Editor: ${name}Editor`,
    !isFlat(record) && `variable: ${describeTail(scope, record)}`,
    atomicAlignOf(record) > 0 && `atomics: ${recordAtomics(scope, record)}`,
    `read: ${readRecord(scope, record)}`,
    ...Object.entries(constants).map(([member, declare]) => {
      const helper = declare(scope, record);
      return helper && `${member}: ${helper}`;
    }),
  ];
}

export function emitRecord(scope: ModuleScope, record: RecordModel): void {
  const { name, size } = record;
  const properties = propertiesOf(scope, record);
  scope.addBeforeHelpers(
    plainType(scope, record, properties),
    inputType(scope, record, properties),
    recordClass(scope, record, properties, "View"),
    recordClass(scope, record, properties, "Editor"),
  );
  const hasOneSize = isFlat(record) && size > 0;
  const codec = object([
    ...shapeMembers(scope, record, properties),
    `reprs: ${describeReprs(record)}`,
    !isFlat(record) && `sizeOf: ${sizeOfRecord(scope, record)}`,
    `write: ${writeRecord(scope, record)}`,
    `toObject: ${recordToObject(scope, record)}`,
    hasOneSize && `views: ${startScan(scope, record, "View")}`,
    hasOneSize && `editors: ${startScan(scope, record, "Editor")}`,
  ]);
  const types = `${name}, ${name}Input, ${name}View, ${name}Editor`;
  const offsets = object(record.fields.map((field) => `${field.name}: ${field.offset}`));
  scope.add(
    `const ${name}$codec: $.RecordCodec<${types}> = ${codec};`,
    `const ${name}$offsets = ${offsets} as const;`,
    lines(
      docComment(record.doc),
      `export const ${name}: $.RecordType<${[types, `typeof ${name}$offsets`, ...jsonType(record)].join(", ")}> =`,
      `  ${pure(`$.define${hasOneSize ? "Flat" : "Variable"}Record(${name}$codec, ${name}$offsets)`)};`,
    ),
  );
}

/** Part of a ring's header, which is only ever read and edited in place. */
export function emitRingHeader(scope: ModuleScope, record: RecordModel): void {
  const { name } = record;
  const properties = propertiesOf(scope, record);
  scope.addBeforeHelpers(
    plainType(scope, record, properties),
    recordClass(scope, record, properties, "View"),
    recordClass(scope, record, properties, "Editor"),
  );
  scope.add(
    `const ${name}$codec: $.RecordShape = ${object(shapeMembers(scope, record, properties))};`,
    `${scope.isListed(record) ? "export " : ""}const ${name}: $.Header = ${pure(`$.defineHeader(${name}$codec)`)};`,
  );
}
