// What the writers of C and Rust test programs both need to know of a value.

/** An integer, character or enum as an integer, or a float as its bits. */
export function bitsOf(type, value) {
  if (type.kind !== "float") return BigInt(typeof value === "string" ? value.charCodeAt(0) : value);
  const bytes = Buffer.alloc(8);
  bytes[type.size === 4 ? "writeFloatLE" : "writeDoubleLE"](value);
  return bytes.readBigUInt64LE();
}

/** Each innermost element of a value, as `[type, value, indexes]`. */
export function leavesOf(type, value, indexes = []) {
  if (type.kind !== "array") return [[type, value, indexes]];
  return value.flatMap((element, index) => leavesOf(type.element, element, [...indexes, index]));
}

/** The fields that a value has, which for a C union is one. */
export const givenFields = (record, value) => record.fields.filter(({ name }) => name in value);

/** The integer with its bit ranges inverted, so that only their setters can put it right. */
export function withRangesFlipped({ type, bits }, whole) {
  const flipped = bits.reduce(
    (value, { low, high }) => value ^ (((1n << BigInt(high - low + 1)) - 1n) << BigInt(low)),
    BigInt(whole),
  );
  return (type.signed ? BigInt.asIntN : BigInt.asUintN)(8 * type.size, flipped);
}

export const caseOf = (union, value) => union.cases.find(({ record }) => record.name === value.$type).record;
