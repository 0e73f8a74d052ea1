// Has the user's compiler describe the types of a source file. It is run with no shell.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, parse, resolve } from "node:path";
import { promisify } from "node:util";
import { encodingOf, readFailure } from "../../source/read-text.js";
import { ImportError } from "../import-error.js";
import { identifierFor } from "../names.js";
import { Program, STUB_PREFIX } from "./program.js";

export type Language = "c" | "c++" | "c or c++" | "rust";

export interface Source {
  readonly path: string;
  readonly language: Language;
  readonly flags: readonly string[];
  /** The types that the user named. */
  readonly wanted: readonly string[];
  readonly signal?: AbortSignal | undefined;
}

export interface Compiled extends Source {
  readonly language: keyof typeof COMPILERS;
  readonly program: Program;
}

const COMPILERS = { c: ["CC", "cc"], "c++": ["CXX", "c++"], rust: ["RUSTC", "rustc"] } as const;

const ADVICE = {
  c: 'flags for it go after "--", as in -- -I include -include stdint.h',
  "c++": 'flags for it go after "--", as in -- -std=c++20 -I include',
  rust: 'flags for it go after "--"; if it uses other crates, import the program that Cargo builds',
};

/** These come after the user's flags, and undo any that would keep the types from us. */
const DEBUG_FLAGS = [
  "-gdwarf",
  "-g2",
  "-fno-eliminate-unused-debug-types",
  "-fno-lto",
  "-gno-split-dwarf",
  "-gz=none",
  "-fno-debug-types-section",
  "-w",
];

const isRefusal = (error: unknown): error is ImportError =>
  error instanceof ImportError && error.code === "COMPILE_FAILED";

/** Gives what the compiler printed. Its variable may hold several words, as in `ccache gcc`. */
export async function runCompiler(
  language: keyof typeof COMPILERS,
  args: readonly string[],
  signal: Source["signal"],
): Promise<string> {
  const [variable, usual] = COMPILERS[language];
  const [command, ...leading] = (process.env[variable]?.trim() || usual).split(/\s+/) as [string, ...string[]];
  try {
    const running = promisify(execFile)(command, [...leading, ...args], { maxBuffer: 2 ** 28, signal });
    running.child.stdin?.end();
    return (await running).stdout;
  } catch (error) {
    signal?.throwIfAborted();
    const { errno, stderr } = error as { errno?: number; stderr?: string };
    if (errno) throw new ImportError(`cannot run ${command}: ${readFailure(error)}; install it, or set ${variable}`);
    throw new ImportError(`${command} could not compile it; ${ADVICE[language]}`, "COMPILE_FAILED", stderr);
  }
}

function readSource(path: string): { text: string; isUtf8: boolean } {
  const bytes = readFileSync(path);
  const encoding = encodingOf(bytes);
  return { text: new TextDecoder(encoding).decode(bytes), isUtf8: encoding === "utf-8" };
}

/** Compilers do not read UTF-16, so such a source is copied. */
export function readablePath(path: string, folder: string): string {
  const { text, isUtf8 } = readSource(path);
  if (isUtf8) return resolve(path);
  const copy = join(folder, `utf8-${basename(path)}`);
  writeFileSync(copy, text);
  return copy;
}

/** Other sources and libraries are only for linking the owner's code. */
const withoutInputs = (flags: readonly string[]): string[] =>
  flags.filter((flag, index) => !/^[^-].*\.(c|cc|cpp|cxx|o|a|so[.\d]*)$/.test(flag) || flags[index - 1] === "-include");

async function compileC(given: Source, language: "c" | "c++", folder: string): Promise<Compiled> {
  const { wanted, signal } = given;
  const flags = withoutInputs(given.flags);
  const [stub, object] = [join(folder, "stub"), join(folder, "stub.o")];
  const source = readablePath(given.path, folder);
  const own = [...DEBUG_FLAGS, "-iquote", dirname(resolve(given.path)), "-include", source];
  if (language === "c++") {
    own.push(
      (await runCompiler(language, ["--version"], signal)).includes("clang")
        ? "-fstandalone-debug"
        : "-femit-class-debug-always",
    );
  }
  const build = async (names: readonly string[]): Promise<Program> => {
    const uses = names.map((name, index) => {
      const alias = STUB_PREFIX + index;
      return `typedef ${name} ${alias}; ${alias} *${alias}_use[sizeof(${alias}) > 0];\n`;
    });
    // With no definition at all, a compiler may describe nothing.
    writeFileSync(stub, `typedef char ${STUB_PREFIX}; ${STUB_PREFIX} ${STUB_PREFIX}use = 1;\n${uses.join("")}`);
    await runCompiler(language, [...flags, ...own, "-x", language, "-c", stub, "-o", object], signal);
    return new Program(object, { source, wanted: names });
  };
  const program = await build([]);
  // A template has no layout until something instantiates it, and a plain number has no entry.
  const unnamed = language === "c++" && wanted.length === 0 ? program.undefinedTypedefs() : [];
  const missing = [...unnamed, ...wanted.filter((name) => !program.has(name))];
  return {
    ...given,
    language,
    program: (missing.length > 0 && (await buildWithoutRefused(missing, build))) || program,
  };
}

