// Records, enums and unions. They refer to each other, so they are compared in one file.
import { spellRange } from "../model/declaration.js";
import { definitionOf, isFixed, leafOf, type TypeModel } from "../model/members.js";
import type { BitRange, EnumModel, RecordModel, TagRange, Type, UnionCase, UnionModel } from "../model/model.js";
import { spellAmount } from "../model/references.js";
import { spellType, storedAs } from "../model/reprs.js";
import { tagTypeOf } from "../model/union-tags.js";
import { spellCaseTags, spellFieldType, spellValue } from "../explain/spell-type.js";
import { breaking, type Change, changed, compareLists, compatible, type Verdict } from "./change.js";
import { compareTraits, fieldsOf, type PlacedField, placeOf, recordTraits, type Traits } from "./traits.js";

export function compareModels(before: TypeModel, after: TypeModel, isUpgraded = false): Change[] {
  if (before.kind === "enum" && after.kind === "enum") return compareEnums(before, after);
  if (before.kind === "record" && after.kind === "record") return compareRecords(before, after, isUpgraded);
  if (before.kind === "union" && after.kind === "union") return compareUnions(before, after);
  return changed(breaking, after.name, "kind", before.kind, after.kind);
}

/** Whether the record's own length lets older readers pass over what was added, and newer ones do without it. */
function isExtended(before: RecordModel, after: RecordModel): boolean {
  const mayBeLonger = before.block !== undefined || (before.byteLength !== undefined && before.tail.length === 0);
  return mayBeLonger && after.block !== undefined && after.block.least <= before.size;
}

/** `isUpgraded` says that its readers are told the writer's schema, and have accepted this change. */
function compareRecords(before: RecordModel, after: RecordModel, isUpgraded: boolean): Change[] {
  const mayGrow = after.size > before.size && (isUpgraded || isExtended(before, after));
  const harmless = [
    ...((after.block?.least ?? after.size) <= before.size ? ["min_block_length"] : []),
    ...(isUpgraded ? ["align"] : []),
  ];
  return [
    ...compareFields(after.name, fieldsOf(before), fieldsOf(after), isUpgraded),
    ...changed(mayGrow ? compatible : breaking, after.name, "size", before.size, after.size),
    ...compareTraits(after.name, recordTraits(before), recordTraits(after), harmless),
  ];
}

export function compareFields(
  owner: string,
  before: readonly PlacedField[],
  after: readonly PlacedField[],
  isUpgraded = false,
): Change[] {
  const subject = ({ name }: PlacedField): string => `${owner}.${name}`;
  return compareLists(before, after, {
    subject,
    key: ({ key }) => key,
    compare: (old, now) => [
      ...compareTypes(subject(now), old.type, now.type),
      ...compareTraits(subject(now), old.traits, now.traits, [
        "as",
        "default",
        "cap",
        ...["fill", "time", "atomic"].filter((key) => !old.traits[key]),
      ]),
      ...compareBits(subject(now), old.bits, now.bits),
    ],
    added(field) {
      const { offset, expect, const: constant } = field.traits;
      if (constant) return compatible(subject(field), "added as a constant");
      if (!offset) return (isUpgraded ? compatible : breaking)(subject(field), "added as a variable field");
      // A field that displaces another, or makes the record longer, is reported through those changes.
      return expect
        ? breaking(subject(field), `added at offset ${offset.shown}, with a constant that older writers do not set`)
        : compatible(subject(field), `added at offset ${offset.shown}`);
    },
    removed(field) {
      const { offset, const: constant } = field.traits;
      return (constant ? compatible : breaking)(
        subject(field),
        offset ? `removed from offset ${offset.shown}` : "removed",
      );
    },
  });
}

function compareBits(owner: string, before: readonly BitRange[], after: readonly BitRange[]): Change[] {
  const subject = ({ name }: BitRange): string => `${owner}.${name}`;
  return compareLists(before, after, {
    subject,
    key: spellRange,
    compare: (old, now) => [
      ...changed(breaking, subject(now), "bits", spellRange(old), spellRange(now)),
      ...changed(breaking, subject(now), "signed", old.signed ?? false, now.signed ?? false),
      ...(old.enum && now.enum
        ? compareReferences(subject(now), "enum", old.enum, now.enum, compareEnums)
        : changed(compatible, subject(now), "enum", old.enum?.name, now.enum?.name)),
    ],
    added: (range) => compatible(subject(range), `added as bits ${spellRange(range)}`),
    removed: (range) => breaking(subject(range), `removed from bits ${spellRange(range)}`),
  });
}

