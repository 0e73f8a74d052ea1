import { compareSchemas } from "../../evolution/compare.js";
import { type Fallback, refusalOf, Upgrade } from "../../evolution/upgrade.js";
import { LayoutError } from "../../records/layout-error.js";

export interface WithSchema {
  readonly name: string;
  readonly payload: { readonly name: string };
  readonly schema?: string;
  readonly fallbacks?: readonly Fallback[];
  /** For a reader that passes records on, or keeps them, under its own schema. */
  readonly needsEveryField?: boolean;
}

/** The schema that an end states to its peers. Raw bytes can be anything. */
export const statedSchema = ({ payload, schema }: WithSchema): string | undefined =>
  payload.name === "bytes" ? undefined : schema;

/** Gives what a writer's records need before the reader can read them, if anything. Throws if it would misread them. */
export function upgradeFrom(theirs: string | undefined, reader: WithSchema, writer: string): Upgrade | undefined {
  const ours = statedSchema(reader);
  if (ours === undefined || theirs === undefined) return undefined;
  const { fallbacks = [] } = reader;
  const comparison = compareSchemas(ours, theirs);
  const refusal = refusalOf(comparison, fallbacks);
  if (refusal !== undefined) throw otherSchema(reader.name, writer, refusal);
  if (reader.needsEveryField) refuseDropping(reader.name, ours, writer, theirs);
  return comparison.lacking.length > 0 ? new Upgrade(comparison, fallbacks) : undefined;
}

/** Throws if the writer's records have a field that our schema lacks. */
export function refuseDropping(topic: string, ours: string, writer: string, theirs: string): void {
  const [added] = compareSchemas(theirs, ours).lacking;
  if (!added) return;
  const name = JSON.stringify(`${added.record}.${added.field}`);
  throw otherSchema(topic, writer, `it adds ${name}, which would be dropped; use the newer schema`);
}

export const otherSchema = (topic: string, writer: string, difference: string): LayoutError =>
  new LayoutError("LAYOUT_MISMATCH", `${topic}: ${writer} has another schema: ${difference}`);
