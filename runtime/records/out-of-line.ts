/**
 * The same function, which V8 will not inline. V8 inlines only so much into one function, and accessors come last, so a
 * cold path that is inlined into a hot loop costs a call for every field.
 */
export function outOfLine<Callable extends (...parameters: never[]) => unknown>(callable: Callable): Callable {
  return new Proxy(callable, {});
}
