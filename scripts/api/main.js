// Writes docs/api/ from the built declarations and their comments. With --check it only compares.
import { mkdirSync, readFileSync } from "node:fs";
import { generate } from "layoutgen";
import { Application, Converter } from "typedoc";
import { writeFormatted } from "../write-formatted.js";
import { pagesOf } from "./markdown.js";

const SCHEMA = "scripts/api/market.yaml";
const GENERATED = ".scratch/api/market.ts";

const PAGES = [
  {
    file: "generated.md",
    entry: GENERATED,
    title: "A generated module",
    start: [
      "`npx layoutgen market.yaml` turns this schema into `generated/market.ts`, which exports the names below.",
      "```yaml\n" + readFileSync(SCHEMA, "utf8") + "```",
      "A name that is both a constant and a type is imported once. Each `doc` in the schema becomes a comment.",
    ],
  },
  {
    file: "records.md",
    entry: "dist/runtime/records/index.d.ts",
    title: "`layoutgen/records`",
    start: [
      "The types of generated records and unions, and the classes for raw bytes. [Records](../records.md) has examples.",
    ],
  },
  {
    file: "topics.md",
    entry: "dist/runtime/topics/index.d.ts",
    title: "`layoutgen/topics`",
    start: [
      "The types of generated topics and regions, and of their readers and writers. [Topics](../topics.md) and [Regions](../regions.md) have examples.",
    ],
  },
  {
    file: "layoutgen.md",
    entry: "dist/generator/index.d.ts",
    title: "`layoutgen`",
    start: [
      "The calls that load, import, compare and explain schemas, and generate code. [Library](../library.md) has examples.",
    ],
  },
  {
    file: "tools.md",
    entry: "dist/tools/index.d.ts",
    title: "`layoutgen/tools`",
    start: ["The calls that work on live rings, files and recordings. [Library](../library.md) has examples."],
  },
];

const ORIGIN =
  "`npm run docs:api` makes these pages from the package's declarations. The rest of the manual explains how to use them.";

await generate(SCHEMA, { out: ".scratch/api" });
const typedoc = await Application.bootstrapWithPlugins({
  entryPoints: PAGES.map(({ entry }) => entry),
  tsconfig: "scripts/api/tsconfig.json",
  plugin: ["typedoc-plugin-missing-exports"],
  placeInternalsInOwningModule: true,
  excludeExternals: true,
  excludeInternal: true,
  excludeProtected: true,
  sort: ["source-order"],
  sortEntryPoints: false,
  skipErrorChecking: true,
  disableGit: true,
  sourceLinkTemplate: "none",
  readme: "none",
  logLevel: "Warn",
});
// The plugin adds the types that are mentioned but not exported, so this looks before it does.
let exported;
const noteExports = ({ project }) => void (exported = new Set(project.children.flatMap(({ children }) => children)));
typedoc.converter.on(Converter.EVENT_RESOLVE_BEGIN, noteExports, Infinity);
const project = await typedoc.convert();
if (typedoc.logger.hasErrors()) process.exit(1);

mkdirSync("docs/api", { recursive: true });
await writeFormatted(
  "docs/api/README.md",
  ["# API reference\n", ...PAGES.map(({ file, title }) => `- [${title}](${file})`), "\n" + ORIGIN].join("\n"),
);
for (const [file, text] of pagesOf(project, PAGES, exported)) await writeFormatted(`docs/api/${file}`, text);
