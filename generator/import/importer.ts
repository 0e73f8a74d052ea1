// Tells what kind of file it was given, and makes a schema of it.
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { extname } from "node:path";
import { parseSchema } from "../load-schema.js";
import type { Schema } from "../model/model.js";
import { SchemaError } from "../schema-error.js";
import { MAX_FILE_BYTES, MAX_RECORD_BYTES } from "../source/limits.js";
import { readFailure } from "../source/read-text.js";
import { Draft } from "./draft.js";
import { LTO_ADVICE } from "./dwarf/elf.js";
import { systemOf } from "./dwarf/other-objects.js";
import { headingFor } from "./heading.js";
import { ImportError } from "./import-error.js";
import { compile, type Compiled, type Language } from "./native/compile.js";
import { Program, type Found } from "./native/program.js";
import { ownerOfRegion, writeRegion } from "./native/region.js";
import { Translator } from "./native/translator.js";
import type { CheckOptions } from "./options.js";
import { writeRing } from "./ring/description.js";
import { bytesIn } from "./ring/members.js";
import { stateRing } from "./ring/stated.js";
import { importSbe } from "./sbe/messages.js";
import { decodeXml } from "./sbe/xml.js";
import { observeRing } from "./watch/observe-ring.js";

/** What `importSchema` gives: the schema as text, and as `loadSchema` would give it. */
export interface Imported {
  readonly yaml: string;
  readonly schema: Schema;
  readonly warnings: readonly string[];
}

const LANGUAGES: readonly [RegExp, Language][] = [
  // `.C` and `.H` mean C++ to some compilers, and are how some systems save any name.
  [/^\.(h|H|C|inc|)$/, "c or c++"],
  [/^\.[ci]$/, "c"],
  [/^\.([ch](pp|xx|\+\+)|cc|hh|ipp|inl)$/i, "c++"],
  [/^\.rs$/i, "rust"],
];

function firstBytes(path: string): Buffer {
  if (!statSync(path).isFile()) throw new ImportError("it is not a regular file");
  const bytes = Buffer.alloc(256);
  const descriptor = openSync(path, "r");
  try {
    return bytes.subarray(0, readSync(descriptor, bytes));
  } finally {
    closeSync(descriptor);
  }
}

function kindOf(path: string): Language | "elf" | "sbe" {
  const start = firstBytes(path);
  const magic = start.toString("latin1", 0, 8);
  const extension = extname(path);
  if (magic.startsWith("\x7fELF")) return "elf";
  if (magic.startsWith("BC\xc0\xde")) throw new ImportError(LTO_ADVICE);
  if (magic === "!<arch>\n") {
    throw new ImportError('it is an archive; import a program that is linked with it, or a file from "ar x"');
  }
  const system = systemOf(start);
  if (system) {
    const fix = "import its source with CC=clang, and a flag such as -- --target=x86_64-pc-windows-msvc";
    throw new ImportError(`it was built for ${system}, and of built files only ELF is read; ${fix}`);
  }
  if (extension.toLowerCase() === ".xml" || /^\s*</.test(decodeXml(start))) return "sbe";
  const language = LANGUAGES.find(([pattern]) => pattern.test(extension))?.[1];
  if (language && (extension !== "" || !start.includes(0))) return language;
  throw new ImportError("it is not an ELF file, an SBE schema, or a C, C++ or Rust source with a usual extension");
}

/** In a check that names nothing, the types are those whose names are like the schema's. */
function chooseTypes(program: Program, draft: Draft, options: CheckOptions, checked: Schema | undefined): Found[] {
  const { types = [], ring, region, prefix = "" } = options;
  if (types.length > 0 || (ring ?? region) !== undefined) return types.map((name) => program.find(name));
  if (checked) {
    const names = [...checked.records, ...checked.enums]
      .map(({ name }) => name)
      .filter((name) => name.startsWith(prefix));
    return program.findLike(names.map((name) => name.slice(prefix.length)));
  }
  const skip = (reason: string): unknown => draft.warnings.add(reason);
  const own = program.ownTypes(skip).filter(({ name, type }) => {
    if (type.size > MAX_RECORD_BYTES) skip(`${name} is left out: it is larger than the limit of 1 GiB for a record`);
    return type.size <= MAX_RECORD_BYTES;
  });
  if (own.length === 0) throw new ImportError("it declares no struct, union or enum of its own; name one with --type");
  return own;
}

