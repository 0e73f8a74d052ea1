import type { BitRange, FixedField, RecordModel } from "../../model/model.js";
import type { Code } from "../shared/code.js";
import type { Identifiers } from "../shared/identifiers.js";
import { integerOf, widthOf } from "../shared/scalars.js";
import { inlineFunction } from "./syntax.js";
import { machineType } from "./types.js";

/** How a struct reads and replaces the integer that holds some bit ranges. */
export interface Whole {
  readonly get: string;
  readonly set: (value: string) => string;
}

export const wholeInField = (member: string): Whole => ({
  get: `self.${member}`,
  set: (value) => `self.${member} = ${value};`,
});

/** A getter and a setter for each of the record's bit ranges. */
export function emitBitRanges(
  record: RecordModel,
  methods: Identifiers,
  wholeOf: (field: FixedField) => Whole,
): Code[] {
  const ranges = record.fields.flatMap((field) => field.bits);
  const getters = methods.claimAll(ranges, ({ name }) => name);

  function emitRange(range: BitRange, whole: Whole): Code[] {
    const { name, low, high } = range;
    const bits = `records::bits(${whole.get}, ${low}, ${high})`;
    const getter = `pub fn ${getters.get(range)}(&self)`;
    const setter = `pub fn ${methods.claim(`set_${name}`)}`;
    if (low === high) {
      return [
        inlineFunction(`${getter} -> bool`, `${bits} != 0`),
        inlineFunction(
          `${setter}(&mut self, value: bool)`,
          whole.set(`records::with_bit(${whole.get}, ${low}, value)`),
        ),
      ];
    }
    const type = machineType(integerOf(widthOf(range)));
    return [
      inlineFunction(`${getter} -> ${type}`, `${bits} as ${type}`),
      inlineFunction(`${setter}(&mut self, value: ${type}) -> records::Result<()>`, [
        whole.set(`records::with_bits("${record.name}.${name}", ${whole.get}, ${low}, ${high}, value)?`),
        "Ok(())",
      ]),
    ];
  }

  return record.fields.flatMap((field) => field.bits.flatMap((range) => emitRange(range, wholeOf(field))));
}
