// What the accessors of views and editors do, and the classes through which they lend arrays.
import { type ClassDeclarationStructure, StructureKind } from "ts-morph";
import type { FixedType } from "../../model/model.js";
import { elementOf, type Member } from "./member.js";
import type { ModuleScope } from "./module-scope.js";
import { Place } from "./place.js";
import { isScalar, loadScalar, storeScalar } from "./scalars.js";
import { type Code, lines, parameters, quote, times } from "./syntax.js";
import { valueType } from "./value-types.js";
import { writeArray, writeRecord } from "./write.js";

export type Access = "View" | "Editor";

/** What a getter gives. It shares the lease of `this`, and so expires with it. */
export function lendValue(scope: ModuleScope, type: FixedType, place: Place, member: Member, access: Access): string {
  if (isScalar(type)) return loadScalar(scope, type, place, member.label);
  if (type.kind === "array") {
    return `new ${arrayClass(scope, type.element, member, access)}(this.$lease, ${place.at}, ${type.length})`;
  }
  const lent = type.kind === "bytes" ? `$.Bytes${access}` : scope.value(type.record, access);
  return `new ${lent}(this.$lease, ${place.at}, ${place.plus(type.size).at})`;
}

/** What a setter does with `value`. One that is refused changes nothing. */
export function assignValue(scope: ModuleScope, type: FixedType, place: Place, member: Member): Code {
  const label = quote(member.label);
  if (isScalar(type)) return storeScalar(scope, type, place, member.label, "value");
  if (type.kind === "bytes") return `$.setBytes(${label}, ${place}, ${type.size}, value);`;
  if (type.kind === "record") return `$.stage(${place}, ${type.size}, ${writeRecord(scope, type.record)}, value);`;
  const elements = `$.elementsOf(${label}, value, ${type.length})`;
  return `$.stage(${place}, ${type.size}, ${writeArray(scope, type.element, member)}, ${elements});`;
}

/** The name of a class of `lease`, `at` and `length`. */
export function arrayClass(scope: ModuleScope, element: FixedType, member: Member, access: Access): string {
  return scope.helper(`${member.stem}$${access}`, (name): ClassDeclarationStructure => {
    const place = new Place("this.$lease.data", `this.$at + ${times("index", element.size)}`);
    const misfit = 'typeof index !== "number" || index >>> 0 !== index || index >= this.length';
    const check = `if (${misfit}) $.refuseIndex(${quote(member.label)}, index, this.length);`;
    const lent = valueType(scope, element, access);
    const at = {
      name: "at",
      parameters: parameters({ index: "number" }),
      returnType: lent,
      statements: lines(check, `return ${lendValue(scope, element, place, elementOf(member), access)};`),
    };
    const set = () => ({
      name: "set",
      parameters: parameters({ index: "number", value: valueType(scope, element, "Input") }),
      returnType: "void",
      statements: lines(check, assignValue(scope, element, place, elementOf(member))),
    });
    return {
      kind: StructureKind.Class,
      name,
      extends: `$.ArrayView<${lent}>`,
      ctors: [
        {
          parameters: parameters({ lease: "$.Lease", at: "number", length: "number" }),
          statements: lines("super();", "this.$lease = lease;", "this.$at = at;", "this.length = length;"),
        },
      ],
      methods: access === "View" ? [at] : [at, set()],
    };
  });
}
