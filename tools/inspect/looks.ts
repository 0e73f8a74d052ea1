export interface Sample<State> {
  readonly state: State;
  /** By `performance.now()`. */
  readonly time: number;
}

/** Takes a first look, and gives a function that reports each later one. A rate takes two looks. */
export async function looker<State, Report>(
  look: () => Promise<State>,
  report: (earlier: Sample<State>, later: Sample<State>) => Report,
): Promise<() => Promise<Report>> {
  const sample = async (): Promise<Sample<State>> => ({ state: await look(), time: performance.now() });
  let last = await sample();
  return async () => report(last, (last = await sample()));
}

/** A counter that went back was reset. */
export const perSecond = (moved: number, earlier: Sample<unknown>, later: Sample<unknown>): number =>
  Math.max(0, Math.round((moved * 1000) / (later.time - earlier.time)));
