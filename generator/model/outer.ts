// What a record takes from those around it: values by `outer.name`, and the place from which it aligns.
import type { Scalar } from "../source/nodes.js";
import { forbid, refuse } from "../source/refusal.js";
import { quote } from "../source/wording.js";
import { definitionOf, leafOf, partsOf, type TypeModel } from "./members.js";
import type { Condition, RecordModel, Reference, Surrounded, Type, UnionModel } from "./model.js";
import { checkPlain, type EarlierFields } from "./references.js";
import { spellType, storedAs } from "./reprs.js";

/** As many as the C and Rust runtimes carry. */
const MOST_NEEDS = 4;

type Compound = RecordModel | UnionModel;

const NOTHING: Surrounded = { needs: [], outerAlign: 1 };
/** Where each need of a definition was written. */
const sources = new WeakMap<readonly string[], ReadonlyMap<string, Scalar>>();

/** What the record or union at the bottom of a type takes. */
export function surroundingsOf(type: Type): Surrounded {
  const model = definitionOf(leafOf(type));
  return model === undefined || model.kind === "enum" ? NOTHING : model;
}

export function needsFrom(written: ReadonlyMap<string, Scalar>, at: Scalar): readonly string[] {
  const needs = [...written.keys()];
  if (needs.length > MOST_NEEDS) {
    refuse(
      at,
      `${quote(at.text)} takes ${needs.length} values from the records around it, and the limit is ${MOST_NEEDS}`,
    );
  }
  sources.set(needs, written);
  return needs;
}

const sourcesOf = ({ needs }: Surrounded): [string, Scalar][] => [...(sources.get(needs) ?? [])];

/** What a union takes for its cases. */
export const surroundingsOfAll = (records: readonly RecordModel[], at: Scalar): Surrounded => ({
  needs: needsFrom(new Map(records.flatMap(sourcesOf)), at),
  outerAlign: records.reduce((most, { outerAlign }) => Math.max(most, outerAlign), 1),
});

/** Finds each need of what a field holds among the earlier fields, or else passes it on. */
export function suppliesFor(type: Type, earlier: EarlierFields, condition: Condition | undefined): Reference[] {
  const held = surroundingsOf(type);
  const written = new Map(sourcesOf(held));
  return held.needs.map((need) => {
    const name = written.get(need)!;
    if (!earlier.has(need.split(".")[0]!)) return earlier.passOn(name);
    const reference = earlier.under(condition)(name);
    const { type: found } = reference;
    if (!["int", "char", "bool"].includes(storedAs(found).kind) || found.size > 8) {
      refuse(name, `an outer value must be an integer of at most 64 bits, and ${quote(need)} is ${spellType(found)}`);
    }
    checkPlain(reference, name, "an outer value");
    return reference;
  });
}

/** Reports the needs that none of a file's records meets. */
export function checkNeedsAreMet(compounds: readonly Compound[]): void {
  const held = new Set<TypeModel>(compounds.flatMap(partsOf));
  const reported = new Set<Scalar>();
  for (const model of compounds.filter((each) => !held.has(each))) {
    for (const [need, name] of sourcesOf(model).filter(([, each]) => !reported.has(each))) {
      reported.add(name);
      forbid(name, `no record around this one has an earlier field ${quote(need)}, as far out as ${quote(model.name)}`);
    }
  }
}
