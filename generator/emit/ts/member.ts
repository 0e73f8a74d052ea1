import type { RecordModel } from "../../model/model.js";

/** A field, or the elements of one, as generated code names it. */
export interface Member {
  /** For error messages. */
  readonly label: string;
  /** The start of its helpers' names. */
  readonly stem: string;
}

export const memberOf = (record: RecordModel, { name }: { readonly name: string }): Member => ({
  label: `${record.name}.${name}`,
  stem: `${record.name}$${name}`,
});

export const elementOf = ({ label, stem }: Member): Member => ({ label: `${label}[]`, stem: `${stem}$element` });
