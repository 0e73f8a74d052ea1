// A ring whose code is not run. The options name its parts, the struct gives their places, and all else is assumed.
import { isPowerOfTwo } from "../../source/integers.js";
import type { Assumption } from "../../model/ring/assumed.js";
import { nearest } from "../../source/suggest.js";
import { quote } from "../../source/wording.js";
import type { Keys } from "../draft.js";
import { ImportError } from "../import-error.js";
import { Names } from "../names.js";
import { flatten, isFlexible, isWord, type Member } from "../native/flatten.js";
import { endOf, fullName, inside, isStruct, shift, unwrap } from "../native/native-type.js";
import type { NativeNumber, NativeStruct, NativeType } from "../native/native-type.js";
import type { Program } from "../native/program.js";
import type { Choices } from "../options.js";
import type { Word } from "../watch/trace.js";
import type { Holder, RingDescription } from "./description.js";
import {
  type ArrayMember,
  bytesIn,
  findRing,
  headerOf,
  isArray,
  isInteger,
  isPadding,
  leavesOf,
  scopeOf,
} from "./members.js";

const ROLES = ["published", "consumed", "claimed"] as const;
const LABEL_NAME = /(^|[._])(name|path|label|magic|uuid)_?$/i;
const CAPACITY_NAME = /(^|[._])(capacity|cap|size|slot_count|n(um)?_?slots|depth|mask)_?$/i;

/** How the data is cut into records. */
type Frames = Pick<RingDescription, "unit" | "slotSize" | "recordHeader" | "framing" | "payload"> & {
  assumed: Assumption[];
};

/** A path may stop at a struct that holds one value and its padding, and may leave out its start. */
function findLeaf(owner: NativeStruct, path: string, option: string): Member {
  const leaves = leavesOf(owner);
  const tests = [
    ({ name }: Member) => name === path,
    (leaf: Member) => leaf.name.startsWith(`${path}.`) && !isPadding(leaf),
    ({ name }: Member) => name.endsWith(`.${path}`),
  ];
  const [found, ...others] = tests.map((test) => leaves.filter(test)).find(({ length }) => length > 0) ?? [];
  if (found && others.length === 0) return found;
  const names = (found ? [found, ...others] : leaves).map(({ name }) => name);
  const guess = found ? undefined : nearest(path, names);
  const hint = guess === undefined ? `use one of ${names.slice(0, 20).join(", ")}` : `did you mean ${quote(guess)}?`;
  throw new ImportError(`${option}: ${fullName(owner)} has no ${found ? "single " : ""}member ${quote(path)}; ${hint}`);
}

/** A cursor or a stamp. */
function findAtomic(owner: NativeStruct, path: string, option: string): Word {
  const member = findLeaf(owner, path, option);
  const { name, offset: at, type } = member;
  if (!isInteger(member) || ![2, 4, 8].includes(type.size)) {
    throw new ImportError(`${option}: ${quote(name)} must be an integer of 16, 32 or 64 bits`);
  }
  if (at % type.size !== 0) throw new ImportError(`${option}: ${quote(name)} is not aligned`);
  const { size, bigEndian, signed } = type as NativeNumber;
  return { name, at, size, bigEndian, signed };
}

function findCursors(ring: NativeStruct, choices: Choices): RingDescription["cursors"] {
  const cursors: Record<string, Word> = {};
  for (const role of ROLES) {
    const path = choices[role];
    if (path === undefined) continue;
    const cursor = findAtomic(ring, path, `--${role}`);
    if (Object.values(cursors).some(({ at }) => at === cursor.at))
      throw new ImportError(`--${role}: ${quote(path)} has another role`);
    cursors[role] = cursor;
  }
  return cursors;
}

/** Of those in the innermost struct that has the cursors too: one of the payload, or the flexible one, or the nearest. */
export function arrayWith(ring: NativeStruct, cursors: readonly Word[], payload?: NativeType): ArrayMember | undefined {
  const distance = (array: Member): number =>
    Math.min(2 ** 53, ...cursors.map(({ at }) => Math.max(array.offset - at, 2 * (at - endOf(array)))));
  const rank = (array: ArrayMember): number[] => [
    cursors.length === 0 ? 0 : -scopeOf([array.name, ...cursors.map(({ name }) => name)]).length,
    -Number(inside(array.type.element) === payload),
    -Number(array.type.size === 0),
    -Number(isStruct(inside(array.type.element))),
    -Number(array.type.element.size > 1),
    distance(array),
    -array.type.size,
  ];
  return leavesOf(ring)
    .filter(isArray)
    .filter((array) => !isPadding(array) && !LABEL_NAME.test(array.name) && array.type.element.size > 0)
    .filter(({ type }) => type.size === 0 || type.size >= 2 * (payload?.size ?? 0))
    .sort(
      (a, b) =>
        rank(a)
          .map((value, index) => value - rank(b)[index]!)
          .find((difference) => difference !== 0) ?? 0,
    )[0];
}

function findData(
  ring: NativeStruct,
  path: string | undefined,
  cursors: readonly Word[],
  payload?: NativeType,
): ArrayMember {
  if (path !== undefined) {
    const named = findLeaf(ring, path, "--data");
    if (isArray(named) && named.type.element.size > 0) return named;
    throw new ImportError(`--data: ${quote(path)} is not an array`);
  }
  const array = arrayWith(ring, cursors, payload);
  if (array) return array;
  if (payload?.size)
    return { name: "", offset: ring.size, type: { kind: "array", element: payload, size: 0, length: 0 } };
  throw new ImportError(
    `${fullName(ring)} has no array; if its slots follow it in the same mapping, name their type with --payload`,
  );
}

