const NS_PER_MS = 1_000_000n;
const RECHECK_NS = 100n * NS_PER_MS;

/** The wall clock less the monotonic one. Node gives it to the microsecond only for the moment the process started. */
let wallOffset: bigint | undefined;
let nextCheck = 0n;

/** Unix time in nanoseconds. It follows a step of the wall clock within 100 ms, and from then on to a millisecond. */
export function realtimeNs(): bigint {
  const monotonic = process.hrtime.bigint();
  if (monotonic >= nextCheck) {
    nextCheck = monotonic + RECHECK_NS;
    wallOffset ??= BigInt(Math.round((performance.timeOrigin + performance.now()) * 1000)) * 1000n - monotonic;
    const error = BigInt(Date.now()) * NS_PER_MS - (process.hrtime.bigint() + wallOffset);
    if (error > NS_PER_MS || error < -2n * NS_PER_MS) wallOffset += error;
  }
  return monotonic + wallOffset!;
}
