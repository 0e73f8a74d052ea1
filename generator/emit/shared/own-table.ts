import type { RegionModel, Schema } from "../../model/model.js";

/** What the support files need to know of a region in layoutgen's own format. */
export interface OwnTable {
  readonly region: RegionModel;
  readonly name: string | undefined;
  readonly path: string | undefined;
  /** Undefined for as many as the table has. */
  readonly count: number | undefined;
  readonly schema: string;
}

export function ownTablesOf({ regions }: Schema): OwnTable[] {
  return regions.flatMap((region) => {
    const { lock, location, count } = region;
    if (lock.kind !== "table") return [];
    return {
      region,
      name: location && "name" in location ? location.name : undefined,
      path: location && "path" in location ? location.path : undefined,
      count: count === "rest" ? undefined : count,
      schema: lock.schema,
    };
  });
}
