// What a schema says of a field that its bytes do not: its `const`, its `null_value` and its `decimals`.
import { nullValueOf } from "../../model/constants.js";
import { firstMemberOf, isFixed, valueLeafOf } from "../../model/members.js";
import type { Constant, FixedType, Named, RecordModel } from "../../model/model.js";
import { integerOf } from "./scalars.js";

export interface FieldFact extends Named {
  readonly type: FixedType;
  readonly value: Constant;
}

export function fieldFactsOf({ constants, fields, tail }: RecordModel): FieldFact[] {
  const facts: FieldFact[] = [...constants];
  for (const { name, type: whole } of [...constants, ...fields, ...tail]) {
    const type = valueLeafOf(whole);
    if (!isFixed(type)) continue;
    const value = nullValueOf(type);
    if (value !== undefined) facts.push({ name: `${name}_NULL`, type: firstMemberOf(type).type, value });
    if ("alsoNull" in type) facts.push({ name: `${name}_ALSO_NULL`, type, value: type.alsoNull });
    if (type.kind === "int" && type.decimals) {
      facts.push({ name: `${name}_DECIMALS`, type: integerOf(32), value: BigInt(type.decimals) });
    }
  }
  return facts;
}
