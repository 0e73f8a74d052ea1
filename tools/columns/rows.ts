// The records at a path within another, such as the messages in a capture's packets.
import { OptionError } from "../../generator/common/failure.js";
import { casesOf, type RecordShape, type Shape, type UnionShape } from "../internals.js";
import { nameOf, type Row } from "./table.js";

export interface RowView {
  /** Absent for a raw payload. */
  readonly $type?: string;
  readonly $at: number;
  readonly $end: number;
}

type Visit = (view: RowView) => void;
type Walk = (value: unknown, visit: Visit) => void;

/** A field, or the payload itself. */
type Holder = Shape | { readonly union: UnionShape };

/** Goes through arrays, and through each case of a union that has the next field. What is absent or null has no rows. */
export class RowPath {
  /** What the rows may be, by name. */
  readonly rows = new Map<string, Row>();
  readonly walk: Walk;
  private readonly path: readonly string[];
  /** So that a record which many others hold is gone through once. */
  private readonly known: Map<RecordShape, Walk | undefined>[];
  /** The furthest step that was tried, and the records in which it was. */
  private tried = { step: 0, records: [] as RecordShape[] };

  constructor(shape: Holder, path: readonly string[]) {
    this.path = path;
    this.known = path.map(() => new Map());
    this.walk = this.through(shape, 0) ?? this.refuse();
  }

  /** Gives nothing if no row lies that way. */
  private through(shape: Holder, step: number): Walk | undefined {
    if (typeof shape === "string") return undefined;
    if ("array" in shape) {
      const each = this.through(shape.array, step);
      return (
        each &&
        ((array, visit) => {
          for (const element of array as Iterable<unknown>) if (element !== null) each(element, visit);
        })
      );
    }
    const records = "record" in shape ? [shape.record] : "union" in shape ? casesOf(shape.union) : [];
    if (step === this.path.length && records.length > 0) {
      const rows: Row[] = records.map((record) => ({ record }));
      if ("union" in shape) rows.push({ unlistedIn: shape.union });
      for (const row of rows) this.rows.set(nameOf(row), row);
      return (view, visit) => visit(view as RowView);
    }
    const walks = new Map(records.map((record) => [record.name, this.into(record, step)]));
    if (![...walks.values()].some(Boolean)) return undefined;
    return (view, visit) => walks.get((view as RowView).$type!)?.(view, visit);
  }

  private into(record: RecordShape, step: number): Walk | undefined {
    const [name, known] = [this.path[step]!, this.known[step]!];
    if (known.has(record)) return known.get(record);
    if (step > this.tried.step) this.tried = { step, records: [] };
    if (step === this.tried.step) this.tried.records.push(record);
    const next = Object.hasOwn(record.fields, name) ? this.through(record.fields[name]!, step + 1) : undefined;
    const walk: Walk = (view, visit) => {
      const value = (view as Record<string, unknown>)[name];
      if (value !== null && value !== undefined) next!(value, visit);
    };
    return known.set(record, next && walk).get(record);
  }

  private refuse(): never {
    const { step, records } = this.tried;
    const choices = records.flatMap(({ fields }) => Object.keys(fields).filter((name) => holdsRecords(fields[name]!)));
    const where = records.length > 0 ? records.map(({ name }) => name).join(", ") : "the payload";
    const advice = choices.length > 0 ? `; there is ${[...new Set(choices)].join(", ")}` : "";
    const cause = `no field of ${where} that holds records is named ${JSON.stringify(this.path[step])}${advice}`;
    throw new OptionError((option) => `${option("rows")}: ${cause}`);
  }
}

const holdsRecords = (shape: Shape): boolean =>
  typeof shape === "object" && ("array" in shape ? holdsRecords(shape.array) : "record" in shape || "union" in shape);
