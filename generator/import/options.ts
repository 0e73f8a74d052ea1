// What an import can be asked for. Each option has the name that the command gives it, and so do the messages.
import { isTypeName } from "../model/identifiers.js";
import { ImportError } from "./import-error.js";

/** What an import's `onProgress` is told. */
export interface ImportProgress {
  /** As in "compiling feed.h". */
  readonly step: string;
  /** How much of the step is done, from 0 to 1, if that is known. */
  readonly share?: number;
}

/** The owner's own code, as expressions in the source's language. It is built and run. */
export interface OwnerCode {
  /** Puts `record` into `ring`. False or 0 means full, and one that gives nothing is taken to wait. */
  readonly push?: string | undefined;
  /** Takes the oldest record of `ring` into `record`. False or 0 means empty. */
  readonly pop?: string | undefined;
  /** Runs first, on zeroed memory. */
  readonly init?: string | undefined;
  /** How many bytes of memory the ring has, if its slots follow its struct. */
  readonly size?: number | undefined;
}

/** Members of a ring's struct, each a dotted path, for a ring whose code cannot be run. */
export interface RingMembers {
  readonly published?: string | undefined;
  readonly consumed?: string | undefined;
  readonly claimed?: string | undefined;
  /** A member of each slot. */
  readonly stamp?: string | undefined;
  /** The array of slots or bytes. Default: the one that lies with the cursors. */
  readonly data?: string | undefined;
}

/** What to take from a file. */
export interface Choices extends RingMembers {
  /** With none, and no ring or region, the types are those that the file itself declares. */
  readonly types?: readonly string[] | undefined;
  /** Arrays of `char` that hold bytes and not text, each as `type.field`. */
  readonly bytes?: readonly string[] | undefined;
  /** Goes before each name. */
  readonly prefix?: string | undefined;
  /** A ring's struct, for which to write a layout and a topic. */
  readonly ring?: string | undefined;
  /** The type of its records, if its array does not say. */
  readonly payload?: string | undefined;
  /** A struct, or a member of one as `segment.state`, for which to write a region. */
  readonly region?: string | undefined;
  /** The region's counter, two of them as `begin,end`, or `false`. */
  readonly seqlock?: string | undefined;
  /** The name of the topic or the region. Default: `Ring` or `Region`. */
  readonly topic?: string | undefined;
  /** Its name in shared memory, or else its file. */
  readonly name?: string | undefined;
  readonly path?: string | undefined;
}

/** What `checkSchema` takes, and what `importSchema` takes from a file. */
export interface CheckOptions extends Choices, OwnerCode {
  /** For the compiler. */
  readonly flags?: readonly string[] | undefined;
  readonly onProgress?: ((progress: ImportProgress) => void) | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** What `importSchema` takes. */
export interface ImportOptions extends CheckOptions {
  /** A file to write. Only one that an import wrote, and that nobody has edited, is replaced. */
  readonly output?: string | undefined;
  /** Add to the schema in `output`, and keep all that is there. */
  readonly add?: boolean | undefined;
  /** Fail, and write nothing, if there is a warning or something is assumed. */
  readonly strict?: boolean | undefined;
}

const MEMBER_KEYS = ["published", "consumed", "claimed", "stamp", "data"] as const;
export const CODE_KEYS = ["size", "init", "push", "pop"] as const;
/** The choices that take one word. */
export const CHOICE_KEYS = [
  "ring",
  ...MEMBER_KEYS,
  "payload",
  "region",
  "seqlock",
  "prefix",
  "topic",
  "name",
  "path",
] as const;

const KNOWN = new Set<string>([
  ...CHOICE_KEYS,
  ...CODE_KEYS,
  "types",
  "bytes",
  "flags",
  "onProgress",
  "signal",
  "output",
  "add",
  "strict",
]);

export function checkOptions(options: ImportOptions): void {
  const refuse = (message: string): never => {
    throw new ImportError(message, "INVALID_ARGUMENT");
  };
  const given = (...keys: (keyof ImportOptions)[]) => keys.find((key) => options[key] !== undefined);
  const need = (keys: (keyof ImportOptions)[], others: (keyof ImportOptions)[], what: string): void => {
    if (given(...keys) && !given(...others)) refuse(`--${given(...keys)} needs ${what}`);
  };
  const { topic, prefix, size } = options;
  for (const key of Object.keys(options)) if (!KNOWN.has(key)) refuse(`there is no option "${key}"`);
  need([...MEMBER_KEYS, "payload", ...CODE_KEYS], ["ring"], "--ring, which names the ring's struct");
  need(["topic", "name", "path"], ["ring", "region"], "--ring or --region");
  need(["pop", "init", "size"], ["push"], "--push");
  need(["ring"], ["push", "published", "stamp"], "--push, or for a ring that cannot be run, --published or --stamp");
  need(["seqlock"], ["region"], "--region");
  need(["region"], ["seqlock"], "--seqlock, which names the counter that guards it, or is false");
  if (options.add && options.output === undefined) refuse("--add needs -o, the schema to add to");
  if (given("push") && given(...MEMBER_KEYS))
    refuse(`--push finds the ring's parts itself, so leave out --${given(...MEMBER_KEYS)}`);
  if (given("ring") && given("region")) refuse("give --ring or --region, and then import the other with --add");
  if (given("name") && given("path")) refuse("give --name or --path, not both");
  if (topic !== undefined && !isTypeName(topic)) refuse(`"${topic}" cannot name a topic`);
  if (prefix !== undefined && !/^[A-Za-z_]\w*$/.test(prefix)) refuse(`"${prefix}" cannot start a name`);
  if (size !== undefined && !(Number.isSafeInteger(size) && size > 0)) refuse("--size is a number of bytes");
}