/** The slot's members up to where its record starts. */
function headerBefore(slot: NativeStruct, size: number): Frames["recordHeader"] {
  const names = new Names();
  const members = headerOf(leavesOf(slot), "", [{ at: size, size: Infinity }]);
  return size === 0
    ? undefined
    : { size, members: members.map((member) => ({ ...member, name: names.take(member.name) })) };
}

function stampKeys(field: string, isLossless: boolean): Keys {
  if (!isLossless) return { field, ready: "n + 1", busy: 0 };
  return /turn/i.test(field) ? { field, ready: "2 * lap + 1", free: "2 * lap" } : { field, ready: "n + 1", free: "n" };
}

function stampedSlots(element: NativeType, payload: NativeType | undefined, choices: Choices): Frames {
  const slot = inside(element);
  if (slot.kind !== "struct")
    throw new ImportError("--stamp: the slots are not structs; name their type with --payload");
  const stamp = findAtomic(slot, choices.stamp!, "--stamp");
  const after = slot.members.filter((member) => member.offset >= stamp.at + stamp.size && !isPadding(member));
  if (after.length === 0)
    throw new ImportError(`--stamp: nothing follows ${quote(stamp.name)}, and a stamp must come before its record`);
  const first = after.reduce((a, b) => (b.offset < a.offset ? b : a));
  const only =
    after.map(unwrap).find(({ type }) => type === payload) ??
    (after.length === 1 && !first.bits ? unwrap(first) : undefined);
  const { offset: start } = only ?? first;
  const rest = {
    ...slot,
    align: undefined,
    size: slot.size - start,
    members: after.map((member) => shift(member, -start)),
  };
  const isLossless = choices.consumed !== undefined;
  const producers = isLossless && choices.claimed !== undefined ? "many" : undefined;
  return {
    unit: "slots",
    slotSize: element.size,
    recordHeader: headerBefore(slot, start),
    framing: { kind: "slots", commit: "stamp", stamp: stampKeys(new Names().take(stamp.name), isLossless), producers },
    // Where the struct does not declare its slots, `--payload` has named the whole slot.
    payload: (payload === element ? undefined : payload) ?? only?.type ?? rest,
    assumed: ["stamp"],
  };
}

/** Where a type lies inside another, if it does. */
function offsetIn(outer: NativeType, inner: NativeType): number | undefined {
  if (outer === inner) return 0;
  for (const part of isStruct(outer) ? flatten(outer) : []) {
    const offset = isWord(part) ? undefined : offsetIn(part.type, inner);
    if (offset !== undefined) return part.offset + offset;
  }
  return undefined;
}

function framesOf({ type: { element, size } }: ArrayMember, payload: NativeType | undefined, choices: Choices): Frames {
  if (choices.stamp !== undefined) return stampedSlots(element, payload, choices);
  const slots = { unit: "slots", framing: { kind: "slots" } } as const;
  if (element.size > 1 || isStruct(inside(element))) {
    const start = payload && offsetIn(element, payload);
    const recordHeader = start && isStruct(element) ? headerBefore(element, start) : undefined;
    const isPlain = !payload || payload.size === element.size || (start !== undefined && !recordHeader?.members.length);
    return {
      ...slots,
      slotSize: element.size,
      recordHeader,
      payload: payload ?? element,
      assumed: isPlain ? [] : ["framing"],
    };
  }
  const isFixed = payload && !(isStruct(payload) && flatten(payload).some(isFlexible));
  if (isFixed && size % payload.size === 0)
    return { ...slots, slotSize: payload.size, payload, assumed: ["unit", "slot_size"] };
  const framing = { kind: "byte_records", len_prefix: "u32", align: 8, pad_sentinel: "0xFFFFFFFF" };
  return { unit: "bytes", framing, payload, assumed: ["unit", "framing"] };
}

function likelyHolders(header: readonly Member[]): Holder[] {
  const { name } = header.find((member) => isInteger(member) && CAPACITY_NAME.test(member.name)) ?? {};
  return name === undefined ? [] : [{ name, scale: 1, addend: Number(/mask/i.test(name)) }];
}

export function stateRing(program: Program, choices: Choices): RingDescription {
  const ring = findRing(program, choices.ring!);
  const payload =
    choices.payload === undefined || bytesIn(choices.payload) ? undefined : program.findAny(choices.payload);
  const cursors = findCursors(ring, choices);
  const words = Object.values(cursors) as Word[];
  const data = findData(ring, choices.data, words, payload);
  const frames = framesOf(data, payload, choices);
  const capacity = data.type.size / (frames.unit === "slots" ? frames.slotSize! : 1) || undefined;
  const scope = scopeOf([data, ...words].map(({ name }) => name).filter(Boolean));
  const header = headerOf(leavesOf(ring), scope, [...words, { at: data.offset, size: data.type.size || Infinity }]);
  const overwrites = !cursors.consumed;
  const isByCursor = choices.stamp === undefined;
  // A narrow counter would jump in such a ring when it overflows, and only indexes need a spare slot.
  const isIndex =
    capacity !== undefined &&
    !isPowerOfTwo(capacity) &&
    (words.some(({ size }) => size < 8) || isPowerOfTwo(capacity - 1));
  const assumed: Assumption[] = [
    ...(isByCursor ? (["wraps"] as const) : []),
    "data_at",
    ...(capacity ? [] : [frames.unit === "slots" ? ("slot_count" as const) : ("buffer_size" as const)]),
    ...frames.assumed,
    ...(isByCursor && overwrites && !cursors.claimed ? (["in_flight"] as const) : []),
  ];
  return {
    ...frames,
    cursors,
    wraps: isByCursor && !overwrites ? isIndex : undefined,
    dataAt: data.offset,
    capacity,
    holders: capacity ? [] : likelyHolders(header),
    end: ring.size,
    scope,
    header,
    overwrites,
    assumed,
  };
}
