import { table } from "../common/table.js";
import { notesOn, partsOf } from "./areas.js";
import type { Area } from "./explanation.js";
import type { Outline } from "./outline.js";

export function toText(outlines: readonly Outline[]): string[] {
  return outlines.flatMap(({ title, summary, doc, facts, areas }, index) => [
    ...(index > 0 ? [""] : []),
    summary ? `${title}: ${summary}` : title,
    ...(doc ? doc.trim().split(/\r?\n/) : []).map((line) => `  # ${line}`),
    ...table(facts),
    ...areas.flatMap(({ caption, area }) => [...(caption ? ["", `  ${caption}:`] : []), ...areaTable(area)]),
  ]);
}

function areaTable(area: Area): string[] {
  const remarks: string[] = [""];
  const rows = partsOf(area).map((part) => {
    const place = [String(part.offset ?? "…"), String(part.size ?? "…")];
    const isField = "name" in part;
    const doc = isField && part.doc ? [`# ${part.doc.trim().replace(/\s*\n\s*/g, " ")}`] : [];
    remarks.push(isField ? [notesOn(part).join(", "), ...doc].join(" ").trim() : "");
    return isField ? [...place, part.name, part.type] : [...place, "(hole)", ""];
  });
  // Remarks stay outside the table, where one long doc would widen every row.
  const lines = table([["offset", "size", "field", "type"], ...rows], 2);
  const width = lines.reduce((widest, line) => Math.max(widest, line.length), 0);
  return lines.map((line, index) => (remarks[index] ? `${line.padEnd(width)}  ${remarks[index]}` : line));
}
