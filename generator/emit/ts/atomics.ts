// Tells the runtime where a record's atomic fields are, and how their values are converted.
import { holdsAtomic } from "../../model/atomics.js";
import type { FixedType, RecordModel } from "../../model/model.js";
import { elementOf, type Member, memberOf } from "./member.js";
import type { ModuleScope } from "./module-scope.js";
import { Place } from "./place.js";
import { loadScalar, type Scalar, storeScalar } from "./scalars.js";
import { array, block, object, pure, quote } from "./syntax.js";
import { valueType } from "./value-types.js";

function addsOf(type: Scalar): string | undefined {
  if ("nullValue" in type) return undefined;
  return type.kind === "float" ? "float" : type.kind === "int" && !type.asFloat ? type.endian : undefined;
}

/** The runtime's `AtomicNumber`. */
function describeNumber(scope: ModuleScope, type: Scalar, { label }: Member): string {
  const place = new Place("data", "0");
  const adds = addsOf(type);
  return object([
    `label: ${quote(label)}`,
    `size: ${type.size}`,
    adds && `adds: ${quote(adds)}`,
    `get: (data) => ${loadScalar(scope, type, place, label)}`,
    block(`set(data, value: ${valueType(scope, type, "Input")})`, storeScalar(scope, type, place, label, "value")),
  ]);
}

const declareParts = (name: string, size: number, within: string): string =>
  `const ${name} = ${pure(`new $.AtomicParts(${size}, ${within})`)};`;

/** The name of the runtime's `AtomicParts`. */
export function recordAtomics(scope: ModuleScope, record: RecordModel): string {
  return scope.helper(`${record.name}$$atomics`, (name) => {
    const fields = record.fields
      .filter(({ type }) => holdsAtomic(type))
      .map(
        (field) => `[${quote(field.name)}, ${field.offset}, ${atomicsOf(scope, field.type, memberOf(record, field))}]`,
      );
    return declareParts(name, record.size, array(fields));
  });
}

/** The same for any type that holds atomic fields, or the `AtomicNumber` of one that is one. */
export function atomicsOf(scope: ModuleScope, type: FixedType, member: Member): string {
  if (type.kind === "record") return recordAtomics(scope, type.record);
  if (type.kind !== "array") return describeNumber(scope, type as Scalar, member);
  return scope.helper(`${member.stem}$$atomics`, (name) =>
    declareParts(name, type.size, atomicsOf(scope, type.element, elementOf(member))),
  );
}
