// An imported schema starts with the commands that made it.
import { type CheckOptions, CHOICE_KEYS, type Choices, CODE_KEYS } from "./options.js";

const START = "Imported with: layoutgen import ";
const VALUE_KEYS = [...CHOICE_KEYS, ...CODE_KEYS];

/** What a heading says. It never gives code or flags to run, since a schema may come from anyone. */
export interface Call {
  readonly choices: Choices;
  readonly wasObserved: boolean;
  /** Only to be shown. */
  readonly flags: string;
}

const quoted = (word: string): string => (/^[\w./:=,+@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** The call in one spelling, as a shell would take it. */
export function headingFor(file: string, options: CheckOptions): string {
  const { types = [], bytes = [], flags = [] } = options;
  const words = [
    file,
    ...types.flatMap((name) => ["--type", name]),
    ...bytes.flatMap((name) => ["--bytes", name]),
    ...VALUE_KEYS.flatMap((key) => (options[key] ? [`--${key}`, String(options[key])] : [])),
    ...(flags.length > 0 ? ["--", ...flags] : []),
  ];
  return START + words.map(quoted).join(" ");
}

function callIn(line: string): Call {
  const spelled: string[] = line.slice(line.indexOf(START) + START.length).match(/(?:'[^']*'|\\'|[^\s'])+/g) ?? [];
  const flagsAt = spelled.includes("--") ? spelled.indexOf("--") : spelled.length;
  const words = spelled.slice(0, flagsAt).map((word) => word.replace(/'([^']*)'|\\(')/g, "$1$2"));
  const valuesOf = (key: string): string[] => words.filter((_, index) => words[index - 1] === `--${key}`);
  const single = CHOICE_KEYS.flatMap((key) => valuesOf(key).map((value) => [key, value]));
  return {
    choices: { ...Object.fromEntries(single), types: valuesOf("type"), bytes: valuesOf("bytes") },
    wasObserved: valuesOf("push").length > 0,
    flags: spelled.slice(flagsAt).join(" "),
  };
}

/** None if the schema was not imported. */
export const callsIn = (text: string): Call[] =>
  text
    .split(/\r?\n/)
    .filter((line) => line.trimStart().startsWith(`# ${START}`))
    .map(callIn);
