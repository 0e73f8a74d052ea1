import { statSync } from "node:fs";
import { attempt, OptionError } from "../../generator/common/failure.js";
import { checkCount, Job, type Progress, type ProgressOptions } from "../job.js";
import { type JournalOptions, policyOf } from "../journal/policy.js";
import type { Address } from "../open/address.js";
import type { Output } from "./output.js";
import type { RoleOptions } from "./role.js";

/** What `record` takes. */
export interface RecordOptions extends ProgressOptions, RoleOptions, JournalOptions {
  /** Stop after this many records. */
  readonly limit?: number | undefined;
  /** Overwrite the file if it exists. */
  readonly force?: boolean | undefined;
}

/**
 * Records a topic until the signal or the limit, and then completes the file. One file also ends with its producer. An
 * output that is a folder, or ends with `/`, or is given `roll` or `keep`, is a journal, which goes on where it stopped.
 */
export function record(address: Address, output: Output, options: RecordOptions = {}): Promise<Progress> {
  return Job.run("record", options, ["consumer", "observe", "from", "limit", "force", "roll", "keep"], async (job) => {
    checkCount("limit", options.limit);
    const policy = isJournal(output, options) ? policyOf(options) : undefined;
    const { Session } = await import("./session.js");
    const session = new Session(address, options, job);
    await (policy
      ? session.recordJournal(output as string, policy)
      : session.recordFile(output, options.force ?? false));
  });
}

function isJournal(output: Output, { roll, keep, force }: RecordOptions): boolean {
  const isRolled = (roll ?? keep) !== undefined;
  if (typeof output === "number") {
    if (!isRolled) return false;
    throw new OptionError((option) => `${option(roll === undefined ? "keep" : "roll")} needs a folder to write to`);
  }
  const isFolder = (): boolean => statSync(output, { throwIfNoEntry: false })?.isDirectory() === true;
  if (!isRolled && !output.endsWith("/") && !attempt(`write ${output}`, isFolder)) return false;
  if (force)
    throw new OptionError((option) => `${option("force")} is only for one file; a journal is never overwritten`);
  return true;
}
