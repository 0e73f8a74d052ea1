// Builds the program that runs the owner's code: support/import/driver.c, and a stub that holds the user's expressions.
import { symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { packageFile } from "../../package-file.js";
import { ImportError } from "../import-error.js";
import { type Compiled, readablePath, runCompiler, rustArguments } from "../native/compile.js";
import type { OwnerCode } from "../options.js";

/** As the source's language spells them. */
export interface Spelled {
  readonly ring: string;
  readonly record: string;
}

/** The flags that choose the machine, which the two halves must agree on. */
const MACHINE_FLAG = /^(-m(32|64|x32)$|--target=|--sysroot=)/;

/** The record's size becomes the variable `length`, so that a push which takes any length can be tried with several. */
export function withLength(code: string, payload: string): string {
  const name = `(?:record|(?:struct\\s+)?${payload.replace(/^struct\s+/, "").replace(/\W/g, "\\$&")})`;
  const inC = `\\bsizeof(?:\\s+record\\b(?![.[])|\\s*\\(\\s*${name}\\s*\\))`;
  const inRust = `\\b(?:\\w+::)*size_of(?:_val\\(&record\\)|::<${name}>\\(\\))`;
  return code.replace(new RegExp(`${inC}|${inRust}`, "g"), "length");
}

/** The compiler's messages then name the option. */
const from = (option: string, code: string): string => `\n#line 1 "--${option}"\n${code}\n`;

const C_PRELUDE = `#define LAYOUTGEN_EXPORT
#define LAYOUTGEN_RECORD(bytes) layoutgen_record record; __builtin_memcpy((void *)&record, bytes, sizeof record)
#define LAYOUTGEN_OUTCOME(...) \\
  !!__builtin_choose_expr(__builtin_types_compatible_p(__typeof__((__VA_ARGS__)), void), ((__VA_ARGS__), 1), (__VA_ARGS__))
`;

const CPP_PRELUDE = `#include <new>
#define LAYOUTGEN_EXPORT extern "C"
#define LAYOUTGEN_RECORD(bytes) alignas(layoutgen_record) unsigned char layoutgen_copy[sizeof(layoutgen_record)]; \\
  __builtin_memcpy(layoutgen_copy, bytes, sizeof layoutgen_copy); layoutgen_record &record = *(layoutgen_record *)layoutgen_copy
template <class Call> auto layoutgen_outcome(Call call, int) -> decltype(bool(call())) { return bool(call()); }
template <class Call> bool layoutgen_outcome(Call call, long) { return call(), true; }
#define LAYOUTGEN_OUTCOME(...) layoutgen_outcome([&] { return __VA_ARGS__; }, 0)
`;

function stubInC(prelude: string, { ring, record }: Spelled, { init = "", push, pop = "0" }: OwnerCode): string {
  const start = "layoutgen_ring *const ring = (layoutgen_ring *)layoutgen_memory;";
  const call = (name: string, code: string, end: string): string => `
LAYOUTGEN_EXPORT int layoutgen_${name}(void *layoutgen_memory, void *layoutgen_bytes, __SIZE_TYPE__ length) {
  ${start}
  LAYOUTGEN_RECORD(layoutgen_bytes);${from(name, `const int layoutgen_result = LAYOUTGEN_OUTCOME(${code});`)}${end}
  return layoutgen_result;
}`;
  return `${prelude}
typedef ${ring} layoutgen_ring;
typedef __typeof__(${record}) layoutgen_record;
LAYOUTGEN_EXPORT void layoutgen_init(void *layoutgen_memory) { ${start}${from("init", `${init};`)}}
${call("push", push!, "")}
${call("pop", pop, "__builtin_memcpy(layoutgen_bytes, (const void *)&record, sizeof record);")}
`;
}

function stubInRust({ ring, record }: Spelled, { init = "", push, pop = "false" }: OwnerCode): string {
  const outcome = (type: string, test: string, parameters = ""): string =>
    `impl<${parameters}> LayoutgenOutcome for ${type} { fn succeeded(self) -> bool { ${test} } }`;
  const integers = ["i32", "u32", "i64", "u64", "isize", "usize"].map((type) => outcome(type, "self != 0"));
  const call = (name: string, code: string, end: string): string => `
#[unsafe(no_mangle)]
unsafe extern "C" fn layoutgen_${name}(ring: &mut ${ring}, layoutgen_bytes: *mut ${record}, length: usize) -> i32 {
  let mut record = layoutgen_bytes.read_unaligned();
  let layoutgen_result = LayoutgenOutcome::succeeded({ ${code} });
  ${end}
  layoutgen_result as i32
}`;
  return `trait LayoutgenOutcome { fn succeeded(self) -> bool; }
${outcome("()", "true")}
${outcome("bool", "self")}
${outcome("Option<T>", "self.is_some()", "T")}
${outcome("::core::result::Result<T, E>", "self.is_ok()", "T, E")}
${integers.join("\n")}
#[unsafe(no_mangle)]
unsafe extern "C" fn layoutgen_init(ring: &mut ${ring}) { ${init}; }
${call("push", push!, "")}
${call("pop", pop, "layoutgen_bytes.write_unaligned(record);")}
`;
}

/** Gives the program's path, in `folder`. */
export async function buildDriver(source: Compiled, types: Spelled, code: OwnerCode, folder: string): Promise<string> {
  const { language, flags, signal } = source;
  const [stub, object, program] = ["stub", "driver.o", "driver"].map((name) => join(folder, name)) as [
    string,
    string,
    string,
  ];
  const machine = language === "rust" ? [] : flags.filter((flag) => MACHINE_FLAG.test(flag));
  const own = [...machine, "-w", "-x", "c", "-c", packageFile("support/import/driver.c"), "-o", object];
  await runCompiler(language === "rust" ? "c" : language, own, signal);
  try {
    if (language === "rust") {
      writeFileSync(stub, stubInRust(types, code));
      const link = ["--crate-type=bin", `-Clink-arg=${object}`, "-Clink-arg=-lc", "-o", program];
      await runCompiler(language, [...rustArguments(source, folder, stub, "#![no_main] "), ...link], signal);
    } else {
      // By a link, since any path can be linked to, and the user's other sources must not get the file too.
      symlinkSync(readablePath(source.path, folder), join(folder, "layoutgen-source"));
      writeFileSync(
        stub,
        `#include "layoutgen-source"\n${stubInC(language === "c" ? C_PRELUDE : CPP_PRELUDE, types, code)}`,
      );
      // The source may be a whole program, of which only what the expressions call has to link.
      const link = [
        "-Dmain=layoutgen_owners_main",
        "-ffunction-sections",
        "-fdata-sections",
        "-Wl,--gc-sections",
        "-pthread",
      ];
      const inputs = ["-x", language, stub, "-x", "none", object];
      await runCompiler(
        language,
        [...inputs, ...flags, "-iquote", dirname(resolve(source.path)), ...link, "-w", "-o", program],
        signal,
      );
    }
    return program;
  } catch (error) {
    if (!(error instanceof ImportError) || error.code !== "COMPILE_FAILED") throw error;
    const variables = `ring points to ${types.ring}, and record has the type ${types.record}, unless --payload names another`;
    const message = `the code of --init, --push or --pop does not build. There ${variables}. Sources and libraries to link go after "--"`;
    throw new ImportError(message, error.code, error.details);
  }
}
