/**
 * The same function, which V8 will not inline and so compiles by itself. V8 inlines only so much into one function, and
 * accessors come last. Behind this, a user's callback and its accessors have that budget to themselves.
 */
export function outOfLine<Parameters extends unknown[], Result>(
  callable: (...parameters: Parameters) => Result,
): (...parameters: Parameters) => Result {
  // V8 takes no variable that is assigned twice for a constant, and learns nothing from what `apply` calls.
  let hidden: unknown = undefined;
  hidden = callable;
  return (...parameters) => Reflect.apply(hidden as typeof callable, undefined, parameters);
}

/** The same for getters of a class, or methods with no parameters, that are long and seldom called. */
export function keepOutOfLine({ prototype }: { readonly prototype: object }, ...names: string[]): void {
  for (const name of names) {
    const member = Object.getOwnPropertyDescriptor(prototype, name)!;
    const kind = member.get ? "get" : "value";
    let hidden: unknown = undefined;
    hidden = member[kind];
    function call(this: unknown): unknown {
      return Reflect.apply(hidden as () => unknown, this, []);
    }
    Object.defineProperty(prototype, name, { [kind]: call });
  }
}