async function importNative(
  { program, compiled }: { program: Program; compiled?: Compiled },
  options: CheckOptions,
  checked: Schema | undefined,
): Promise<Draft> {
  const draft = new Draft(program.bigEndian, options.prefix);
  const translator = new Translator(draft, options.bytes, checked !== undefined);
  const topic = options.ring === undefined ? undefined : draft.names.take(options.topic ?? "Ring");
  const region = options.region === undefined ? undefined : draft.names.take(options.topic ?? "Region");
  const roots = chooseTypes(program, draft, options, checked);
  for (const { type, name } of roots) translator.reserve(type, name);
  for (const { type } of roots) translator.define(type);
  if (topic !== undefined) {
    const ring =
      compiled && options.push !== undefined ? await observeRing(compiled, options) : stateRing(program, options);
    writeRing(draft, translator, topic, ring, options);
  }
  if (region !== undefined)
    writeRegion(draft, translator, region, program.find(ownerOfRegion(options.region!)), options);
  translator.finish();
  return draft;
}

/** Builds a source, so that the compiler describes all that the options name. */
export function compileFor(path: string, options: CheckOptions): Promise<Compiled> {
  const { types = [], ring, payload, region, flags = [], onProgress, signal } = options;
  const language = kindOf(path);
  if (language === "elf" || language === "sbe") throw new ImportError("--push needs a C, C++ or Rust source to build");
  onProgress?.({ step: `compiling ${path}` });
  const record = payload === undefined || bytesIn(payload) ? undefined : payload;
  const wanted = [...types, ring, record, region && ownerOfRegion(region)].filter((name) => name !== undefined);
  return compile({ path, language, flags, wanted, signal });
}

async function draftOf(path: string, options: CheckOptions, checked: Schema | undefined): Promise<Draft> {
  const { types = [], flags = [], onProgress, signal } = options;
  const kind = kindOf(path);
  if ((kind === "elf" || kind === "sbe") && flags.length > 0) {
    throw new ImportError('it needs no compiler, so it takes no flags after "--"');
  }
  if (kind === "sbe") {
    const other = (["ring", "region", "prefix"] as const).find((key) => options[key] !== undefined);
    if (other ?? options.bytes?.length) throw new ImportError(`--${other ?? "bytes"} is not for an SBE schema`);
    return importSbe(path, types);
  }
  if (kind === "elf" && options.push === undefined) {
    const progress = (share: number): void => {
      signal?.throwIfAborted();
      onProgress?.({ step: `reading ${path}`, share });
    };
    return importNative({ program: new Program(path, { progress }) }, options, checked);
  }
  const compiled = await compileFor(path, options);
  return importNative({ program: compiled.program, compiled }, options, checked);
}

/** With a `path`, it may have imports. */
export function parseImported(yaml: string, path?: string): Schema {
  if (Buffer.byteLength(yaml) > MAX_FILE_BYTES) {
    throw new ImportError("its schema would be larger than the limit of 4 MiB; choose some types with --type");
  }
  try {
    return parseSchema(yaml, path ?? "the imported schema", { allowImports: path !== undefined, assuming: true });
  } catch (error) {
    if (!(error instanceof SchemaError)) throw error;
    throw new ImportError("no valid schema describes it", "CANNOT_IMPORT", error.message);
  }
}

/** Names the file in whatever goes wrong. */
export async function withFile<T>(path: string, { signal }: CheckOptions, work: () => Promise<T>): Promise<T> {
  try {
    signal?.throwIfAborted();
    return await work();
  } catch (error) {
    signal?.throwIfAborted();
    if (!(error instanceof ImportError) && !(error instanceof Error && "errno" in error)) throw error;
    const { code, details } = error instanceof ImportError ? error : { code: undefined, details: "" };
    throw new ImportError(`cannot import ${path}: ${readFailure(error)}`, code, details);
  }
}

/** `checked` is a schema that the result is only to be compared with. */
export const importFile = (path: string, options: CheckOptions, checked?: Schema): Promise<Imported> =>
  withFile(path, options, async () => {
    const draft = await draftOf(path, options, checked);
    const yaml = draft.toYaml([headingFor(path, options)]);
    const schema = parseImported(yaml);
    const ofSchema = checked ? [] : schema.warnings.map(({ message }) => message);
    return { yaml, schema, warnings: [...draft.warnings, ...ofSchema] };
  });
