import { OptionError, printable, printableLines } from "layoutgen/internal/common";

/** Bad input or a failed check. Its message is all that the user sees. */
export class Failure extends Error {}

/** A call that no input could make right. */
export class WrongCall extends Failure {}

/** A library option as its flag. Only a ring's name and a path are given for each end of a bridge. */
function flagOf(option: string, end?: string): string {
  if (option === "follow") return "--no-follow";
  if (end && (option === "name" || option === "path")) return `--${end}-${option}`;
  return `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** An error may quote an argument or a line of a schema. The mask is as long, so that carets still point right. */
export const withoutCredentials = (text: string): string =>
  text.replace(/(?<=\w:\/\/)[^\s/]+(?=@)/g, (secret) => "*".repeat(secret.length));

export function describeFailure(error: unknown): string {
  if (!(error instanceof Error)) return printable(`error: ${String(error)}`);
  const message = withoutCredentials(error instanceof OptionError ? error.explain(flagOf) : error.message);
  return error.name === "SchemaError" ? printableLines(message.trimEnd()) : printable(`error: ${message}`);
}

export function reportFailure(error: unknown): void {
  const isWrongCall = error instanceof OptionError ? error.code === "INVALID_ARGUMENT" : error instanceof WrongCall;
  process.stderr.write(`${describeFailure(error)}\n`);
  process.exitCode = isWrongCall ? 2 : 1;
}
