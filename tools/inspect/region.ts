import type { RegionState } from "../../runtime/topics/index.js";
import { spellPlace } from "../open/address.js";
import type { PlacedRegion } from "../open/place-region.js";
import { looker, perSecond } from "./looks.js";
import { problemsOfRegion } from "./problems.js";

/** What `inspect` gives for a region. */
export interface RegionReport extends RegionState {
  readonly region: string;
  readonly record: string;
  /** What nothing states, and was worked out from the length of the memory. */
  readonly inferred?: readonly string[];
  /** Of a table, in updates each second. */
  readonly rate?: number;
  /** What `inspect --check` fails for. */
  readonly problems: readonly string[];
}

export function lookAtRegion({ model, region, where }: PlacedRegion): Promise<() => Promise<RegionReport>> {
  return looker(
    () => region.inspect(where),
    (earlier, later) => {
      const { lock, count, recordSize, writer, written, updates } = later.state;
      // One look often meets an update. Those that both looks meet may have been left by a writer that died.
      const before = new Set(earlier.state.updating);
      const updating = later.state.updating.filter((index) => before.has(index));
      return {
        ...{ region: spellPlace(where)!, record: model.record.name, lock, count, recordSize },
        ...(model.count === "rest" && lock !== "table" && { inferred: ["count"] }),
        ...(updates !== undefined && {
          ...{ written: written!, updates },
          rate: perSecond((updates - earlier.state.updates!) | 0, earlier, later),
        }),
        writer,
        updating,
        problems: problemsOfRegion({ ...later.state, updating }),
      };
    },
  );
}
