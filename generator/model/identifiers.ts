import type { Scalar } from "../source/nodes.js";
import { complain, forbid } from "../source/refusal.js";
import { quote } from "../source/wording.js";
import { isReservedRepr } from "./reprs.js";

/** Words that a TypeScript module cannot declare as both a type and a constant, and the one that it reaches globals by. */
const RESERVED_IN_TYPESCRIPT = new Set(
  `any arguments as await bigint boolean break case catch class const continue debugger default delete do else enum eval
  export exports extends false finally for function globalThis if implements import in infer instanceof interface
  intrinsic keyof let never new null number object package private protected public readonly require return static string
  super switch symbol this throw true try typeof undefined unique unknown var void while with yield`.split(/\s+/),
);

export const isIdentifier = (text: string): boolean => /^[A-Za-z_]\w*$/.test(text);

function nameFault(name: string): string | undefined {
  if (name.includes("$")) return '"$" is kept for generated code';
  if (name === "constructor" || name === "__proto__") return "every JavaScript object already has it";
  if (isIdentifier(name)) return undefined;
  const mended = name.replace(/[-. ]/g, "_");
  const fix = isIdentifier(mended) ? `; did you mean ${quote(mended)}?` : "";
  return `use ASCII letters, digits and "_", and do not start with a digit${fix}`;
}

/** `what` is as in "a field". */
export function checkName(key: Scalar, what: string, fault = nameFault(key.text)): void {
  if (fault === undefined) return;
  const isMisplacedNote = key.text.startsWith("x-");
  const reason = isMisplacedNote ? "x- keys are not ignored where the keys are your own names" : fault;
  complain(key, `${quote(key.text)} cannot name ${what}: ${reason}`);
}

export function checkTypeName(key: Scalar, what: string): void {
  // A stored schema may be older than the repr.
  if (isReservedRepr(key.text)) forbid(key, `${quote(key.text)} cannot name ${what}: it is a built-in repr`);
  else if (RESERVED_IN_TYPESCRIPT.has(key.text)) checkName(key, what, "TypeScript reserves it");
  else checkName(key, what);
}

export const isFieldName = (name: string): boolean => nameFault(name) === undefined;

export const isTypeName = (name: string): boolean =>
  isFieldName(name) && !isReservedRepr(name) && !RESERVED_IN_TYPESCRIPT.has(name);
