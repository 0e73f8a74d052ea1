// What is compared of a field or a record, in a form that renaming the fields that it refers to does not change.
import { spellRange } from "../model/declaration.js";
import type { BitRange, RecordModel, Reference, TailField, Type } from "../model/model.js";
import type { Settings } from "../explain/settings.js";
import { type AnyField, fieldSettings, recordSettings, spellConstant, spellCount } from "../explain/spell-type.js";
import { breaking, type Change, changed, compatible } from "./change.js";

interface Trait {
  readonly shown: Settings[string];
  /** The same with a field's place in the stead of its name. */
  readonly meaning: Settings[string];
}

export type Traits = Readonly<Partial<Record<string, Trait>>>;

export interface PlacedField {
  readonly name: string;
  /** By which it is recognised under a new name. */
  readonly key: string;
  readonly type: Type;
  readonly bits: readonly BitRange[];
  readonly traits: Traits;
}

/** The keys whose values hold a field's name. */
const REFERRING = ["length", "byte_length", "block_length", "tag"];

/** `tailIndexes` is needed for a reference into the variable part. */
export function placeOf({ path: [root], offset, range }: Reference, tailIndexes?: Map<TailField, number>): string {
  const place = "offset" in root ? root.offset + offset : `#${tailIndexes?.get(root)}+${offset}`;
  return `@${place}:${range ? spellRange(range) : ""}`;
}

class Places {
  readonly #tailIndexes: Map<TailField, number>;
  readonly #needs: readonly string[];
  readonly #byName: Map<string, string>;

  constructor({ tail, derived, imposed, needs }: RecordModel) {
    this.#needs = needs;
    this.#tailIndexes = new Map(tail.map((field, index) => [field, index]));
    this.#byName = new Map([...derived, ...imposed].map(({ reference }) => [reference.name, this.of(reference)]));
  }

  /** An outer value goes by its turn in the record. The field that holds the record says which value that is. */
  of(reference: Reference): string {
    const { outer } = reference;
    return outer === undefined ? placeOf(reference, this.#tailIndexes) : `^${this.#needs.indexOf(outer)}`;
  }

  traitsOf(settings: Partial<Settings>): Record<string, Trait> {
    const placed = (text: string): string => text.replace(/[A-Za-z_][\w.]*/g, (name) => this.#byName.get(name) ?? name);
    return Object.fromEntries(
      Object.entries(settings).flatMap(([key, shown]) =>
        shown === undefined ? [] : [[key, { shown, meaning: REFERRING.includes(key) ? placed(String(shown)) : shown }]],
      ),
    );
  }
}

export const recordTraits = (record: RecordModel): Traits => new Places(record).traitsOf(recordSettings(record));

export function fieldsOf(record: RecordModel): PlacedField[] {
  const places = new Places(record);
  const place = (field: AnyField, key: string, position: Settings): PlacedField => {
    const traits = places.traitsOf({
      ...position,
      length: spellCount(field.type),
      ...fieldSettings(field),
      expect: "expect" in field && field.expect !== undefined ? spellConstant(field.expect) : undefined,
      fill: "fill" in field ? field.fill : undefined,
    });
    const condition = "condition" in field ? field.condition : "when" in field ? field.when : undefined;
    if (condition) {
      const { reference, operator, value } = condition;
      traits.if = { shown: traits.if!.shown, meaning: `${places.of(reference)} ${operator} ${value}` };
    }
    if ("supplies" in field) {
      const { supplies } = field;
      const shown = supplies.map(({ name }) => name).join(", ");
      traits["outer values"] = { shown, meaning: supplies.map((each) => places.of(each)).join() };
    }
    return { name: field.name, key, type: field.type, bits: "bits" in field ? field.bits : [], traits };
  };
  return [
    ...record.fields.map((field) => place(field, `${field.offset} ${field.type.size}`, { offset: field.offset })),
    ...record.constants.map((field) => place(field, `= ${field.value}`, {})),
    ...record.tail.map((field, index) => place(field, `#${index}`, { "place among the variable fields": index + 1 })),
  ];
}

/** Where only the place of a field that is referred to differs, that field's own change says so. */
export function compareTraits(subject: string, before: Traits, after: Traits, harmless: string[] = []): Change[] {
  return Object.keys({ ...before, ...after })
    .filter((key) => before[key]?.meaning !== after[key]?.meaning)
    .flatMap((key) =>
      changed(harmless.includes(key) ? compatible : breaking, subject, key, before[key]?.shown, after[key]?.shown),
    );
}
