// Follows imports, and gathers the faults of all the files into one error.
import { realpathSync } from "node:fs";
import { dirname, isAbsolute, join, parse } from "node:path";
import { packageFile } from "../package-file.js";
import { MAX_NESTING } from "../source/limits.js";
import { asScalar, type Mapping, type Scalar } from "../source/nodes.js";
import { readDocument } from "../source/read-document.js";
import { readFailure, sourceFromDisk, sourceFromText, unusableSource } from "../source/read-text.js";
import { attempt, complain, giveUp, refuse } from "../source/refusal.js";
import { throwFaults, warningsOf } from "../source/report.js";
import type { SourceFile } from "../source/source-file.js";
import { didYouMean } from "../source/suggest.js";
import { alternatives, quote } from "../source/wording.js";
import type { Schema } from "./model.js";
import { Namespace, type NameTable } from "./namespace.js";
import { readDefinitions } from "./read-definitions.js";
import { reportAssumptions } from "./ring/assumed.js";

const READY_PREFIX = "layoutgen:";
const READY_NAMES = "agrona boost-spsc bpf ck-ring hale jvm-bus perf pipewire ringbuf-js shaq vyukov".split(" ");

export interface ParseOptions {
  /** Whether the text may import files, relative to its label. Turn it off for text from outside. Default: `true`. */
  readonly allowImports?: boolean;
  /** The texts of its imports, by module name. With these, only ready layouts are read from the disk. */
  readonly modules?: ReadonlyMap<string, string>;
  /** Whether a ring, a table or a recording held it, so that later refusals pass it by. Default: if it has `modules`. */
  readonly stored?: boolean;
  /** Whether layouts may have `assumed`, each entry of which is then a warning. It is for looking, and not for generating. */
  readonly assuming?: boolean;
}

interface Target {
  /** As messages and the model give it. */
  readonly path: string;
  readonly location: string;
  readonly moduleName: string;
}

interface Loaded {
  readonly schema: Schema;
  readonly names: Namespace;
  /** 1 for a file that imports nothing. */
  readonly depth: number;
}

const userFile = (path: string): Target => ({ path, location: path, moduleName: parse(path).name });

const readyFile = (name: string): Target => ({
  path: READY_PREFIX + name,
  location: packageFile(`schemas/${name}.yaml`),
  moduleName: `layoutgen-${name}`,
});

function readyLayout(name: Scalar): Target {
  const { word } = name;
  if (!READY_NAMES.includes(word)) {
    const fix = didYouMean(name, READY_NAMES, `use ${alternatives(READY_NAMES)}`);
    refuse(name, `unknown ready layout ${quote(name.text)}${fix}`);
  }
  return readyFile(word);
}

function importTarget(reference: Scalar, importer: Target): Target {
  const { text } = reference;
  if (reference.word.startsWith(READY_PREFIX)) return readyLayout(reference.part(READY_PREFIX.length));
  if (text === "" || isAbsolute(text) || /^\w+:\/\//.test(text)) {
    refuse(reference, `an import is a path relative to this file, or layoutgen:<name>, not ${quote(text)}`);
  }
  return userFile(join(dirname(importer.path), text));
}

function importFromDisk(reference: Scalar, { path, location }: Target): SourceFile {
  try {
    return sourceFromDisk(path, location);
  } catch (error) {
    const fix = READY_NAMES.includes(reference.text) ? `; did you mean "${READY_PREFIX}${reference.text}"?` : "";
    refuse(reference, `cannot read ${path}: ${readFailure(error)}${fix}`);
  }
}

function storedImport(reference: Scalar, { path, moduleName }: Target, texts: ReadonlyMap<string, string>): SourceFile {
  return sourceFromText(path, texts.get(moduleName) ?? refuse(reference, `${path} is not among the stored imports`));
}

/** The same for every path to one file. A pipe has no real path. */
function identityOf(location: string): string {
  try {
    return realpathSync(location);
  } catch {
    return location;
  }
}

/** Loads one schema, with its imports. */
export class SchemaLoader {
  readonly #allowImports: boolean;
  readonly #modules: ParseOptions["modules"];
  readonly #isStored: boolean;
  readonly #isAssuming: boolean;
  readonly #table: NameTable = new Map();
  readonly #sources: SourceFile[] = [];
  readonly #locations = new Set<string>();
  /** By identity. A file that could not be used is there, with no value. */
  readonly #loaded = new Map<string, Loaded | undefined>();
  /** The paths of the chain of imports that is being read, by identity. */
  readonly #open = new Map<string, string>();
  readonly #pathsByModule = new Map<string, string>();

