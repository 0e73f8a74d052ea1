import { type ClassDeclarationStructure, StructureKind } from "ts-morph";
import type { RecordModel } from "../../model/model.js";
import type { ModuleScope } from "./module-scope.js";
import type { Property } from "./properties.js";
import { docs, lines, parameters, quote } from "./syntax.js";
import { isFlat } from "./variable-fields.js";
import { isInherited } from "./write.js";

const PLACE = parameters({ lease: "$.Lease", at: "number", end: "number" });

export function viewClass(
  scope: ModuleScope,
  record: RecordModel,
  properties: readonly Property[],
): ClassDeclarationStructure {
  const type = quote(record.name);
  const getters = properties.map(({ name, docs, type, get }) => ({
    name,
    docs,
    hasOverrideKeyword: isInherited(name) && !name.startsWith("__"),
    returnType: type("View"),
    statements: lines(get("View")),
  }));
  return {
    kind: StructureKind.Class,
    name: `${record.name}View`,
    isExported: scope.isListed(record),
    docs: docs(record.doc, `Reads ${record.name} in place.`),
    extends: "$.RecordView",
    ctors: [
      {
        parameters: PLACE,
        statements: lines("super();", "this.$lease = lease;", "this.$at = at;", "this.$end = end;"),
      },
    ],
    getAccessors: [
      { name: "$type", returnType: type, statements: `return ${type};` },
      { name: "$codec", returnType: "$.RecordShape", statements: `return ${scope.codec(record)};` },
      ...getters,
    ],
  };
}

export function editorClass(
  scope: ModuleScope,
  record: RecordModel,
  properties: readonly Property[],
): ClassDeclarationStructure {
  const grows = !isFlat(record);
  const state = grows ? ["$limit", "$assigned"].map((name) => ({ name, type: "number" })) : [];
  const construct = lines("super(lease, at, end);", "this.$limit = end;", "this.$assigned = 0;");
  return {
    kind: StructureKind.Class,
    name: `${record.name}Editor`,
    isExported: scope.isListed(record),
    docs: docs(record.doc, `Reads and writes ${record.name} in place.`),
    extends: `${record.name}View`,
    properties: [{ name: "$editor", type: "true" }, ...state].map((each) => ({ ...each, hasDeclareKeyword: true })),
    ctors: grows ? [{ parameters: PLACE, statements: construct }] : [],
    getAccessors: properties.map(({ name, docs, type, get }) => ({
      name,
      docs,
      hasOverrideKeyword: true,
      returnType: type("Editor"),
      statements: lines(get("Editor")),
    })),
    setAccessors: properties.map(({ name, type, set }) => ({
      name,
      hasOverrideKeyword: true,
      parameters: parameters({ value: type("Input") }),
      statements: lines(set()),
    })),
  };
}