function compareTypes(subject: string, before: Type, after: Type): Change[] {
  const [old, now] = [spellFieldType(before), spellFieldType(after)];
  const retyped = (verdict: Verdict): Change[] => changed(verdict, subject, "type", old, now);
  const dimensions = (spelled: string): string => spelled.replace(/^\w+/, "");
  if (dimensions(old) !== dimensions(now)) return retyped(breaking);
  const [oldLeaf, leaf] = [leafOf(before), leafOf(after)];
  const [oldModel, model] = [definitionOf(oldLeaf), definitionOf(leaf)];
  if (oldModel && oldModel.kind === model?.kind)
    return compareReferences(subject, "type", oldModel, model, compareModels);
  // An enum is its integer on the wire.
  const stored = (type: Type): string => spellFieldType(isFixed(type) ? storedAs(type) : type);
  return retyped(stored(oldLeaf) === stored(leaf) ? compatible : breaking);
}

/** Many fields may swap one type for the same other, at every level of nesting. */
const verdicts = new WeakMap<object, WeakMap<object, boolean>>();

/** For a use of a definition. While it keeps its name, its changes are reported once, under that name. */
export function compareReferences<T extends { readonly name: string }>(
  subject: string,
  what: string,
  before: T,
  after: T,
  compare: (before: T, after: T) => Change[],
): Change[] {
  if (before.name === after.name) return [];
  const known = verdicts.get(before) ?? new WeakMap<object, boolean>();
  const breaks = known.get(after) ?? compare(before, after).some((change) => change.breaking);
  verdicts.set(before, known.set(after, breaks));
  return changed(breaks ? breaking : compatible, subject, what, before.name, after.name);
}

function compareEnums(before: EnumModel, after: EnumModel): Change[] {
  const subject = ({ name }: { name: string }): string => `${after.name}.${name}`;
  const spell = (value: bigint): string => spellValue(value, after.repr);
  const namesOf = ({ values, aliases }: EnumModel): { name: string; value: bigint; isAlias: boolean }[] => [
    ...values.map((entry) => ({ ...entry, isAlias: false })),
    ...aliases.map((entry) => ({ ...entry, isAlias: true })),
  ];
  const listed = new Set(after.values.map(({ value }) => value));
  return [
    ...changed(breaking, after.name, "repr", spellType(before.repr), spellType(after.repr)),
    ...compareLists(namesOf(before), namesOf(after), {
      subject,
      key: ({ value }) => String(value),
      compare: (old, now) => [
        ...changed(breaking, subject(now), "value", spell(old.value), spell(now.value)),
        ...changed(compatible, subject(now), "alias", old.isAlias, now.isAlias),
      ],
      added: (entry) => compatible(subject(entry), `added as ${spell(entry.value)}`),
      removed: ({ name, value }) =>
        compatible(
          subject({ name }),
          listed.has(value) ? "removed" : `removed; ${spell(value)} is read as an unlisted value`,
        ),
    }),
  ];
}

function tagPlaceOf({ tag }: UnionModel): string {
  if (tag.in !== "payload") return tag.in === "header" ? `header.${tag.name}` : "a field of the record that holds it";
  const { range } = tag.reference;
  return `the field at offset ${tag.field.offset}${range ? `, bits ${spellRange(range)}` : ""}`;
}

/** Both lists are in ascending order, and no two ranges of one touch. */
function coversAll(tags: readonly TagRange[], others: readonly TagRange[]): boolean {
  let index = 0;
  return others.every(({ low, high }) => {
    while (index < tags.length && tags[index]!.high < low) index++;
    return index < tags.length && tags[index]!.low <= low && high <= tags[index]!.high;
  });
}

function compareUnions(before: UnionModel, after: UnionModel): Change[] {
  const lengthOf = ({ byteLength: length }: UnionModel): Traits =>
    length
      ? {
          byte_length: {
            shown: spellAmount(length),
            meaning: `${length.scale} ${placeOf(length.reference)} ${length.addend}`,
          },
        }
      : {};
  const casesOf = (union: UnionModel): (UnionCase & { name: string; spelled: string })[] =>
    union.cases.map((each) => ({
      ...each,
      name: each.record.name,
      spelled: spellCaseTags(each.tags, tagTypeOf(union)),
    }));
  const subject = ({ name }: { name: string }): string => `${after.name}.${name}`;
  return [
    ...changed(breaking, after.name, "tag", tagPlaceOf(before), tagPlaceOf(after)),
    ...compareTraits(after.name, lengthOf(before), lengthOf(after)),
    ...compareLists(casesOf(before), casesOf(after), {
      subject,
      key: ({ spelled }) => spelled,
      compare: (old, now) => [
        ...changed(
          coversAll(now.tags, old.tags) ? compatible : breaking,
          subject(now),
          "tag",
          old.spelled,
          now.spelled,
        ),
        ...compareReferences(subject(now), "record", old.record, now.record, compareModels).filter((c) => c.breaking),
      ],
      added: (entry) => compatible(subject(entry), `added with tag ${entry.spelled}`),
      removed: (entry) => breaking(subject(entry), `removed, so tag ${entry.spelled} is no longer understood`),
    }),
  ];
}
