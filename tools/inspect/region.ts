import type { ChosenRegion } from "../open/choose-region.js";
import { spellPlace } from "../open/choose-topic.js";
import { table } from "../../generator/explain/table.js";
import { count } from "../../cli/support/wording.js";
import { perSecond, type Report, watcher } from "./report.js";

const LOCKS = {
  none: "with no lock",
  counter: "under a seqlock",
  pair: "under a pair of counters",
  table: "in a table",
} as const;
const MOST_LISTED = 10;

export function watchRegion({ model, region, where }: ChosenRegion): Promise<() => Promise<Report>> {
  const [place, record] = [spellPlace(where)!, model.record.name];
  return watcher(
    () => region.inspect(where),
    (earlier, later) => {
      const { lock, count: records, recordSize, writer, written, updates } = later.state;
      const rate =
        updates === undefined ? undefined : perSecond((updates - earlier.state.updates!) | 0, earlier, later);
      // One look often meets an update. Those that both looks meet may have been left by a writer that died.
      const before = new Set(earlier.state.updating);
      const updating = later.state.updating.filter((index) => before.has(index));
      const listed = updating.slice(0, MOST_LISTED).join(", ") + (updating.length > MOST_LISTED ? ", …" : "");
      const rows = [
        ["size", `${count(records, "record")} of ${count(recordSize, "byte")}`],
        ...(model.count === "rest" && lock !== "table"
          ? [["", "count was inferred from the length of the memory"]]
          : []),
        ...(written === undefined ? [] : [["written", count(written, "record")]]),
        ...(rate === undefined ? [] : [["rate", `${count(rate, "update")}/s`]]),
        ...(writer === undefined ? [] : [["writer", writer ? "present" : "absent"]]),
        ...(updating.length > 0 ? [["updating", `${listed} (at both of two looks)`]] : []),
      ];
      return {
        json: { region: place, record, lock, count: records, recordSize, written, updates, rate, writer, updating },
        lines: [`${place}: ${record} ${LOCKS[lock]}`, ...table(rows)],
      };
    },
  );
}
