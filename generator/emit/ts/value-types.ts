// What a field's value is in TypeScript, and in JSON.
import type { FixedType, VariableField } from "../../model/model.js";
import { isNarrow } from "./integers.js";
import type { ModuleScope } from "./module-scope.js";
import { isScalar, primitiveOf, storedAs } from "./scalars.js";

/** Where a value appears. Each is also the suffix of a record's type there. */
export type Role = "" | "View" | "Editor" | "Input";

/** A variable field's values are those of this type, whose size means nothing. */
export function contentType({ content }: VariableField): FixedType {
  if (content.kind === "array") return { kind: "array", size: 0, length: 0, element: content.element };
  return content.kind === "string" ? { kind: "string", size: 0, pad: "nul" } : { kind: "bytes", size: 0 };
}

export function valueType(scope: ModuleScope, type: FixedType, role: Role): string {
  if (isScalar(type)) {
    const stored = storedAs(type);
    const name = type.kind === "enum" ? scope.type(type.enum) : primitiveOf(type);
    if (role !== "Input" || stored.kind !== "int" || isNarrow(stored)) return name;
    return `${name} | ${stored.asNumber ? "bigint" : "number"}`;
  }
  if (type.kind === "record") return scope.type(type.record, role);
  if (type.kind === "bytes")
    return role === "" ? scope.global("Uint8Array") : role === "Input" ? "$.Bytes" : `$.Bytes${role}`;
  const element = valueType(scope, type.element, role);
  if (role === "") return `${element}[]`;
  if (role !== "Editor") return `$.Array${role}<${element}>`;
  const input = valueType(scope, type.element, "Input");
  return `$.ArrayEditor<${input === element ? element : `${element}, ${input}`}>`;
}

/** The runtime's `Shape`. */
export function jsonShape(scope: ModuleScope, type: FixedType): string {
  switch (type.kind) {
    case "enum":
      return `{ enum: ${scope.value(type.enum)}, of: "${type.enum.repr.kind === "char" ? "char" : primitiveOf(type)}" }`;
    case "record":
      return `{ record: ${scope.codec(type.record)} }`;
    case "array":
      return `{ array: ${jsonShape(scope, type.element)} }`;
    case "float":
    case "bytes":
      return `"${type.kind}"`;
    default:
      return primitiveOf(type) === "bigint" ? '"bigint"' : '"plain"';
  }
}
