// The members of a ring's struct, by their paths and by their places.
import { MAX_FIELDS } from "../../source/limits.js";
import { ImportError } from "../import-error.js";
import { flatten, isWord, type Member } from "../native/flatten.js";
import {
  endOf,
  isStruct,
  type NativeArray,
  type NativeStruct,
  type NativeType,
  unwrap,
} from "../native/native-type.js";
import type { Program } from "../native/program.js";

export type ArrayMember = Member & { readonly type: NativeArray };

const PADDING_NAME = /(^|[._])_*(pad|padding|cacheline|reserved|unused)\w*$/i;
/** A larger array beside the slots is more likely another ring's. */
const LARGEST_HEADER_ARRAY = 256;
const USUAL_BYTES = 40;

export const isInteger = ({ type }: Member): boolean => type.kind === "int" && type.size <= 8 && !type.role;
export const isArray = (member: Member): member is ArrayMember => member.type.kind === "array";
export const isPadding = ({ name = "" }: { name: string | undefined }): boolean => PADDING_NAME.test(name);

/** A flexible array reaches as far as the memory does. */
export const reaches = ({ offset, type }: Member, at: number): boolean =>
  at >= offset && at < offset + (type.size || Infinity);

/** For a `--payload` of `bytes` or `bytes[n]`: the length of the longest record to try. */
export function bytesIn(payload: string): number | undefined {
  const match = /^bytes(?:\[([1-9]\d*)\])?$/.exec(payload);
  return match ? Number(match[1] ?? USUAL_BYTES) : undefined;
}

export function findRing(program: Program, name: string): NativeStruct {
  const { type } = program.find(name);
  if (isStruct(type)) return type;
  throw new ImportError(`--ring: "${name}" is not a struct`);
}

/**
 * Every member that has none of its own, by its path, and those inside the elements of arrays that hold one of the
 * offsets in `entered`. Bit-fields cannot play a part, and are left out.
 */
export function leavesOf(root: NativeStruct, entered: readonly number[] = []): Member[] {
  const leaves: Member[] = [];
  const add = (name: string, offset: number, type: NativeType): void => {
    if (isStruct(type)) {
      for (const part of flatten(type))
        if (!isWord(part)) add(name ? `${name}.${part.name}` : part.name, offset + part.offset, part.type);
      return;
    }
    const leaf = { name, offset, type };
    if (leaves.push(leaf) > MAX_FIELDS) throw new ImportError("the ring has more than the limit of 10,000 members");
    if (type.kind !== "array" || type.element.size <= 1) return;
    const { size } = type.element;
    for (const index of new Set(
      entered.filter((at) => reaches(leaf, at)).map((at) => Math.floor((at - offset) / size)),
    )) {
      const element = unwrap({ name, type: type.element, offset: offset + index * size });
      add(`${name}[${index}]`, element.offset, element.type);
    }
  };
  add("", 0, root);
  return leaves;
}

/** The path of the innermost struct that holds all of these, with its dot. */
export function scopeOf(names: readonly string[]): string {
  const [first = ""] = names;
  const scopes = [...first.matchAll(/\./g)].map(({ index }) => first.slice(0, index + 1));
  return scopes.findLast((scope) => names.every((name) => name.startsWith(scope))) ?? "";
}

/** The members that lie with a ring's parts and are none of them. A segment's other members are not the ring's. */
export function headerOf(
  leaves: readonly Member[],
  scope: string,
  parts: readonly { at: number; size: number }[],
): Member[] {
  const header: Member[] = [];
  for (const leaf of leaves) {
    const { name, offset, type } = leaf;
    const isTaken =
      parts.some(({ at, size }) => at < endOf(leaf) && offset < at + size) ||
      header.some((other) => other.offset < endOf(leaf) && offset < endOf(other));
    // The insides of a mutex, say, and pointers.
    const isLocal = /\.__/.test(name) || type.kind === "opaque" || (type.kind === "int" && type.role === "pointer");
    const isPlain =
      !isLocal && type.size > 0 && type.size <= LARGEST_HEADER_ARRAY && !name.slice(scope.length).includes("[");
    if (name.startsWith(scope) && isPlain && !isTaken && !isPadding(leaf)) header.push(leaf);
  }
  return header;
}
