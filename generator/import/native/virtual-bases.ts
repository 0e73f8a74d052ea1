// Where a class's virtual bases lie when it is the whole object. Debug information only says how to look that up at run
// time, so this follows section 2.4 of the Itanium C++ ABI, and trusts the result only if the class's size bears it out.
import { roundUp } from "../../model/bounds.js";
import { endOf, isStruct, type NativeMember, type NativeStruct, type NativeType } from "./native-type.js";

const MOST_WAYS = 4096;

/**
 * `largest` is the most that the target aligns a number to. A class's stated alignment may be that of one of its own
 * virtual bases, which does not count where it is itself a base, so it is heeded only if `isStated`.
 */
function alignOf(type: NativeType, largest: number, isStated = true): number {
  if (type.kind === "array") return Math.max(type.align ?? 1, alignOf(type.element, largest));
  if (!isStruct(type)) return Math.max(type.align ?? 1, Math.min(type.size & -type.size, largest));
  const members = type.members.map(({ name, align = 1, type }) =>
    Math.max(align, alignOf(type, largest, isStated || name !== undefined)),
  );
  return Math.max((isStated && type.align) || 1, type.tableSize ?? 1, ...members);
}

/**
 * Where what follows it may start. That is after its tail padding if it is plain old data, which nothing says, and
 * otherwise inside that padding.
 */
function endsOf({ members, size }: NativeStruct): number[] {
  const last = members.reduce<NativeMember | undefined>(
    (found, member) => (found && found.offset > member.offset ? found : member),
    undefined,
  );
  const inner =
    last && last.name === undefined && isStruct(last.type)
      ? endsOf(last.type).map((end) => last.offset + end)
      : [last ? endOf(last) : 0];
  return [...new Set([...inner, ...(hasTable({ members }) ? [] : [size])])];
}

/** Where its last field ends. */
export const dataEndOf = (type: NativeStruct): number => Math.min(...endsOf(type));

const hasTable = ({ members }: Pick<NativeStruct, "members">): boolean =>
  members.some(({ name, type }) => name === "_vptr" || (name === undefined && isStruct(type) && hasTable(type)));

const hasData = ({ members }: NativeStruct): boolean =>
  members.some(({ name, type }) => (name === undefined && isStruct(type) ? hasData(type) : name !== "_vptr"));

/** `own` is the class without them, and `bases` are in the order of its inheritance graph. */
export function placeVirtualBases(
  own: NativeStruct,
  bases: readonly NativeStruct[],
  addressSize: number,
): NativeMember[] | undefined {
  const largest = addressSize === 4 ? 4 : 16;
  const align = Math.max(addressSize, ...[own, ...bases].map((type) => alignOf(type, largest)));
  // The pointer to the table comes first, even where only a base declares it.
  let ways = endsOf(own)
    .filter((end) => end < own.size || !bases.some(hasData))
    .map((end) => ({ end: Math.max(end, addressSize), placed: [] as NativeMember[] }));
  for (const type of bases) {
    const aligns = [...new Set([true, false].map((isStated) => alignOf(type, largest, isStated)))];
    const after = ways.flatMap((way) =>
      aligns.flatMap((align) => {
        const offset = roundUp(way.end, align);
        const placed = hasData(type) ? [...way.placed, { name: undefined, type, offset }] : way.placed;
        return endsOf(type).map((end) => ({ end: offset + Math.max(end, type.tableSize ?? 0), placed }));
      }),
    );
    // One that is no more than a table may share the class's own.
    ways = hasData(type) ? after : [...after, ...ways];
    if (ways.length > MOST_WAYS) return undefined;
  }
  const fitting = ways.filter(({ end }) => roundUp(end, align) === own.size).map(({ placed }) => placed);
  return new Set(fitting.map((placed) => placed.map(({ offset }) => offset).join())).size === 1
    ? fitting[0]
    : undefined;
}
