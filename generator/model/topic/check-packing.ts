// A record is packed unless it says otherwise, and the program at the other end most likely has a C struct.
import { asMapping, type Mapping } from "../../source/nodes.js";
import { forbid } from "../../source/refusal.js";
import type { Span } from "../../source/source-file.js";
import { quote } from "../../source/wording.js";
import { roundUp } from "../bounds.js";
import { readSpelling } from "../field-spelling.js";
import { naturalAlign } from "../fixed-part.js";
import { isFixed, isFlat, leafOf, memoize, partsOf, type TypeModel } from "../members.js";
import type { FixedType, RecordModel } from "../model.js";
import type { Namespace } from "../namespace.js";
import { innermost } from "../reprs.js";

/** The records that would be laid out differently if all which state no `packing` were C structs. */
class Doubts {
  readonly #names: Namespace;
  readonly #seen = new Set<TypeModel>();

  constructor(names: Namespace) {
    this.#names = names;
  }

  /** Gives each only once, among a definition and its parts. One with a block is a wire format's, as are its parts. */
  *newIn(model: TypeModel): Generator<string> {
    if (this.#seen.has(model) || (model.kind === "record" && model.block)) return;
    this.#seen.add(model);
    for (const part of partsOf(model)) yield* this.newIn(part);
    const doubt = model.kind === "record" && this.#doubtOn(model);
    if (doubt) yield doubt;
  }

  readonly #alignInC: (record: RecordModel) => number = memoize((record) =>
    this.#isUnstated(record)
      ? record.fields.reduce((most, { type }) => Math.max(most, this.#alignOf(type)), record.align)
      : record.align,
  );

  #alignOf(type: FixedType): number {
    const leaf = innermost(type);
    return leaf.kind === "record" ? this.#alignInC(leaf.record) : naturalAlign(leaf);
  }

  #bodyOf({ name }: RecordModel): Mapping {
    return asMapping(this.#names.lookUp(name)!.value);
  }

  #isUnstated(record: RecordModel): boolean {
    return !this.#bodyOf(record).has("packing");
  }

  #doubtOn(record: RecordModel): string | undefined {
    const body = this.#bodyOf(record);
    const isUnstated = this.#isUnstated(record);
    if (!isUnstated && record.packing === "packed") return undefined;
    const isPinned = (name: string): boolean => {
      const written = body.mapping("fields")?.get(name);
      return written !== undefined && readSpelling(written, this.#names).at !== undefined;
    };
    const [first] = record.tail;
    const element = first?.type.kind === "sequence" && first.type.count.kind !== "prefix" && leafOf(first.type);
    const flexible =
      element && isFixed(element) && !first.condition ? [{ ...first, type: element, offset: record.size }] : [];
    const isSized = body.has("size") || !isFlat(record) || record.fields.some(({ name }) => isPinned(name));

    let atEnd: string | undefined;
    for (const { name, type, offset } of [...record.fields, ...flexible]) {
      const leaf = innermost(type);
      const cause = isUnstated ? record : leaf.kind === "record" && this.#isUnstated(leaf.record) && leaf.record;
      const align = this.#alignOf(type);
      if (!cause || isPinned(name)) continue;
      const subject = `${quote(cause.name)} does not state its packing`;
      if (offset % align !== 0) {
        return `${subject}, so ${record.name}.${name} is at ${offset}, where C would put it at ${roundUp(offset, align)}`;
      }
      if (!isSized && record.size % align !== 0) {
        atEnd = `${subject}, so ${record.name} takes ${record.size} bytes, where C would pad it to a multiple of ${align}`;
      }
    }
    return atEnd;
  }
}

const doubtsIn = memoize((names: Namespace) => new Doubts(names));

/** For a record or a union that is shared with another program, whose layout nothing checks. */
export function checkPackingIsStated(model: TypeModel, at: Span, names: Namespace): void {
  for (const doubt of doubtsIn(names).newIn(model)) {
    forbid(at, `${doubt}; give it packing: c, or packing: packed if the other program's has no padding`);
  }
}
