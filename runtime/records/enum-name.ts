import type { EnumValues } from "./codec.js";

const namesByEnum = new WeakMap<EnumValues, Map<unknown, string>>();

/** The name of an enum's value, or `undefined` if the schema does not list it. Of two names, it gives the first. */
export function enumName<Values extends EnumValues>(
  values: Values,
  value: number | bigint | string,
): (keyof Values & string) | undefined {
  let names = namesByEnum.get(values);
  if (names === undefined) {
    names = new Map(
      Object.entries(values)
        .reverse()
        .map(([name, listed]) => [listed, name]),
    );
    namesByEnum.set(values, names);
  }
  return names.get(value) ?? (Number.isSafeInteger(value) ? names.get(BigInt(value)) : undefined);
}
