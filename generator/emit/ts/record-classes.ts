import { type ClassDeclarationStructure, Scope } from "ts-morph";
import { isFlat } from "../../model/members.js";
import type { RecordModel } from "../../model/model.js";
import { hasOuterBlock } from "../shared/tail-shape.js";
import { isSurrounded } from "../shared/type-shape.js";
import type { Access } from "./access.js";
import { lentClass, PLACED, type State } from "./lent-class.js";
import type { ModuleScope } from "./module-scope.js";
import { isListField, keptLists, type Property } from "./properties.js";
import { call, docs, lines, parameters, pure, quote } from "./syntax.js";
import { AROUND } from "./tail/walk.js";

function stateOf(record: RecordModel, access: Access): State[] {
  const growth = [
    { name: "$limit", type: "number", value: "end" },
    { name: "$assigned", type: "number", value: "0" },
  ];
  return [
    ...PLACED,
    { name: "$end", type: "number" },
    ...(hasOuterBlock(record) || isSurrounded(record)
      ? [{ name: "$block", type: "number", initializer: String(record.size) }]
      : []),
    ...(isSurrounded(record) ? [{ name: "$around", type: AROUND, initializer: "undefined" }] : []),
    ...keptLists(record).map((name) => ({
      name,
      type: "$.ListView<unknown> | undefined",
      value: "undefined",
      isOwn: true as const,
    })),
    ...(access === "Editor" && !isFlat(record) ? growth : []),
  ];
}

/** V8 would inline the getter of a list in place of those of its elements, which are called far more often. */
function listsOutOfLine({ tail }: RecordModel): NonNullable<ClassDeclarationStructure["properties"]> {
  const names = tail.filter(isListField).map(({ name }) => quote(name));
  const initializer = pure(call("$.keepOutOfLine", "this", ...names));
  const lists = {
    name: "$lists",
    type: "unknown",
    initializer,
    scope: Scope.Protected,
    isStatic: true,
    isReadonly: true,
  };
  return names.length > 0 ? [lists] : [];
}

export function recordClass(
  scope: ModuleScope,
  record: RecordModel,
  properties: readonly Property[],
  access: Access,
): ClassDeclarationStructure {
  const { name, doc } = record;
  const identity = [
    { name: "$type", type: quote(name), value: quote(name) },
    { name: "$codec", type: "$.RecordShape", value: scope.codec(record) },
  ];
  const getters = properties.map(({ name, docs, type, get }) => ({
    name,
    docs,
    returnType: type(access),
    statements: lines(get(access)),
  }));
  const isExported = scope.isListed(record);
  if (access === "View") {
    const view = lentClass(`${name}View`, "$.RecordView", stateOf(record, access));
    return {
      ...view,
      properties: [...view.properties!, ...listsOutOfLine(record)],
      isExported,
      docs: docs(doc, `Reads ${name} in place.`),
      getAccessors: [
        ...identity.map(({ name, type, value }) => ({ name, returnType: type, statements: `return ${value};` })),
        ...getters,
      ],
    };
  }
  const declared = [...identity, { name: "$editor", type: "true" }];
  return {
    ...lentClass(`${name}Editor`, `${name}View`, stateOf(record, access), declared),
    isExported,
    docs: docs(doc, `Reads and writes ${name} in place.`),
    getAccessors: getters,
    setAccessors: properties.map(({ name, type, set }) => ({
      name,
      parameters: parameters({ value: type("Input") }),
      statements: lines(set()),
    })),
  };
}
