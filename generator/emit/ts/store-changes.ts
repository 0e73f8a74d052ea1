// How an update of another program's region stores what was changed. The runtime's file of this name has the rule.
import { reachedBy } from "../../model/members.js";
import type { FixedType, RecordModel, RegionModel } from "../../model/model.js";
import { countersOf } from "../../model/region/read-lock.js";
import { innermost } from "../../model/reprs.js";
import { scalarOf } from "../shared/scalars.js";
import type { Span } from "../shared/struct-shape.js";
import type { ModuleScope } from "./module-scope.js";
import { array, block, literal, plus, pure, withConstants } from "./syntax.js";

/** Up to here, each number or byte gets a line of its own. */
const LONGEST_SPELLED = 512;
const MOST_LINES = 64;
const ARRAYS: Readonly<Record<number, string>> = { 1: "bytes", 2: "halves", 4: "words", 8: "wide" };

const widthOf = (leaf: FixedType): number => (scalarOf(leaf) && leaf.size in ARRAYS ? leaf.size : 1);

/** The name of the runtime's `RecordNumbers`. */
function describeNumbers(scope: ModuleScope, record: RecordModel): string {
  return scope.helper(`${record.name}$$numbers`, (name) => {
    const runs = record.fields.map(({ offset, type }) => {
      const leaf = innermost(type);
      const run = `${offset}, ${type.size / leaf.size}, ${leaf.size}`;
      if (leaf.kind === "record") return leaf.size > 0 && `[${run}, ${describeNumbers(scope, leaf.record)}]`;
      return widthOf(leaf) > 1 && `[${run}]`;
    });
    return `const ${name}: $topics.RecordNumbers = ${array(runs)};`;
  });
}

/** Each number, and each byte of the other fields. */
function piecesOf({ fields }: RecordModel, start: number): Span[] {
  return fields.flatMap(({ offset, type }) => {
    const leaf = innermost(type);
    const size = leaf.kind === "record" ? leaf.size : widthOf(leaf);
    return Array.from({ length: size && type.size / size }, (_, n) => start + offset + n * size).flatMap((at) =>
      leaf.kind === "record" ? piecesOf(leaf.record, at) : { offset: at, size },
    );
  });
}

/** Pieces that are each aligned in every record, and that fill their bytes once. */
function plainPiecesOf({ record, at }: RegionModel): Span[] | undefined {
  if (at % 8 !== 0 || record.size % 8 !== 0 || record.size > LONGEST_SPELLED) return undefined;
  if ([...reachedBy(record)].some((model) => model.kind === "record" && model.fields.some((field) => field.overlaps))) {
    return undefined;
  }
  const pieces = piecesOf(record, 0);
  return pieces.length <= MOST_LINES && pieces.every(({ offset, size }) => offset % size === 0) ? pieces : undefined;
}

function storePiece({ offset, size }: Span, toOld: number): string {
  const [name, index] = [ARRAYS[size]!, offset / size];
  const compared = Math.min(size, 4);
  const differs = (size === 8 ? [offset, offset + 4] : [offset]).map(
    (at) => `${ARRAYS[compared]}[${at / compared}] !== ${ARRAYS[compared]}[${(at + toOld) / compared}]`,
  );
  return `if (${differs.join(" || ")}) ${name}There[${plus(`${name}At`, index)}] = ${name}[${index}]!;`;
}

/** The runtime's `StoreChanges`. */
export function storeChanges(scope: ModuleScope, region: RegionModel): string {
  const { record, lock } = region;
  const counters = countersOf(lock);
  const pieces = plainPiecesOf(region)?.filter(({ offset }) =>
    counters.every(({ at, size }) => offset < at || offset >= at + size),
  );
  if (!pieces?.length) {
    const reserved = literal(counters.map(({ at, size }) => [at, size]));
    return pure(`$topics.changeStorer(${record.size}, ${describeNumbers(scope, record)}, ${reserved})`);
  }
  const constants = Object.entries(ARRAYS).flatMap(([size, name]): [string, string][] => [
    [name, `draft.${name}`],
    [`${name}There`, `to.${name}`],
    [`${name}At`, size === "1" ? "record" : `record / ${size}`],
  ]);
  const stores = pieces.map((piece) => storePiece(piece, record.size + 8));
  return block("(draft, to, record) =>", withConstants(Object.fromEntries(constants), stores));
}
