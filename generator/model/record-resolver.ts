import { MAX_NESTING } from "../source/limits.js";
import { asMapping, type Scalar } from "../source/nodes.js";
import { attempt, giveUp, refuse } from "../source/refusal.js";
import { quote } from "../source/wording.js";
import type { TypeContext } from "./field-type.js";
import { leafTypesOf, memoize } from "./members.js";
import type { Endian, RecordModel } from "./model.js";
import type { DefinitionOf, Namespace } from "./namespace.js";
import { readRecord } from "./read-record.js";

type RecordDefinition = DefinitionOf<"record">;

/** 1 for a record that contains no other. */
const depthOf: (record: RecordModel) => number = memoize((record) => {
  const depths = leafTypesOf(record).map((leaf) => (leaf.kind === "record" ? depthOf(leaf.record) : 0));
  return 1 + Math.max(0, ...depths);
});

/** Checks one file's records, each before those that contain it, in whatever order the file has them. */
export class RecordResolver {
  /** Each comes after the records that it contains. */
  readonly records: RecordModel[] = [];
  readonly context: TypeContext;
  readonly #started = new Set<RecordDefinition>();
  readonly #cyclic = new Set<RecordDefinition>();
  readonly #open: RecordDefinition[] = [];

  constructor(names: Namespace, endian: Endian) {
    this.context = { names, endian, record: (definition, reference) => this.#nested(definition, reference) };
  }

  resolve(definition: RecordDefinition): void {
    if (definition.owner !== this.context.names || this.#started.has(definition)) return;
    this.#started.add(definition);
    this.#open.push(definition);
    definition.model = attempt(() => readRecord(definition.key, asMapping(definition.value), this.context));
    this.#open.pop();
    if (definition.model) this.records.push(definition.model);
  }

  #nested(definition: RecordDefinition, reference: Scalar): RecordModel {
    const tooDeep = `records nest deeper than the limit of ${MAX_NESTING}`;
    if (this.#open.includes(definition)) {
      if (this.#cyclic.has(definition)) giveUp();
      this.#cyclic.add(definition);
      const cycle = [...this.#open.slice(this.#open.indexOf(definition)), definition].map(({ key }) => key.text);
      refuse(reference, `the record ${quote(reference.text)} contains itself: ${cycle.join(" → ")}`);
    }
    if (this.#open.length >= MAX_NESTING) refuse(reference, tooDeep);
    this.resolve(definition);
    const record = definition.model ?? giveUp();
    if (depthOf(record) >= MAX_NESTING) refuse(reference, tooDeep);
    return record;
  }
}
