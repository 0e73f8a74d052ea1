/** How many times longer than usual the property tests run. */
export const SCALE = Number(process.env.FUZZ_SCALE ?? 1);
