import { readFileSync } from "node:fs";
import ts from "typescript";
import { expect, test } from "vitest";
import { startCli } from "../support/processes.js";
import { projectPath } from "../support/scratch.js";

const { exports } = JSON.parse(readFileSync(projectPath("package.json"), "utf8"));
const entries = Object.entries(exports).filter(([entry, file]) => file.endsWith(".js") && !entry.includes("internal"));
const typesOf = (file) => projectPath(file.replace(/js$/, "d.ts"));

const program = ts.createProgram(
  entries.map(([, file]) => typesOf(file)),
  { module: ts.ModuleKind.NodeNext, types: [] },
);
const checker = program.getTypeChecker();
const printer = ts.createPrinter({ removeComments: true });
const resolve = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);

const isHidden = (member) =>
  ts.getCombinedModifierFlags(member) & ts.ModifierFlags.NonPublicAccessibilityModifier ||
  ts.getJSDocTags(member).some(({ tagName }) => tagName.text === "internal");

/** Adds a symbol's declarations to `found`, and those of every type of the runtime that they mention. */
function collect(symbol, found) {
  for (const declaration of resolve(symbol).declarations ?? []) {
    const file = declaration.getSourceFile();
    const statement = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
    if (statement.parent !== file || !file.fileName.startsWith(projectPath("dist")) || found.has(statement)) continue;
    const { modifiers, name, typeParameters, heritageClauses, members } = statement;
    const shown = ts.isClassDeclaration(statement)
      ? ts.factory.createClassDeclaration(
          modifiers,
          name,
          typeParameters,
          heritageClauses,
          members.filter((member) => !isHidden(member)),
        )
      : statement;
    found.set(statement, printer.printNode(ts.EmitHint.Unspecified, shown, file).replace(/^(export )?(declare )?/, ""));
    const visit = (node) => {
      const mentioned = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
      if (mentioned) collect(mentioned, found);
      ts.forEachChild(node, visit);
    };
    ts.forEachChild(shown, visit);
  }
}

function reportTypes() {
  const found = new Map();
  const lists = entries.map(([entry, file]) => {
    const symbols = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(typesOf(file))));
    for (const symbol of symbols) collect(symbol, found);
    return [`# layoutgen${entry.slice(1)}`, ...symbols.map(({ name }) => name).sort()].join("\n");
  });
  return [...lists, ["# Declarations", ...[...found.values()].sort()].join("\n")];
}

async function reportCommands() {
  const commands = (await startCli(["--help"]).succeeded())
    .split("Commands:")[1]
    .match(/(?<=^ {2})(?!help|layoutgen)[a-z]+/gm);
  const reports = [];
  for (const command of commands) {
    const help = await startCli([command, "--help"]).succeeded();
    expect(help).toMatch(/Examples?:\n.*layoutgen /);
    reports.push([`# ${help.split("\n")[0]}`, ...help.match(/(?<=^ {2})-\S+( \S+)*/gm)].join("\n"));
  }
  return reports;
}

test("the public types and the command line are as api.txt reports them", async () => {
  await expect(`${[...(await reportCommands()), ...reportTypes()].join("\n\n")}\n`).toMatchFileSnapshot("api.txt");
});
