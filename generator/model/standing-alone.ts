// What a record cannot have where rings and regions read and write it themselves.
import { complain } from "../source/refusal.js";
import { quote } from "../source/wording.js";
import { asType, holdsChecksum } from "./members.js";
import type { RecordModel } from "./model.js";
import type { DefinitionOf } from "./namespace.js";

interface Users {
  readonly layouts: readonly DefinitionOf<"layout">[];
  readonly topics: readonly DefinitionOf<"topic">[];
  readonly regions: readonly DefinitionOf<"region">[];
}

const hasChecksum = (record: RecordModel | undefined): boolean => record !== undefined && holdsChecksum(asType(record));

export function checkUsesOfRecords({ layouts, topics, regions }: Users): void {
  for (const { key, model } of topics) {
    if (!model || model.payload.kind === "bytes" || model.payload.needs.length === 0) continue;
    const { name, needs } = model.payload;
    complain(key, `${quote(name)} cannot be a payload: it takes ${quote(needs[0]!)} from a record around it`);
  }
  for (const { key, model } of regions) {
    if (hasChecksum(model?.record)) complain(key, "a region's record is read in place, so it can have no checksum");
  }
  for (const { key, model } of layouts) {
    if ([model?.recordHeader, ...(model?.header ?? []).map(({ record }) => record)].some(hasChecksum)) {
      complain(
        key,
        "a ring's headers take no field with checksum; for one of each payload, give the framing a checksum",
      );
    }
  }
}
