// What a field's value is in TypeScript, and in JSON.
import { nullValueOf } from "../../model/constants.js";
import { isFixed, leafOf, reachedBy } from "../../model/members.js";
import type { BitRange, Content, RecordModel, Type, UnionModel } from "../../model/model.js";
import { heldIn } from "../shared/type-shape.js";
import { bitsType } from "./bit-ranges.js";
import { isNarrow } from "./integers.js";
import type { ModuleScope } from "./module-scope.js";
import { numbersIn, typedArrayOf, typedElement } from "./numbers.js";
import { primitiveOf, type Scalar, storedAs } from "./scalars.js";
import { object, operand } from "./syntax.js";

/** Where a value appears. Each is also the suffix of a record's type there. */
export type Role = "" | "View" | "Editor" | "Input";

/** A type without what says how long it is. */
function contentOf(type: Type): Content | Exclude<Type, { kind: "sized" | "sequence" | "varint" }> {
  const held = heldIn(type);
  return held.kind === "sequence" ? held.content : held.kind === "varint" ? held.value : held;
}

function scalarType(scope: ModuleScope, type: Scalar, role: Role): string {
  const stored = storedAs(type);
  const names = [type.kind === "enum" ? scope.type(type.enum) : primitiveOf(type)];
  if (role === "Input" && stored.kind === "int" && !isNarrow(stored) && !stored.asFloat) {
    names.push(stored.asNumber ? "bigint" : "number");
  }
  return [...names, ...(nullValueOf(type) === undefined ? [] : ["null"])].join(" | ");
}

export function valueType(scope: ModuleScope, type: Type, role: Role): string {
  const content = contentOf(type);
  switch (content.kind) {
    case "string":
      return "string";
    case "record":
    case "nested":
      return scope.type(content.record, role) + ("nullValue" in content ? " | null" : "");
    case "choice":
      return scope.type(content.union, role);
    case "bytes":
      return role === "" ? scope.global("Uint8Array") : role === "Input" ? "$.Bytes" : `$.Bytes${role}`;
    case "array": {
      const element = valueType(scope, content.element, role);
      const numbers = numbersIn(content.element);
      if (role === "") return typedElement(content.element) ? typedArrayOf(scope, numbers!) : `${operand(element)}[]`;
      if (role === "Input") return `$.ArrayInput<${element}>`;
      const opening = (access: Role): string =>
        numbers ? `$.Numbers${access}<${element}, ${typedArrayOf(scope, numbers)}` : `$.Array${access}<${element}`;
      if (role === "View" || !isFixed(content.element)) return `${opening("View")}>`;
      const input = valueType(scope, content.element, "Input");
      return `${opening("Editor")}${input === element ? "" : `, ${input}`}>`;
    }
    default:
      return scalarType(scope, content, role);
  }
}

export function rangeType(scope: ModuleScope, range: BitRange, role: Role): string {
  const name = range.enum ? scope.type(range.enum) : bitsType(range);
  return role === "Input" && bitsType(range) === "bigint" ? `${name} | number` : name;
}

/** The runtime's `Shape`. */
export function jsonShape(scope: ModuleScope, type: Type): string {
  const content = contentOf(type);
  switch (content.kind) {
    case "enum":
      return `{ enum: ${scope.value(content.enum)}, of: "${content.enum.repr.kind === "char" ? "char" : primitiveOf(content)}", json: $.enumJson }`;
    case "record":
    case "nested":
      return `{ record: ${scope.codec(content.record)} }`;
    case "choice":
      return `{ union: ${scope.codec(content.union)}, json: $.unionJson }`;
    case "array":
      return `{ array: ${jsonShape(scope, content.element)}, json: $.arrayJson }`;
    case "float":
    case "bytes":
      return `"${content.kind}"`;
    case "int":
      if (content.decimals)
        return object([`decimals: ${content.decimals}`, content.asFloat && "asFloat: true", "json: $.decimalJson"]);
      return primitiveOf(content) === "bigint" ? '"bigint"' : '"integer"';
    default:
      return '"plain"';
  }
}

export function rangeShape(scope: ModuleScope, range: BitRange): string {
  if (range.enum) return jsonShape(scope, { kind: "enum", size: range.enum.repr.size, enum: range.enum });
  return { boolean: '"plain"', number: '"integer"', bigint: '"bigint"' }[bitsType(range)];
}

/** The type argument that lets a definition's JSON hold `null`, if it can. */
export function jsonType(model: RecordModel | UnionModel): string[] {
  const isNullable = (type: Type): boolean => isFixed(type) && nullValueOf(type) !== undefined;
  const hasNull = [...reachedBy(model)].some(
    (each) =>
      each.kind === "record" &&
      [...each.fields, ...each.constants, ...each.tail].some(({ type }) => isNullable(leafOf(type))),
  );
  return hasNull ? ["$.NullableJsonObject"] : [];
}
