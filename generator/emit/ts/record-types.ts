// The types of a record's plain objects and of what its writers take.
import { StructureKind } from "ts-morph";
import type { RecordModel } from "../../model/model.js";
import type { ModuleScope } from "./module-scope.js";
import type { Property } from "./properties.js";
import { docComment, docs, lines, type Statement, typeAlias } from "./syntax.js";
import { isInherited } from "./write.js";

export function plainType(scope: ModuleScope, record: RecordModel, properties: readonly Property[]): Statement {
  return {
    kind: StructureKind.Interface,
    name: record.name,
    isExported: scope.isListed(record),
    docs: docs(record.doc),
    properties: [
      ...properties.map(({ name, docs, type }) => ({ name, docs, type: type("") })),
      { name: "$at", docs: ["Keeps views out."], isReadonly: true, hasQuestionToken: true, type: "never" },
    ],
  };
}

export function inputType(record: RecordModel, properties: readonly Property[]): Statement {
  const name = `${record.name}Input`;
  const doc = `What writers take for ${record.name}: a plain object or a view.`;
  if (properties.length === 0) return lines(docComment(doc), typeAlias(name, ["object"]));
  if (record.packing === "union") {
    const members = properties.map((member) => `{ readonly ${member.name}: ${member.type("Input")} }`);
    return lines(docComment(doc), typeAlias(name, members));
  }
  return {
    kind: StructureKind.Interface,
    name,
    isExported: true,
    docs: [doc],
    properties: properties.map(({ name, docs, optional, type }) => ({
      name,
      docs,
      isReadonly: true,
      hasQuestionToken: optional,
      type: optional ? `${type("Input")}${isInherited(name) ? " | $.Method" : ""} | undefined` : type("Input"),
    })),
  };
}
