// What a layout's positions are measured from: the start of the ring, its trailer, or one of its segments.
import type { Place, SegmentSpec } from "../../../runtime/rings/layout.js";
import { looksNumeric, readCount } from "../../source/integers.js";
import { asMapping, type Entry, type Mapping, type Scalar } from "../../source/nodes.js";
import { allOf, giveUp, mapAll, refuse } from "../../source/refusal.js";
import { didYouMean } from "../../source/suggest.js";
import { quote } from "../../source/wording.js";
import { checkName } from "../identifiers.js";

export const TRAILER = "trailer";

export interface Bases {
  readonly segments: ReadonlyMap<string, SegmentSpec>;
  readonly trailerSize: number | undefined;
}

export const isFileName = (text: string): boolean => !/[/\0]|^\.{0,2}$/.test(text) && Buffer.byteLength(text) <= 255;

export function optionalCount(body: Mapping, key: string, least: number): number | undefined {
  const scalar = body.scalar(key);
  return scalar && readCount(scalar, key, least);
}

function readSegment({ key, value }: Entry, owners: Map<string, string>): SegmentSpec {
  checkName(key, "a segment");
  if (key.word === TRAILER) refuse(key, `${quote(key.text)} cannot name a segment: positions use it for the trailer`);
  const body = asMapping(value);
  const file = body.requiredScalar("file");
  if (!isFileName(file.text)) refuse(file, `a segment's file is a name without a directory, not ${quote(file.text)}`);
  const owner = owners.get(file.text);
  if (owner !== undefined) refuse(file, `${quote(file.text)} is already the file of the segment ${quote(owner)}`);
  owners.set(file.text, key.text);
  const size = optionalCount(body, "size", 1);
  return { name: key.text, file: file.text, ...(size !== undefined && { size }) };
}

function readSegments(layout: Mapping): Map<string, SegmentSpec> {
  const written = layout.mapping("segments");
  if (written?.entries.size === 0) refuse(written, "segments is empty; list the ring's files, or remove it");
  const owners = new Map<string, string>();
  const segments = mapAll(layout.members("segments"), (entry) => readSegment(entry, owners));
  if (written?.incomplete) giveUp();
  return new Map(segments.map((segment) => [segment.name, segment]));
}

export function readBases(layout: Mapping): Bases {
  const [segments, trailerSize] = allOf(
    () => readSegments(layout),
    () => optionalCount(layout, "trailer_size", 1),
  );
  return { segments, trailerSize };
}

export function readPlace(position: Scalar, { segments, trailerSize }: Bases): Place {
  const { text } = position;
  if (looksNumeric(text)) {
    const at = readCount(position, "an offset", 0);
    const [first] = segments.keys();
    if (first !== undefined)
      refuse(position, `with segments, a position says which one it is in, as in ${first}+${at}`);
    return { at };
  }
  const plus = text.indexOf("+");
  if (plus < 0) {
    const fix = position.word === TRAILER || segments.has(text) ? `; did you mean "${text}+0"?` : "";
    refuse(position, `expected a position such as 64, trailer+128 or <segment>+64, found ${quote(text)}${fix}`);
  }
  const base = position.part(0, plus);
  const at = readCount(position.part(plus + 1), "an offset", 0);
  if (segments.has(base.text)) return { base: base.text, at };
  if (base.word !== TRAILER) {
    refuse(base, `unknown segment ${quote(base.text)}${didYouMean(base, [TRAILER, ...segments.keys()])}`);
  }
  if (trailerSize === undefined) refuse(base, "this layout has no trailer; give it a trailer_size");
  return { base: TRAILER, at };
}

export const spellPlace = ({ base, at }: Place): string => (base === undefined ? `${at}` : `${base}+${at}`);

export const inBase = (base: string | undefined): { base?: string } => (base === undefined ? {} : { base });
