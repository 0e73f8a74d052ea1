// Where each default goes in a payload, so that a reader in any language can fill in what an older ring lacks.
import type { Fallback } from "../../runtime/evolution/upgrade.js";
import { isFixed, leafOf, memoize, reachedBy, type TypeModel } from "./members.js";
import type { Constant, Field, PayloadModel, RecordModel, TailField, UnionCase, UnionModel } from "./model.js";
import { encodeText, storedBytes, varintBytes } from "./stored-bytes.js";

/** A case with more tags than this gets no defaults, since each tag takes entries of its own. */
const MOST_TAGS = 256n;

type Placed = Omit<Fallback, "tag" | "tagAt">;

/** A field that holds records has a default if all of theirs do. */
function fixedDefault({ type, default: value }: Field): Buffer | undefined {
  if (!isFixed(type)) return undefined;
  if (value !== undefined) return storedBytes(type, value);
  const leaf = leafOf(type);
  if (leaf.kind !== "record") return undefined;
  const element = Buffer.alloc(leaf.size);
  for (const field of leaf.record.fields) {
    const bytes = fixedDefault(field);
    if (bytes === undefined) return undefined;
    bytes.copy(element, field.offset);
  }
  return Buffer.alloc(type.size, element);
}

/** The bytes of the default of a text or a varint, unless another field describes them. */
export function defaultBytes({ type, default: value }: TailField): Buffer | undefined {
  if (type.kind === "varint") return value === undefined ? undefined : varintBytes(value as bigint, type.value.signed);
  if (type.kind !== "sequence") return undefined;
  const { content, count } = type;
  if (content.kind !== "string" || typeof value !== "string" || count.kind === "amount") return undefined;
  const text = encodeText(count.kind === "terminator" ? `${value}\0` : value, content.encoding);
  if (count.kind === "until") return Buffer.concat([text, Buffer.from(count.mark, "hex")]);
  if (count.kind !== "prefix") return text;
  const units = BigInt(text.length / encodeText("\0", content.encoding).length);
  const prefix =
    count.type.kind === "int" ? storedBytes(count.type, units) : varintBytes(units, count.type.value.signed);
  return Buffer.concat([prefix, text]);
}

/** The defaults in a record's fixed part, at any depth. */
const fixedFallbacks: (record: RecordModel) => Placed[] = memoize((record) =>
  record.fields.flatMap((field) => {
    const bytes = field.overlaps || record.packing === "union" ? undefined : fixedDefault(field);
    const own = bytes
      ? [{ record: record.name, field: field.name, at: field.offset, bytes: bytes.toString("hex") }]
      : [];
    const leaf = leafOf(field.type);
    if (leaf.kind !== "record" || leaf.size === 0) return own;
    const count = field.type.size / leaf.size;
    const nested = fixedFallbacks(leaf.record).flatMap((inner) => {
      const at = field.offset + inner.at!;
      if (inner.count === undefined && count > 1) return { ...inner, at, count, stride: leaf.size };
      return Array.from({ length: count }, (_, index) => ({ ...inner, at: at + index * leaf.size }));
    });
    return [...own, ...nested];
  }),
);

const isZeros = ({ bytes }: Pick<Placed, "bytes">): boolean => /^0*$/.test(bytes);

/**
 * The defaults of variable fields, which go after an older payload's last byte. Its length does not show how much of it
 * is the record's padding, nor whether a condition holds. Zeros are right in any place, and bytes past the end are ignored.
 */
function appendedFallbacks({ name, tail, endAlign }: RecordModel): Placed[] {
  return tail.reduceRight((later: Placed[], field) => {
    const bytes = (isFixed(field.type) ? fixedDefault(field) : defaultBytes(field))?.toString("hex");
    if (bytes === undefined) return later;
    const isPlaced = field.align >= endAlign && (!field.condition || later.length === 0);
    if (!isPlaced && ![{ bytes }, ...later].every(isZeros)) return later;
    return [{ record: name, field: field.name, bytes, ...(field.align > 1 && { stride: field.align }) }, ...later];
  }, []);
}

function rootFallbacks(record: RecordModel): Placed[] {
  const all = [...fixedFallbacks(record), ...appendedFallbacks(record)];
  return all.map((each) => (each.record === record.name ? { ...each, size: record.size } : each));
}

function caseFallbacks({ tag }: UnionModel, { record, tags }: UnionCase): Fallback[] | undefined {
  const tagCount = tags.reduce((sum, { low, high }) => sum + high - low + 1n, 0n);
  if (tag.in !== "payload" || tag.reference.range || tagCount > MOST_TAGS) return undefined;
  const { type, offset: tagAt } = tag.field;
  return tags
    .flatMap(
      ({ low, high, text }): string | Constant[] =>
        text ?? Array.from({ length: Number(high - low) + 1 }, (_, n) => low + BigInt(n)),
    )
    .flatMap((value) => {
      const bytes = storedBytes(type, value).toString("hex");
      return rootFallbacks(record).map((each) => ({ ...each, tag: bytes, tagAt }));
    });
}

/** The definitions that the record holds where their place is not known beforehand, or is another field's too. */
function unplacedIn(record: RecordModel): TypeModel[] {
  const shared = record.fields.filter(({ overlaps }) => overlaps || record.packing === "union");
  return [...record.tail, ...shared].flatMap(({ type }) => {
    const leaf = leafOf(type);
    return "record" in leaf ? [...reachedBy(leaf.record)] : leaf.kind === "choice" ? [...reachedBy(leaf.union)] : [];
  });
}

/** In the order in which they are applied. A field has entries only if they cover every place where it can be. */
export const fallbacksOf: (payload: PayloadModel) => Fallback[] = memoize((payload) => {
  if (payload.kind === "bytes") return [];
  const unplaced = [...reachedBy(payload)].flatMap((model) => (model.kind === "record" ? unplacedIn(model) : []));
  const excluded = new Set(unplaced.map(({ name }) => name));
  const ofCase = (union: UnionModel, each: UnionCase): Fallback[] => {
    const fallbacks = caseFallbacks(union, each);
    if (!fallbacks) for (const { name } of reachedBy(each.record)) excluded.add(name);
    return fallbacks ?? [];
  };
  const all =
    payload.kind === "record" ? rootFallbacks(payload) : payload.cases.flatMap((each) => ofCase(payload, each));
  return all.filter(({ record }) => !excluded.has(record));
});
