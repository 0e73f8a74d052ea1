// An ESLint rule that holds each import, of types too, to the layers of docs/architecture.md, and forbids circles. It
// goes by the file that an import leads to, however the import is spelled.
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import ts from "typescript";

/** The runtime's folders. Each may import those of earlier rows, and none beside it. */
const RUNTIME = [
  ["host"],
  ["records"],
  ["transport", "calls"],
  ["evolution"],
  ["memory"],
  ["storage"],
  ["rings", "journal"],
  ["topics", "regions"],
];

const PACKAGES = { topics: /^(node:|@nats-io\/)/, journal: /^(node:|@mcap\/core$)/ };

const ENTRIES = ["runtime/records/index.ts", "runtime/topics/index.ts"];

/**
 * The first row whose `from` starts a file's path says what else it may import: files whose paths start with one of `may`,
 * the types of those in `types`, and the packages that `packages` matches.
 */
const LAYERS = [
  { from: "cli/", may: ["generator/index.ts", "generator/common/index.ts", "tools/index.ts"] },
  { from: "tools/internals.ts", may: ["runtime/"] },
  { from: "tools/", may: ["generator/", "runtime/evolution/", "runtime/journal/", ...ENTRIES] },
  {
    from: "generator/",
    may: ["runtime/rings/rules.ts", "runtime/evolution/", "runtime/records/layout-error.ts"],
    types: ["runtime/"],
  },
  {
    from: "generated/",
    may: ["runtime/records/internal.ts", "runtime/topics/internal.ts", ...ENTRIES],
    packages: /^$/,
  },
  // The entry points of topics are those of regions too.
  ...["index", "internal"].map((name) => ({ from: `runtime/topics/${name}.ts`, may: ["runtime/"], packages: /^$/ })),
  // Records run in a browser.
  { from: "runtime/records/", may: [], packages: /^$/ },
  ...RUNTIME.flatMap((row, index) =>
    row.map((folder) => ({
      from: `runtime/${folder}/`,
      may: RUNTIME.slice(0, index).flatMap((earlier) => earlier.map((name) => `runtime/${name}/`)),
      packages: PACKAGES[folder] ?? /^(node:|node-gyp-build$)/,
    })),
  ),
];

/** The path of the project's file that an import leads to, or nothing for a package. */
function targetOf(root, importer, specifier) {
  if (specifier.startsWith(".")) return join(dirname(importer), specifier).replace(/\.js$/, ".ts");
  const [, entry] = /^layoutgen(\/.*|)$/.exec(specifier) ?? [];
  if (entry === undefined) return undefined;
  const { exports } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  return exports[`.${entry}`]?.replace(/^\.\/dist\/(.*)\.js$/, "$1.ts") ?? specifier;
}

const known = new Map();

function importsOf(root, file) {
  const path = join(root, file);
  if (!existsSync(path)) return [];
  const { mtimeMs } = statSync(path);
  if (known.get(path)?.mtimeMs !== mtimeMs) {
    const { importedFiles } = ts.preProcessFile(readFileSync(path, "utf8"));
    known.set(path, {
      mtimeMs,
      targets: importedFiles.flatMap(({ fileName }) => targetOf(root, file, fileName) ?? []),
    });
  }
  return known.get(path).targets;
}

/** The shortest chain of imports from `start` to `goal`, if there is one. */
function chainOf(root, start, goal) {
  const chains = new Map([[start, [start]]]);
  for (const [file, chain] of chains) {
    if (file === goal) return chain;
    for (const next of importsOf(root, file)) if (!chains.has(next)) chains.set(next, [...chain, next]);
  }
  return undefined;
}

function faultOf(root, file, specifier, isOfTypes) {
  const layer = LAYERS.find(({ from }) => file.startsWith(from));
  if (!layer) return `${dirname(file)} has no layer in scripts/layers.js`;
  const { from, may, types = [], packages = /^/ } = layer;
  const target = targetOf(root, file, specifier);
  if (target === undefined)
    return packages.test(specifier) ? undefined : `${from} may not import the package ${specifier}`;
  if (![from, ...may, ...(isOfTypes ? types : [])].some((start) => target.startsWith(start))) {
    return `${from} may not import ${target}; it may import ${may.join(", ") || "nothing else"}`;
  }
  const chain = chainOf(root, target, file);
  return chain && `the imports form a circle: ${[file, ...chain].join(" → ")}`;
}

export const layers = {
  meta: { type: "problem", schema: [] },
  create(context) {
    const file = relative(context.cwd, context.filename);
    const check = (node) => {
      if (!node.source) return;
      const isOfTypes = node.type === "TSImportType" || (node.importKind ?? node.exportKind) === "type";
      const message = typeof node.source.value === "string" && faultOf(context.cwd, file, node.source.value, isOfTypes);
      if (message) context.report({ node, message });
    };
    return { "ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration, TSImportType": check };
  },
};
