import { type Command, InvalidArgumentError } from "commander";

/** ISO 8601. A time of day needs its zone, since a recording is often read far from where it was made. */
const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,3})?)?(?:Z|[+-]\d\d:\d\d))?$/i;

function point(text: string): Date | bigint {
  if (/^\d+$/.test(text)) return BigInt(text);
  const [, day] = TIME.exec(text) ?? [];
  // Node takes the 30th of February for a day in March.
  const time = new Date(
    day !== undefined && new Date(day).toJSON()?.startsWith(day) ? text.toUpperCase().replace(" ", "T") : NaN,
  );
  if (Number.isFinite(time.getTime())) return time;
  throw new InvalidArgumentError(
    "Expected a position, a day such as 2027-01-04, or a time with its zone, such as 2027-01-04T14:30:00Z.",
  );
}

/** The options by which a command is told a part of a recording. */
export function addRange(command: Command): Command {
  return command
    .option("--from <start>", "start at this time, such as 2027-01-04T14:30:00Z, or at this position", point)
    .option("--to <end>", "stop before this time or position", point);
}
