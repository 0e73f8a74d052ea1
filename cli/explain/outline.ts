import { count } from "../support/wording.js";
import type { Area, Explanation } from "./explanation.js";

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
    case "record": {
      const { size, align, packing, fields, holes } = explanation;
      const unused = holes.reduce((sum, hole) => sum + hole.size, 0);
      const summary = [
        sizeInWords(size, !fields.some((field) => field.size === null)),
        `align ${align}`,
        `packing ${packing}`,
        ...(unused > 0 ? [`${count(unused, "byte")} in ${count(holes.length, "hole")}`] : []),
      ];
      return { ...blank, summary: summary.join(", "), facts: [], areas: [{ area: explanation }] };
    }
    case "enum": {
      const facts = explanation.values.map(({ name, value }) => [JSON.stringify(value), name] as const);
      return { ...blank, summary: explanation.repr, facts, areas: [] };
    }
    case "union": {
      const { tag, cases } = explanation;
      const where = tag.in === "header" ? "in the record header" : `at offset ${tag.offset}`;
      const facts = cases.map(
        ({ tag, record, size, flat }) => [JSON.stringify(tag), `${record}, ${sizeInWords(size, flat)}`] as const,
      );
      return { ...blank, summary: `tagged by ${tag.name}, ${where}`, facts, areas: [] };
    }
    case "layout":
    case "topic": {
      const facts = Object.entries(explanation.settings).map(([key, value]) => [key, String(value)] as const);
      const areas = explanation.kind === "layout" ? explanation.areas : [];
      return { ...blank, facts, areas: areas.map((area) => ({ caption: captionOf(area), area })) };
    }
  }
}

const sizeInWords = (size: number, flat: boolean): string => `${count(size, "byte")}${flat ? "" : " + variable"}`;

function captionOf({ name }: Area): string {
  if (name === "start") return "from the start of the ring";
  return name === "trailer" ? "trailer, after the data" : `segment ${name}`;
}