/** Builds a stub that has a line for each name, leaving out the names whose lines the compiler refuses. */
async function buildWithoutRefused(
  names: readonly string[],
  build: (names: readonly string[]) => Promise<Program>,
): Promise<Program | undefined> {
  try {
    return await build(names);
  } catch (error) {
    if (!isRefusal(error)) throw error;
    const lines = new Set(Array.from(error.details.matchAll(/\/stub(?:\.rs)?:(\d+):/g), ([, line]) => Number(line)));
    const kept = names.filter((_, index) => !lines.has(index + 2));
    return kept.length < names.length ? buildWithoutRefused(kept, build) : undefined;
  }
}

/** For a copy of the source that ends by including `stub`. It stands among links to the original's neighbours, so that it finds its modules. */
export function rustArguments({ path, flags }: Source, folder: string, stub: string, start = ""): string[] {
  const [home, mirror] = [dirname(resolve(path)), join(folder, "source")];
  mkdirSync(mirror);
  for (const name of readdirSync(home)) if (name !== basename(path)) symlinkSync(join(home, name), join(mirror, name));
  const copy = join(mirror, basename(path));
  writeFileSync(copy, `${start}${readSource(path).text}\ninclude!(${JSON.stringify(stub)});\n`);
  return [
    ...flags,
    ...unlessGiven(flags, "--edition", "2021"),
    ...unlessGiven(flags, "--crate-name", identifierFor(parse(path).name)),
    ...["--cap-lints=allow", `--remap-path-prefix=${mirror}=${home}`, copy],
  ];
}

const unlessGiven = (flags: readonly string[], flag: string, value: string): string[] =>
  flags.some((given) => given.startsWith(flag)) ? [] : [flag, value];

/** rustc describes only the types that are used, so a stub uses them. */
async function compileRust(source: Source, folder: string): Promise<Compiled> {
  const { path, flags, wanted, signal } = source;
  const { text } = readSource(path);
  const [stub, object] = [join(folder, "stub.rs"), join(folder, "stub.o")];
  const args = [
    ...rustArguments(source, folder, stub),
    ...unlessGiven(flags, "--crate-type", "lib"),
    ...["-Cdebuginfo=2", "-Copt-level=0", "-Ccodegen-units=1", "-Clink-dead-code", "--emit=obj", "-o", object],
  ];
  const build = async (names: readonly string[]): Promise<Program> => {
    const uses = names.map((name, index) => {
      const holder = STUB_PREFIX + index;
      return `struct ${holder}(*const ${name}); #[used] static ${holder}_use: Option<fn(&${holder})> = None;\n`;
    });
    writeFileSync(stub, `#[used] static ${STUB_PREFIX}: Option<u8> = None;\n${uses.join("")}`);
    await runCompiler("rust", args, signal);
    return new Program(object, { source: path, wanted: names });
  };
  // These are only guesses at names. The compiler says which are types, and how they are laid out.
  const guesses = Array.from(text.matchAll(/\b(?:struct|union|enum|type)\s+(\w+)\s*[{(=]/g), ([, name]) => name!);
  const program = await buildWithoutRefused([...new Set(wanted.length > 0 ? wanted : guesses)], build);
  return { ...source, language: "rust", program: program ?? (await build([])) };
}

/** A `.h` file does not say which language it is in. If neither compiler takes it, the one that got further is heard. */
async function compileEither(source: Source, folder: string): Promise<Compiled> {
  try {
    return await compileC(source, "c", folder);
  } catch (asC) {
    if (!isRefusal(asC)) throw asC;
    try {
      return await compileC(source, "c++", folder);
    } catch (asCpp) {
      const errors = ({ details }: ImportError): number => details.split("error:").length;
      const lacksCppHeader = /fatal error: '?\w+[':]/.test(asC.details);
      throw isRefusal(asCpp) && (lacksCppHeader || errors(asCpp) < errors(asC)) ? asCpp : asC;
    }
  }
}

export async function compile(source: Source): Promise<Compiled> {
  const folder = mkdtempSync(join(tmpdir(), "layoutgen-import-"));
  try {
    const { language, flags } = source;
    if (language === "rust") return await compileRust(source, folder);
    if (flags.some((flag) => /^(-x|-std=(c|gnu))?(c\+\+$|\+\+\w+$)/.test(flag)))
      return await compileC(source, "c++", folder);
    return await (language === "c or c++" ? compileEither(source, folder) : compileC(source, language, folder));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
