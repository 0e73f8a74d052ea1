// C has one scope for everything, so each name starts with its schema file's. docs/c-and-rust.md gives the rule.
import type { Named, Schema } from "../../model/model.js";
import { Identifiers, wordsOf } from "../shared/identifiers.js";
import { Locals } from "../shared/locals.js";

const KEYWORDS = wordsOf(`
  alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return co_yield compl
  concept const const_cast consteval constexpr constinit continue decltype default delete do double dynamic_cast else
  enum explicit export extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq
  nullptr operator or or_eq private protected public register reinterpret_cast requires restrict return short signed
  sizeof static static_assert static_cast struct switch template this thread_local throw true try typedef typeid typename
  typeof typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq char8_t char16_t char32_t`);

/** The macros of the C library and the compiler that are not in capitals, and the types that members have. */
const LIBRARY_NAMES = wordsOf(`
  complex errno i386 imaginary linux noreturn sched_priority st_atime st_ctime st_mtime stderr stdin stdout unix
  size_t int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t`);

const MACRO_LIKE = /^([A-Z][A-Z\d_]{2,}$|_[A-Z_]|SYS_|(PRI|SCN)[bdiouxX]|[LP]_(tmp|c)|layoutgen_)/;

function isReserved(name: string): boolean {
  // Whatever looks like a macro is safe with an underscore at its end, unless that makes it look like `__FILE__`.
  return KEYWORDS.has(name) || LIBRARY_NAMES.has(name) || (MACRO_LIKE.test(name) && /([^_]|[^_]__)$/.test(name));
}

export function prefixOf({ moduleName }: Schema): string {
  const prefix = moduleName.replace(/\W/g, "_");
  return /^[A-Za-z]/.test(prefix) && prefix !== "layoutgen" ? prefix : `schema_${prefix}`;
}

/** The names of one schema file, which also knows those of its imports. */
export class Names {
  readonly #imports: readonly Names[];
  readonly #globals = new Identifiers(
    (name) => KEYWORDS.has(name) || LIBRARY_NAMES.has(name) || this.#isImported(name),
  );
  readonly #definitions: ReadonlyMap<Named, string>;
  readonly #derived = new Map<string, string>();

  /** `imports` holds the indirect ones too. */
  constructor(schema: Schema, imports: readonly Names[]) {
    this.#imports = imports;
    const { enums, records, unions, layouts, topics, regions } = schema;
    const definitions: Named[] = [enums, records, unions, layouts, topics, regions].flat();
    this.#definitions = this.#globals.claimAll(definitions, ({ name }) => `${prefixOf(schema)}_${name}`);
  }

  /** A definition's own name, or that of something that belongs to it, such as its `decode`. */
  of(definition: Named, part?: string): string {
    const name = this.#definitions.get(definition);
    if (name === undefined)
      return this.#imports.find((names) => names.#definitions.has(definition))!.of(definition, part);
    if (part === undefined) return name;
    const key = `${name} ${part}`;
    if (!this.#derived.has(key)) this.#derived.set(key, this.another(definition, part));
    return this.#derived.get(key)!;
  }

  /** A new name each time, for parts that the user names. */
  another(definition: Named, part: string): string {
    return this.#globals.claim(`${this.of(definition)}_${part}`);
  }

  /** A scope for a struct's members. */
  members(): Identifiers {
    return new Identifiers((name) => isReserved(name) || this.#globals.has(name) || this.#isImported(name));
  }

  locals(): Locals {
    return new Locals(this.members(), "record source sink start block block_length rest element tag again");
  }

  #isImported(name: string): boolean {
    return this.#imports.some((names) => names.#globals.has(name));
  }
}
