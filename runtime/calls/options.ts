// Checks what a call is given. JavaScript, tsx and an object in a variable all get past the type checker.
import { LayoutError } from "../records/layout-error.js";

/** What every call that opens a topic or a region takes. */
export interface OpenOptions {
  /** How long open waits for the other end to appear, in ms. Default: 0. */
  readonly timeout?: number | undefined;
  /** Cancels that wait. */
  readonly signal?: AbortSignal | undefined;
}

/** Gives what a value should be, unless it is that. */
export type Rule = (value: unknown) => string | undefined;

/** Every option that a call has. */
export type Rules<Options = Record<string, unknown>> = { readonly [Key in keyof Options]-?: Rule };

const ruleOf =
  (expected: string, holds: (value: never) => boolean): Rule =>
  (value) =>
    holds(value as never) ? undefined : expected;

export const aBoolean: Rule = ruleOf("a boolean", (value) => typeof value === "boolean");
export const aString: Rule = ruleOf("a string", (value) => typeof value === "string");
export const aFunction: Rule = ruleOf("a function", (value) => typeof value === "function");
export const anObject: Rule = ruleOf("an object", (value) => typeof value === "object" && value !== null);
export const aDuration: Rule = ruleOf("a number of milliseconds", (value) => typeof value === "number" && value >= 0);
/** Not `instanceof`: it may come from another realm. */
export const aSignal: Rule = ruleOf("an AbortSignal", (value?: AbortSignal) => typeof value?.aborted === "boolean");
export const aMode: Rule = (value) => anInteger(0)(value) ?? ((value as number) > 0o777 ? "at most 0o777" : undefined);
/** For an option that is checked where it is used. */
export const anything: Rule = () => undefined;

export const anInteger = (least: number): Rule =>
  ruleOf(`an integer of at least ${least}`, (value) => Number.isSafeInteger(value) && value >= least);

export const oneOf = (...choices: string[]): Rule =>
  ruleOf(choices.map((choice) => `"${choice}"`).join(" or "), (value) => choices.includes(value));

export const OPEN_OPTIONS: Rules<OpenOptions> = { timeout: aDuration, signal: aSignal };

export function refuseArgument(owner: string, name: string, expected: string, found: unknown): never {
  const shown = typeof found === "string" ? JSON.stringify(found) : String(found);
  throw new LayoutError("INVALID_ARGUMENT", `${owner}: expected ${name} to be ${expected}, found ${shown}`);
}

/** `undefined` stands for the default, and keeps every rule. */
export function checkArgument(owner: string, name: string, value: unknown, rule: Rule): void {
  const expected = value === undefined ? undefined : rule(value);
  if (expected !== undefined) refuseArgument(owner, name, expected, value);
}

/** An option that is unknown is refused, since the default would take the place of what was meant. */
export function checkOptions(owner: string, options: object | undefined, rules: Rules): void {
  checkArgument(owner, "the options", options, anObject);
  // A signal has no keys of its own, so it would pass for no options at all.
  if (options && !aSignal(options)) refuseArgument(owner, "the options", "like { signal }", "the signal itself");
  for (const [key, value] of Object.entries(options ?? {})) {
    if (Object.hasOwn(rules, key)) checkArgument(owner, key, value, rules[key]!);
    else if (value !== undefined) refuseUnknown(owner, key, Object.keys(rules));
  }
}

function refuseUnknown(owner: string, key: string, known: readonly string[]): never {
  const plain = (name: string): string => name.toLowerCase().replace(/[-_]/g, "");
  const meant = known.find((each) => plain(each) === plain(key));
  const advice = meant ? `did you mean ${meant}?` : `the options are ${known.toSorted().join(", ")}`;
  throw new LayoutError("INVALID_ARGUMENT", `${owner}: the option ${JSON.stringify(key)} is unknown; ${advice}`);
}
