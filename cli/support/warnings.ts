import { Option } from "commander";
import type { Warning } from "layoutgen";
import { printableLines } from "layoutgen/internal/common";

export const strictOption = (): Option => new Option("--strict", "fail if a schema has a warning");

export function printWarnings(warnings: readonly Warning[]): void {
  for (const { report } of warnings) process.stderr.write(`${printableLines(report)}\n\n`);
}
