import { isFlat } from "../model/members.js";
import type { EnumModel, RecordModel, UnionModel } from "../model/model.js";
import { spellAmount } from "../model/references.js";
import { spellType } from "../model/reprs.js";
import { tagTypeOf } from "../model/union-tags.js";
import type { Definition } from "../definitions.js";
import { layoutSettings, regionSettings, topicSettings } from "./settings.js";
import { jsonValue, recordSettings, spellCaseTags } from "./spell-type.js";
import { explainField, layoutAreas, recordArea } from "./areas.js";
import type { Explanation } from "./explanation.js";

type Details<Kind> = Omit<Extract<Explanation, { kind: Kind }>, "kind" | "name">;

export function explainDefinition(definition: Definition): Explanation {
  const named = { name: definition.name, ...(definition.doc && { doc: definition.doc }) };
  switch (definition.kind) {
    case "record":
      return { kind: "record", ...named, ...explainRecord(definition) };
    case "enum":
      return { kind: "enum", ...named, ...explainEnum(definition) };
    case "union":
      return { kind: "union", ...named, ...explainUnion(definition) };
    case "layout":
      return { kind: "layout", ...named, settings: layoutSettings(definition), areas: layoutAreas(definition) };
    case "topic":
      return { kind: "topic", ...named, settings: topicSettings(definition) };
    case "region":
      return { kind: "region", ...named, settings: regionSettings(definition) };
  }
}

function explainRecord(record: RecordModel): Details<"record"> {
  const { packing, size, align, minSize, maxSize, constants } = record;
  const settings = recordSettings(record);
  return {
    packing,
    size,
    align,
    ...(!isFlat(record) && { bounds: { min: minSize, max: Number.isSafeInteger(maxSize) ? maxSize : null } }),
    ...(Object.keys(settings).length > 0 && { settings }),
    ...(constants.length > 0 && { constants: constants.map((field) => explainField(field, null)) }),
    ...recordArea(record),
  };
}

const explainEnum = ({ repr, values, aliases }: EnumModel): Details<"enum"> => ({
  repr: spellType(repr),
  size: repr.size,
  values: [
    ...values.map(({ name, value }) => ({ name, value: jsonValue(value, repr) })),
    ...aliases.map(({ name, value }) => ({ name, value: jsonValue(value, repr), alias: true as const })),
  ],
});

function explainUnion(union: UnionModel): Details<"union"> {
  const { tag, byteLength } = union;
  const type = tagTypeOf(union);
  return {
    tag:
      tag.in === "payload"
        ? { name: tag.reference.name, in: tag.in, offset: tag.field.offset }
        : tag.in === "header"
          ? tag
          : { in: tag.in },
    ...(byteLength && { settings: { byte_length: spellAmount(byteLength) } }),
    cases: union.cases.map(({ value, tags, record }) => ({
      tag: tags[0]!.text ?? jsonValue(value, type),
      ...((tags.length > 1 || tags[0]!.high !== value) && { tags: spellCaseTags(tags, type) }),
      record: record.name,
      size: record.size,
      flat: isFlat(record),
    })),
  };
}
