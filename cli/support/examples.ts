import type { Command } from "commander";

/** Shows the calls in the command's help, and the first of them in the program's. */
export function addExamples(command: Command, first: string, ...others: string[]): void {
  const list = (calls: string[]): string => calls.map((call) => `  ${call}`).join("\n");
  command.addHelpText("after", `\nExamples:\n${list([first, ...others])}`);
  command.parent?.addHelpText("after", list([first]));
}
