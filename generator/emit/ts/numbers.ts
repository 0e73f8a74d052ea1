// The arrays that have typed arrays, and how the runtime is told of their numbers.
import { isFixed } from "../../model/members.js";
import type { FixedType, FloatType, IntType, Type } from "../../model/model.js";
import { innermost } from "../../model/reprs.js";
import { isOddWidth, machineBits } from "../shared/scalars.js";
import { isBigint } from "./integers.js";
import type { Member } from "./member.js";
import type { ModuleScope } from "./module-scope.js";
import { IN_FUNCTION } from "./place.js";
import { loadAtomic, loadScalar } from "./scalars.js";
import { object } from "./syntax.js";

export type NumberType = IntType | FloatType;

/** The numbers at the bottom of an array's element, if a typed array can hold them. A null is then a NaN. */
export function numbersIn(element: Type): NumberType | undefined {
  const leaf = isFixed(element) ? innermost(element) : undefined;
  if (leaf?.kind === "float") return leaf.nullValue === undefined || Number.isNaN(leaf.nullValue) ? leaf : undefined;
  return leaf?.kind === "int" && leaf.size <= 8 && leaf.nullValue === undefined ? leaf : undefined;
}

/** Whether a typed array holds them in the same bytes, but for their order, and they may be copied in any. */
const isStoredAlike = (type: NumberType): boolean =>
  !type.atomic && (type.kind === "float" ? type.size > 2 : !isOddWidth(type) && !type.asNumber && !type.asFloat);

function className(type: NumberType): string {
  if (type.kind === "float") return type.size === 8 ? "Float64Array" : "Float32Array";
  if (type.asFloat || (type.size > 4 && !isBigint(type))) return "Float64Array";
  return `${isBigint(type) ? "Big" : ""}${type.signed ? "Int" : "Uint"}${machineBits(8 * type.size)}Array`;
}

export const typedArrayOf = (scope: ModuleScope, type: NumberType): string => scope.global(className(type));

/** The elements themselves, if a plain object has a typed array of them. */
export const typedElement = (element: Type): NumberType | undefined =>
  (element.kind === "int" || element.kind === "float") && element.asTyped ? element : undefined;

/** The name of the runtime's `Numbers`. */
export function describeNumbers(scope: ModuleScope, type: NumberType, { stem, label }: Member): string {
  return scope.helper(`${stem}$numbers`, (name) => {
    const array = typedArrayOf(scope, type);
    const stored = type.kind === "float" ? { kind: type.kind, size: type.size, endian: type.endian } : type;
    const members = object([
      `Array: ${array}`,
      `size: ${type.size}`,
      isStoredAlike(type)
        ? type.endian === "big" && "isBigEndian: true"
        : `load: (data, at) => ${(type.atomic ? loadAtomic : loadScalar)(scope, stored, IN_FUNCTION, label)}`,
    ]);
    return `const ${name}: $.Numbers<${array}> = ${members};`;
  });
}

/** The same, if an array of these elements can be written in one copy. */
export function copiedNumbers(scope: ModuleScope, element: FixedType, member: Member): string | undefined {
  const type = numbersIn(element);
  return type === element && isStoredAlike(type) ? describeNumbers(scope, type, member) : undefined;
}
