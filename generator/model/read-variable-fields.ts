import type { Mapping, Scalar } from "../source/nodes.js";
import { giveUp, mapAll, refuse } from "../source/refusal.js";
import { didYouMean } from "../source/suggest.js";
import { quote } from "../source/wording.js";
import { declareVariable } from "./declaration.js";
import type { Endian, FixedField, VariableField } from "./model.js";
import { named } from "./namespace.js";
import type { VariableDraft } from "./read-field.js";
import { readLengthPrefix, spellType } from "./reprs.js";

export interface Surroundings {
  /** All the record's fields as written. */
  readonly written: Mapping;
  /** Its fixed fields, less any that were given up. */
  readonly fixed: ReadonlyMap<string, FixedField>;
  readonly endian: Endian;
}

function countField(name: Scalar, { written, fixed }: Surroundings, variable: ReadonlySet<string>): FixedField {
  const field = fixed.get(name.text);
  const subject = `${quote(name.text)} cannot hold a count`;
  if (variable.has(name.text)) refuse(name, `${subject}: it has a variable length itself`);
  if (!field) {
    if (written.entries.has(name.text) || written.incomplete) giveUp();
    const fix = didYouMean(name, written.entries.keys(), "a length is a count, an earlier integer field, or rest");
    refuse(name, `unknown field ${quote(name.text)}${fix}`);
  }
  if (field.type.kind !== "int" || field.type.size > 8) {
    refuse(name, `${subject}: it is ${spellType(field.type)}, not an integer of at most 64 bits`);
  }
  if (field.expect !== undefined || field.fill || field.bits.length > 0) {
    refuse(name, `${subject}: writers fill a count in, so it takes no expect, fill or bits`);
  }
  return field;
}

export function readVariableFields(drafts: readonly VariableDraft[], record: Surroundings): VariableField[] {
  const variable = new Set(drafts.map(({ key }) => key.text));

  function readCountOf(draft: VariableDraft): VariableField["count"] {
    const { key, options, count } = draft;
    if (!count) return { kind: "prefix", type: readLengthPrefix(options.requiredScalar("len_prefix"), record.endian) };
    const isRest = count.text === "" || (count.word === "rest" && !record.fixed.has(count.text));
    if (!isRest) return { kind: "field", field: countField(count, record, variable) };
    if (draft !== drafts.at(-1)) refuse(key, `${quote(key.text)} takes the rest of the record, so it must come last`);
    return { kind: "rest" };
  }

  return mapAll(drafts, (draft) => {
    const field = { ...named(draft.key, draft.options), content: draft.content, count: readCountOf(draft) };
    return { ...field, declaration: declareVariable(field) };
  });
}
