import { type Command, Option } from "commander";
import { WrongCall } from "./failure.js";

export interface ColumnOptions<Format extends string> {
  readonly format?: Format | "json";
  readonly rows?: string;
  readonly case?: string;
}

/** The options by which a command gives columns in place of JSON Lines. */
export function addFormats(command: Command, ...formats: string[]): Command {
  return command
    .addOption(new Option("--format <format>", "JSON Lines, or a column for each field").choices(["json", ...formats]))
    .option("--rows <path>", "for columns: take the rows from this nested field, such as packets.messages")
    .option("--case <name>", "for columns: only this case of a union");
}

/** Of the options that JSON Lines have no use for. */
export function refuseInJson(options: object, formats: string): void {
  const [given] = Object.entries(options).find(([, value]) => value !== undefined) ?? [];
  if (given !== undefined) throw new WrongCall(`--${given} needs --format ${formats}`);
}

export function refuseTerminal(format: string, advice: string): void {
  if (process.stdout.isTTY) throw new WrongCall(`${format} is binary; ${advice}`);
}

/** It resolves once the pipe has taken them. A failed write ends the process, through the stream's error event. */
export const printBytes = (bytes: Uint8Array): Promise<void> =>
  new Promise((resolve) => process.stdout.write(bytes, (error) => error || resolve()));
