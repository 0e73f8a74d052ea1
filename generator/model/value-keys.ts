// The keys that say how a stored value reads: `decimals`, `time`, `as`, `null_value`, `also_null` and `atomic`.
import { readCount } from "../source/integers.js";
import { refuse } from "../source/refusal.js";
import { readNullValue } from "./constants.js";
import type { FieldSpelling } from "./field-spelling.js";
import { firstMemberOf, holdsChecked } from "./members.js";
import type { FixedType, TimeUnit } from "./model.js";
import { spellType } from "./reprs.js";

/** The most that an `i128` has. */
const MAX_DECIMALS = 38;

/** Gives the type with the key's effect. `type` is undefined for what has no fixed size. */
type Reader = (type: FixedType | undefined, spelling: FieldSpelling, misfit: (message: string) => never) => FixedType;

const shown = (type: FixedType | undefined, { base }: FieldSpelling): string => (type ? spellType(type) : base.text);

const withDecimals: Reader = (type, spelling, misfit) => {
  if (type?.kind !== "int") return misfit(`decimals is for integers, not ${shown(type, spelling)}`);
  const scalar = spelling.options.requiredScalar("decimals");
  const decimals = readCount(scalar, "decimals", 0);
  if (decimals > MAX_DECIMALS) refuse(scalar, `decimals must be at most ${MAX_DECIMALS}`);
  return decimals > 0 ? { ...type, decimals } : type;
};

const withTime: Reader = (type, spelling, misfit) => {
  if (type?.kind !== "int" || type.size > 8) {
    return misfit(`time is for an integer of at most 64 bits, not ${shown(type, spelling)}`);
  }
  for (const key of ["decimals", "bits"]) if (spelling.options.has(key)) misfit(`give time or ${key}, not both`);
  return { ...type, time: spelling.options.word<TimeUnit>("time")! };
};

const asTyped: Reader = (type, spelling, misfit) => {
  const { dimensions, options } = spelling;
  if (type?.kind !== "float" && (type?.kind !== "int" || type.size > 8)) {
    return misfit(`as: typed is for an array of numbers of at most 64 bits, not of ${shown(type, spelling)}`);
  }
  if (dimensions.length === 0 && !options.has("len_prefix")) misfit("as: typed is for an array, such as f32[1024]");
  if (options.has("null_value")) misfit("a typed array cannot hold null, so give as: typed or null_value, not both");
  return { ...type, asTyped: true };
};

const withAs: Reader = (type, spelling, misfit) => {
  const as = spelling.options.word("as");
  if (as === "typed") return asTyped(type, spelling, misfit);
  if (as === "number") {
    if (type?.kind === "int" && type.size > 6) return { ...type, asNumber: true };
    return misfit(`as: number is for integers wider than 48 bits, not ${shown(type, spelling)}; remove it`);
  }
  if (type?.kind === "int" && type.decimals) return { ...type, asFloat: true };
  return misfit("as: float is for an integer with at least one of decimals");
};

const withNull: Reader = (type, spelling, misfit) => {
  const held = type && firstMemberOf(type).type;
  if (held?.kind !== "int" && held?.kind !== "float" && held?.kind !== "char" && held?.kind !== "enum") {
    const kinds = "a number, a char, an enum or a flat record that starts with one";
    return misfit(`null_value is for ${kinds}, not ${shown(type, spelling)}`);
  }
  if (type!.kind === "record" && holdsChecked(type!)) misfit("a record with an expect or a checksum cannot be null");
  return { ...type, nullValue: readNullValue(spelling.options.requiredScalar("null_value"), held) } as FixedType;
};

const withAlsoNull: Reader = (type, { options }, misfit) => {
  if (!options.has("null_value") || (type?.kind !== "int" && type?.kind !== "char" && type?.kind !== "enum")) {
    return misfit("also_null is for an integer, a char or an enum that has a null_value");
  }
  return { ...type, alsoNull: readNullValue(options.requiredScalar("also_null"), type) as bigint };
};

const withAtomic: Reader = (type, spelling, misfit) => {
  const { options } = spelling;
  if (!type || !["int", "float", "bool", "char", "enum"].includes(type.kind) || ![1, 2, 4, 8].includes(type.size)) {
    return misfit(`atomic is for a number, enum, char or bool of 8, 16, 32 or 64 bits, not ${shown(type, spelling)}`);
  }
  for (const key of ["bits", "const", "fill", "checksum", "cap"]) {
    if (options.has(key)) misfit(`give atomic or ${key}, not both`);
  }
  return { ...type, atomic: true } as FixedType;
};

const READERS = Object.entries({
  decimals: withDecimals,
  time: withTime,
  as: withAs,
  null_value: withNull,
  also_null: withAlsoNull,
  atomic: withAtomic,
});

export function withValueKeys<Base extends object>(base: Base | FixedType, spelling: FieldSpelling): Base | FixedType {
  const { options } = spelling;
  return READERS.filter(([key]) => (key === "atomic" ? options.flag(key) : options.has(key))).reduce(
    (type, [key, read]) =>
      read("size" in type ? type : undefined, spelling, (message) => refuse(options.keySpan(key), message)),
    base,
  );
}
