// What the generated classes of views, editors and their iterators have in common.
import { type ClassDeclarationStructure, Scope, StructureKind } from "ts-morph";
import type { ModuleScope } from "./module-scope.js";
import { call, lines, pure, quote } from "./syntax.js";

/** One field of a class. Without a `value`, it is a parameter of the constructor, which has its name but no `$`. */
export interface State {
  readonly name: string;
  readonly type: string;
  readonly value?: string;
  /** The parameter's default. */
  readonly initializer?: string;
  /** The base class does not know it, and would refuse it as a misspelt key. */
  readonly isOwn?: true;
}

export const PLACED: readonly State[] = [
  { name: "$lease", type: "$.Lease" },
  { name: "$at", type: "number" },
];

const parameterOf = (name: string): string => name.replace(/^\$/, "");

/**
 * A class with these fields. It calls no `super()`, for the reason that the runtime's `inherit` gives. `declared` are
 * members that only its type has, or that it inherits.
 */
export function lentClass(
  name: string,
  base: string | undefined,
  state: readonly State[],
  declared: readonly State[] = [],
): ClassDeclarationStructure {
  const own = state.filter(({ isOwn }) => isOwn).map(({ name }) => quote(name));
  const inherits = { name: "$base", type: "unknown", initializer: pure(call("$.inherit", "this", base, ...own)) };
  const given = state.filter(({ value }) => value === undefined);
  return {
    kind: StructureKind.Class,
    name,
    properties: [
      ...(base ? [{ ...inherits, scope: Scope.Protected, isStatic: true, isReadonly: true }] : []),
      ...[...state, ...declared].map(({ name, type }) => ({ name, type, hasDeclareKeyword: true })),
    ],
    ctors: [
      {
        parameters: given.map((each) => ({ ...each, name: parameterOf(each.name) })),
        statements: lines(state.map(({ name, value }) => `this.${name} = ${value ?? parameterOf(name)};`)),
      },
    ],
  };
}

/**
 * Makes an instance of a class that is already declared, through a constant. At each use of a class's own name, V8
 * checks that it is initialised, and that check keeps it from doing without the view whose accessor this is.
 */
export function construct(scope: ModuleScope, name: string, ...values: (string | undefined)[]): string {
  const constant = scope.helper(`${name}$class`, (alias) => `const ${alias} = ${name};`);
  return `new ${call(constant, ...values)}`;
}
