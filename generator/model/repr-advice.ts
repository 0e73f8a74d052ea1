// What to write instead of an unknown repr. People take such advice, so it never has another size or meaning.
import type { Scalar } from "../source/nodes.js";
import { didYouMean } from "../source/suggest.js";

const OTHER_NAMES = new Map(
  Object.entries({
    u8: "byte, uchar, unsigned char",
    i8: "schar, signed char",
    i16: "short",
    u16: "ushort, unsigned short",
    i32: "int",
    u32: "uint, unsigned, unsigned int",
    i64: "long long",
    u64: "unsigned long long",
    f16: "half",
    f32: "float",
    f64: "double",
    bool: "boolean",
  }).flatMap(([repr, names]) => names.split(", ").map((name) => [name, repr] as const)),
);

const UNSUPPORTED: readonly (readonly [RegExp, string])[] = [
  [/\?$|^option(al)?\b/, "for a value that may be missing, give the field null_value or if"],
  [/^(long|isize|ssize_t|intptr_t|ptrdiff_t)$/, "its size depends on the program: i64 on 64-bit Linux, i32 on 32-bit"],
  [
    /^(ulong|unsigned long|usize|size_t|uintptr_t)$/,
    "its size depends on the program: u64 on 64-bit Linux, u32 on 32-bit",
  ],
  [/\*|^&/, "a pointer means nothing outside its process; write u64 for its bytes, or u32 for a 32-bit program's"],
  [/:\s*\d+$/, "write a bit-field under bits, in the integer that holds it"],
  [
    /^(w|wide_?)(char|string)(_t)?$/,
    "wide text is a string with encoding: utf32 (wchar_t on Linux) or utf16 (on Windows)",
  ],
  [/^char16(_t)?$/, "write u16, or a string with encoding: utf16"],
  [/^char32(_t)?$/, "write u32, or a string with encoding: utf32"],
  [/^(bf16|bfloat16|f(8|24|80|128)|long double)$/, "floats are f16, f32 and f64; write bytes[n] for any other"],
  [/^(c?str|strz|text|ascii|utf-?8|string\d+)$/, "text is string[n], or cstring if a NUL ends it"],
  [/^(uuid|guid|blob|bytes\d+|[ui](256|512))$/, "write bytes[n] for its n bytes"],
  [/^(vec|array|list)\b/, "an array is T[n], T[<earlier field>], or T[] for the rest"],
  [/^(bit|flag)$/, "write a single bit under bits, in the integer that holds it"],
  [
    /^([su]?varint|[su]?leb128|vlq)/,
    "LEB128 integers are uleb32, uleb64, sleb32 and sleb64; a zigzag one is a uleb that you turn back yourself",
  ],
];

const NUMBER = /^(?:__)?(?:(u)(?:int|nt)?|([is])(?:nt)?|(f)(?:loat)?)(\d+)(?:_t)?[-_ ]?(le|be)?$/;

/** The repr for another language's name of it, such as `uint32_t`, `float64`, `double` or `u8_le`. */
function translate(word: string): string | undefined {
  const [, unsigned, signed, float, bits, order] = NUMBER.exec(word) ?? [];
  if (!bits) return OTHER_NAMES.get(word);
  return `${unsigned ?? (signed ? "i" : float!)}${bits}${order && bits !== "8" ? `_${order}` : ""}`;
}

/** The end of a message. `reprs` are the built-in ones that may stand there, and `names` the schema's own. */
export function adviseOnRepr(typed: Scalar, reprs: readonly string[], names: Iterable<string> = []): string {
  const { word } = typed;
  const repr = translate(word);
  if (repr && reprs.includes(repr)) return `; did you mean "${repr}"?`;
  const advice = UNSUPPORTED.find(([pattern]) => pattern.test(word))?.[1];
  if (advice) return `; ${advice}`;
  if (repr && /^[ui]/.test(repr)) {
    const range = repr.startsWith("i") ? "a range with signed: true" : "a range";
    return `; integers have 8 to 64 bits in whole bytes, or 128, and any other width is ${range} under bits`;
  }
  // A slip in the first letter could be another sign, or another kind of value.
  const alike = reprs.filter((candidate) => candidate[0] === word[0]);
  return didYouMean(typed, names) || didYouMean(typed, alike);
}
