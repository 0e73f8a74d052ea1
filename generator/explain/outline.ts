import type { Settings } from "./settings.js";
import { count } from "../common/wording.js";
import { notesOn } from "./areas.js";
import type { Area, Explanation, RecordExplanation } from "./explanation.js";

/** A definition as the table and the diagram both present it. */
export interface Outline {
  readonly title: string;
  readonly summary: string;
  readonly doc: string | undefined;
  readonly facts: readonly (readonly [label: string, value: string])[];
  readonly areas: readonly { readonly caption?: string; readonly area: Area }[];
}

export function outline(explanation: Explanation): Outline {
  const blank = { title: `${explanation.kind} ${explanation.name}`, summary: "", doc: explanation.doc };
  switch (explanation.kind) {
    case "record":
      return { ...blank, ...outlineRecord(explanation) };
    case "enum": {
      const facts = explanation.values.map(
        ({ name, value, alias }) => [JSON.stringify(value), alias ? `${name} (alias)` : name] as const,
      );
      return { ...blank, summary: explanation.repr, facts, areas: [] };
    }
    case "union": {
      const { tag, cases, settings } = explanation;
      const where = tag.in === "header" ? "in the record header" : `at offset ${tag.offset}`;
      const summary =
        tag.in === "field" ? "tagged by a field of the record that holds it" : `tagged by ${tag.name}, ${where}`;
      const facts = cases.map(
        ({ tag, tags, record, size, flat }) =>
          [tags ?? JSON.stringify(tag), `${record}, ${sizeInWords(size, flat)}`] as const,
      );
      return { ...blank, summary, facts: [...factsOf(settings), ...facts], areas: [] };
    }
    case "layout":
    case "topic":
    case "region": {
      const areas = explanation.kind === "layout" ? explanation.areas : [];
      const captioned = areas.map((area) => ({ caption: captionOf(area), area }));
      return { ...blank, facts: factsOf(explanation.settings), areas: captioned };
    }
  }
}

function outlineRecord(record: RecordExplanation): Pick<Outline, "summary" | "facts" | "areas"> {
  const { size, align, packing, holes, bounds, settings, constants = [] } = record;
  const unused = holes.reduce((sum, hole) => sum + hole.size, 0);
  const summary = [
    sizeInWords(size, !bounds),
    `align ${align}`,
    `packing ${packing}`,
    ...(unused > 0 ? [`${count(unused, "byte")} in ${count(holes.length, "hole")}`] : []),
  ];
  const facts = [
    ...factsOf(settings),
    ...constants.map((field) => [field.name, [field.type, ...notesOn(field)].join(", ")] as const),
  ];
  return { summary: summary.join(", "), facts, areas: [{ area: record }] };
}

const factsOf = (settings: Settings = {}): Outline["facts"] =>
  Object.entries(settings).map(([key, value]) => [key, String(value)]);

const sizeInWords = (size: number, flat: boolean): string => `${count(size, "byte")}${flat ? "" : " + variable"}`;

function captionOf({ name }: Area): string {
  if (name === "start") return "from the start of the ring";
  return name === "trailer" ? "trailer, after the data" : `segment ${name}`;
}
