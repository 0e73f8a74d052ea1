import type { Around } from "./around.js";
import type { RecordShape } from "./codec.js";
import { recordToJson } from "./json.js";
import { addHooks, type Inspect, INSPECT, type InspectOptions, Lent, readForDisplay, refuseOtherKeys } from "./lent.js";
import { describe } from "./refusals.js";

/** The base of generated views. Each of its names is a symbol or holds a `$`, so that no field can clash. */
export abstract class RecordView extends Lent {
  declare $end: number;
  /** The size of its fixed part on the wire, where the record that holds it states that. */
  declare $block?: number;
  declare $around?: Around | undefined;

  abstract get $codec(): RecordShape;
}

addHooks(RecordView, {
  [INSPECT](depth: number | null, options: InspectOptions, inspect: Inspect): string {
    const fields = Object.keys(this.$codec.fields).map((name) => [name, readForDisplay(() => Reflect.get(this, name))]);
    return `${this.constructor.name} ${inspect(Object.fromEntries(fields), { ...options, depth })}`;
  },
  toJSON() {
    const codec = this.$codec;
    return recordToJson(codec, this, codec.isCase ? { $type: codec.name } : {});
  },
});

refuseOtherKeys(RecordView.prototype, ["$end", "$block", "$around", "$limit", "$assigned", "$pinned"], (view, key) => {
  return `${view.$codec.name} has no field ${describe(key)}`;
});

/** What an object has in place of an optional field that is named like one of every object's, such as `valueOf`. */
export type Method = (...parameters: never[]) => unknown;

export function unlessInherited<Value>(value: Value | Method): Value | undefined {
  return typeof value === "function" ? undefined : value;
}
