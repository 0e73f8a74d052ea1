import { readCount } from "../source/integers.js";
import { asScalar, type Mapping, type Scalar } from "../source/nodes.js";
import { mapAll, refuse } from "../source/refusal.js";
import { quote } from "../source/wording.js";
import type { BitRange, FixedType } from "./model.js";
import { spellType } from "./reprs.js";

function readEnds(range: Scalar): [low: number, high: number] {
  if (!/^\+?\d\w*\s*(-\s*\d\w*)?$/.test(range.text)) {
    refuse(range, `expected a bit such as 7 or a range such as 0-3, found ${quote(range.text)}`);
  }
  const dash = range.text.indexOf("-");
  const low = readCount(dash < 0 ? range : range.part(0, dash), "a bit", 0);
  const high = dash < 0 ? low : readCount(range.part(dash + 1), "a bit", 0);
  if (low > high) refuse(range, `a range starts at its lowest bit; did you mean ${high}-${low}?`);
  return [low, high];
}

export function readBits(options: Mapping, type: FixedType): BitRange[] {
  if (!options.has("bits")) return [];
  if (type.kind !== "int") refuse(options.keySpan("bits"), `bits are parts of an integer, not of ${spellType(type)}`);
  const width = type.size * 8;
  const ranges: BitRange[] = [];
  mapAll(options.members("bits"), ({ key, value }) => {
    const [low, high] = readEnds(asScalar(value));
    if (high >= width) refuse(value, `bit ${high} is outside ${spellType(type)}, whose bits are 0 to ${width - 1}`);
    const other = ranges.find((range) => range.low <= high && low <= range.high);
    if (other) refuse(value, `${quote(key.text)} overlaps ${quote(other.name)} at bit ${Math.max(low, other.low)}`);
    ranges.push({ name: key.text, low, high });
  });
  return ranges;
}

export const spellRange = ({ low, high }: BitRange): string => (low === high ? `${low}` : `${low}-${high}`);
