// The members of a record's struct, and the methods for what no member holds: bit ranges, and fields that share bytes.
import { isFixed } from "../../model/members.js";
import type { BitRange, Field, FixedField, FixedType, RecordModel, TailField } from "../../model/model.js";
import { type Code, paragraphs } from "../shared/code.js";
import { fieldFactsOf } from "../shared/field-facts.js";
import { rangeTypeOf } from "../shared/scalars.js";
import { isField, isOverlay, type Member, membersOf, type Overlay } from "../shared/struct-shape.js";
import { showsPresence } from "../shared/tail-shape.js";
import { heldIn } from "../shared/type-shape.js";
import { docLines } from "../shared/user-text.js";
import { emitAtomics } from "./atomics.js";
import { initialValue } from "./constants.js";
import { memberScope, type TypeNames } from "./names.js";
import { block, docComment, fieldComment, inlineFunction } from "./syntax.js";
import { compoundType, heldType, storedType, valueLiteral, valueType } from "./types.js";

export interface Struct {
  readonly record: RecordModel;
  /** Of the fixed part, by offset. The fields of a Rust union are unsafe to read, so an overlay is bytes. */
  readonly members: readonly Member[];
  readonly nameOf: (member: Member | TailField) => string;
}

export function structOf(record: RecordModel): Struct {
  const { packing, size, fields, tail } = record;
  const members = packing === "union" ? [{ offset: 0, size, fields }] : membersOf(record);
  const scope = memberScope();
  const own = new Set<Member>(members);
  const names = new Map<Member | TailField, string>(
    scope.claimAll([...fields.filter((field) => own.has(field)), ...tail], ({ name }) => name),
  );
  for (const member of members) {
    if (isField(member)) continue;
    const overlay = packing === "union" ? "bytes" : `bytes${member.offset}`;
    names.set(member, scope.claim(isOverlay(member) ? overlay : `_pad${member.offset}`));
  }
  return { record, members, nameOf: (member) => names.get(member)! };
}

/** How a struct reads and replaces the integer that holds some bit ranges. */
interface Whole {
  readonly get: string;
  readonly set: (value: string) => string;
}

function emitRange(
  label: string,
  range: BitRange,
  whole: Whole,
  [getter, setter]: readonly string[],
  names: TypeNames,
): Code[] {
  const { low, high, signed = false } = range;
  const held = rangeTypeOf(range);
  const type = held.kind === "bool" ? "bool" : valueType(held, names);
  const documented = (body: string): Code => [
    docComment(docLines(range)),
    inlineFunction(`pub fn ${getter}(&self) -> ${type}`, body),
  ];
  const set = `pub fn ${setter}(&mut self, value: ${type})`;
  const load = `let whole = ${whole.get};`;
  if (held.kind === "bool") {
    return [
      documented(`records::bit(${whole.get}, ${low})`),
      inlineFunction(set, [load, whole.set(`records::with_bit(whole, ${low}, value)`)]),
    ];
  }
  return [
    documented(`records::range(${whole.get}, ${low}, ${high}, ${signed})`),
    inlineFunction(`${set} -> records::Result<()>`, [
      load,
      `let whole = records::with_range("${label}", whole, ${low}, ${high}, ${signed}, value)?;`,
      whole.set("whole"),
      "Ok(())",
    ]),
  ];
}

function factType(type: FixedType, names: TypeNames): string {
  return type.kind === "string" ? "&'static str" : type.kind === "bool" ? "bool" : valueType(type, names);
}

/** The record's own `impl`, if it has anything to put there. */
export function emitMethods({ record, members, nameOf }: Struct, names: TypeNames): Code {
  const scope = memberScope();
  const overlays = new Map<FixedField, Overlay>(
    members.filter(isOverlay).flatMap((overlay) => overlay.fields.map((field) => [field, overlay])),
  );
  const shared = record.fields.filter((field) => overlays.has(field));
  const getters = scope.claimAll<Field>(shared, ({ name }) => name);
  const setters = scope.claimAll<Field>(shared, ({ name }) => `set_${name}`);
  const all = [...record.fields, ...record.tail];
  const rangeGetters = scope.claimAll(
    all.flatMap(({ bits }) => bits),
    ({ name }) => name,
  );

  function ofShared(field: FixedField): Code[] {
    const [overlay, type] = [overlays.get(field)!, storedType(field.type, names)];
    const place = `self.${nameOf(overlay)}, ${field.offset - overlay.offset}`;
    return [
      [
        fieldComment(field),
        inlineFunction(`pub fn ${getters.get(field)}(&self) -> ${type}`, `records::load(&${place})`),
      ],
      inlineFunction(
        `pub fn ${setters.get(field)}(&mut self, value: ${type})`,
        `records::store(&mut ${place}, &value);`,
      ),
    ];
  }

  const orDefault = (field: FixedField | TailField): string =>
    `Option::unwrap_or(self.${nameOf(field)}, ${initialValue(field, names)})`;

  function wholeOf(field: FixedField | TailField): Whole {
    if (getters.has(field)) {
      return {
        get: `Self::${getters.get(field)}(self)`,
        set: (value) => `Self::${setters.get(field)}(self, ${value});`,
      };
    }
    const member = `self.${nameOf(field)}`;
    if (showsPresence(field)) return { get: orDefault(field), set: (value) => `${member} = Some(${value});` };
    return { get: member, set: (value) => `${member} = ${value};` };
  }

  const methods = [
    ...shared.flatMap(ofShared),
    ...all.flatMap((field) =>
      field.bits.flatMap((range) => {
        const pair = [rangeGetters.get(range)!, scope.claim(`set_${range.name}`)];
        return emitRange(`${record.name}.${range.name}`, range, wholeOf(field), pair, names);
      }),
    ),
    ...all.map((field) => {
      if (!showsPresence(field) || field.default === undefined) return [];
      const type = heldType(field.type, names);
      const result = isFixed(heldIn(field.type)) ? type : type.replace("'a", "'_");
      return [
        "/// The default where it is absent.",
        inlineFunction(`pub fn ${scope.claim(field.name)}(&self) -> ${result}`, orDefault(field)),
      ];
    }),
  ];
  const facts = fieldFactsOf(record).map((fact) => [
    docComment(docLines(fact)),
    `pub const ${scope.claim(fact.name)}: ${factType(fact.type, names)} = ${valueLiteral(fact.type, fact.value, names)};`,
  ]);
  const body = paragraphs([facts, ...methods, ...emitAtomics(record, scope, names)]);
  return body && block(`impl ${compoundType(record, names, "'_")}`, body);
}
