// What generated code needs to write a record header.
import { refuseArgument } from "../../calls/options.js";
import { LayoutError } from "../../records/layout-error.js";
import type { Lease } from "../../records/lease.js";
import { inherit } from "../../records/lent.js";
import type { HeaderRecord } from "../payload.js";

type EditorClass = HeaderRecord["Editor"];

/** A key that is misspelt would leave its field blank. */
export function checkHeader(topic: string, header: unknown, Editor: EditorClass): void {
  if (typeof header !== "object" || header === null) refuseArgument(topic, "the header", "an object", header);
  if ("$at" in header) return;
  for (const name in header) {
    if (name in Editor.prototype) continue;
    refuseArgument(topic, "each key of the header", "a field of the record header", name);
  }
}

/** The tag of a record, which the header that is given with it must not contradict. */
export function agreedTag(topic: string, field: string, tag: unknown, given: unknown): unknown {
  // Compared as text, because a 64-bit tag may be given as a number.
  if (given === undefined || given === tag || String(given) === String(tag)) return tag;
  const expected = `expected the header's ${field} to be the record's tag ${String(tag)}`;
  throw new LayoutError("OUT_OF_RANGE", `${topic}: ${expected}, found ${String(given)}`);
}

/** An editor that stores nothing in these properties. A store there would commit a frame that is not yet whole. */
export function sparing<Editor extends EditorClass>(Editor: Editor, names: readonly string[]): Editor {
  class Sparing {
    declare $lease: Lease;
    declare $at: number;
    declare $end: number;

    constructor(lease: Lease, at: number, end: number) {
      this.$lease = lease;
      this.$at = at;
      this.$end = end;
    }
  }
  inherit(Sparing, Editor);
  for (const name of names) {
    const accessors = Object.getOwnPropertyDescriptor(Editor.prototype, name);
    Object.defineProperty(Sparing.prototype, name, { ...accessors, set: () => undefined });
  }
  return Object.defineProperty(Sparing, "name", { value: Editor.name }) as unknown as Editor;
}