  constructor({ allowImports = true, modules, stored = modules !== undefined, assuming = false }: ParseOptions = {}) {
    this.#allowImports = allowImports;
    this.#modules = modules;
    this.#isStored = stored;
    this.#isAssuming = assuming;
  }

  fromDisk(path: string): Schema {
    const ready = READY_NAMES.find((name) => READY_PREFIX + name === path.toLowerCase());
    const target = ready ? readyFile(ready) : userFile(path);
    let source;
    try {
      source = sourceFromDisk(target.path, target.location);
    } catch (error) {
      const fix = path.startsWith(READY_PREFIX) ? `; the ready layouts are ${READY_NAMES.join(", ")}` : "";
      source = unusableSource(path, `cannot read the schema: ${readFailure(error)}${fix}`);
    }
    return this.#root(target, source);
  }

  fromText(text: string, label: string): Schema {
    return this.#root(userFile(label), sourceFromText(label, text));
  }

  #root(target: Target, source: SourceFile): Schema {
    this.#locations.add(target.location);
    const loaded = this.#load(target, identityOf(target.location), source);
    throwFaults(this.#sources, [...this.#locations]);
    return loaded!.schema;
  }

  #load(target: Target, identity: string, source: SourceFile): Loaded | undefined {
    this.#pathsByModule.set(target.moduleName, target.path);
    this.#open.set(identity, target.path);
    source.isStored = this.#isStored;
    const root = readDocument(source);
    const loaded = root && this.#check(target, root);
    this.#open.delete(identity);
    this.#loaded.set(identity, loaded);
    this.#sources.push(source);
    return loaded;
  }

  #check(target: Target, root: Mapping): Loaded {
    const imported = new Set<Loaded>();
    const references = attempt(() => root.items("imports"));
    const results = (references ?? []).map((reference) =>
      attempt(() => {
        const loaded = this.#import(asScalar(reference), target);
        if (imported.has(loaded)) complain(reference, `${loaded.schema.path} is already imported`);
        return imported.add(loaded);
      }),
    );
    const imports = [...imported];
    const names = new Namespace(
      this.#table,
      imports.map(({ names }) => names),
    );
    names.incomplete ||= !references || results.includes(undefined);
    const { path, moduleName } = target;
    const definitions = readDefinitions(root, names);
    attempt(() => reportAssumptions(root, this.#isAssuming));
    const warnings = warningsOf(root.file);
    const schema = {
      path,
      moduleName,
      text: root.file.text,
      imports: imports.map(({ schema }) => schema),
      warnings,
      ...definitions,
    };
    return { schema, names, depth: 1 + imports.reduce((deepest, { depth }) => Math.max(deepest, depth), 0) };
  }

  #import(reference: Scalar, importer: Target): Loaded {
    if (!this.#allowImports) refuse(reference, "this schema must stand alone, so it cannot have imports");
    const target = importTarget(reference, importer);
    const modules = reference.word.startsWith(READY_PREFIX) ? undefined : this.#modules;
    const identity = modules ? target.moduleName : identityOf(target.location);
    if (this.#open.has(identity)) {
      const cycle = [...this.#open.values()].slice([...this.#open.keys()].indexOf(identity));
      refuse(reference, `the imports form a cycle: ${[...cycle, target.path].join(" → ")}`);
    }
    if (this.#open.size + (this.#loaded.get(identity)?.depth ?? 1) > MAX_NESTING) {
      refuse(reference, `imports nest deeper than the limit of ${MAX_NESTING}`);
    }
    if (this.#loaded.has(identity)) return this.#loaded.get(identity) ?? giveUp();

    this.#locations.add(target.location);
    const source = modules ? storedImport(reference, target, modules) : importFromDisk(reference, target);
    const twin = this.#pathsByModule.get(target.moduleName);
    if (twin !== undefined) {
      complain(
        reference,
        `${target.path} and ${twin} both generate the module ${quote(target.moduleName)}; rename one`,
      );
    }
    return this.#load(target, identity, source) ?? giveUp();
  }
}
