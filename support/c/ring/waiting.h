/* ---- Waiting ---- */

/* One wait: it spins at first, and reads no clock until that has not helped. */
typedef struct layoutgen_waiting {
  int64_t timeout_ms, started_us, waited_us;
  unsigned spins;
} layoutgen_waiting;

static inline layoutgen_waiting layoutgen_start_waiting(int64_t timeout_ms) {
  layoutgen_waiting waiting = {timeout_ms, 0, 0, 0};
  return waiting;
}

/* Gives how many microseconds the caller may now sleep: 0 while it should spin, and -1 once the time is up. */
static inline int64_t layoutgen_allowance(layoutgen_waiting *waiting) {
  if (waiting->timeout_ms == 0) return -1;
  layoutgen_relax();
  if (waiting->waited_us < 50 && ++waiting->spins % 64 != 0) return 0;
  int64_t now = layoutgen_now_us(LAYOUTGEN_CLOCK_MONOTONIC);
  if (waiting->started_us == 0) waiting->started_us = now;
  waiting->waited_us = now - waiting->started_us;
  if (waiting->waited_us < 50) return 0;
  if (waiting->timeout_ms < 0 || waiting->timeout_ms - waiting->waited_us / 1000 > 100) return 100000;
  int64_t left = waiting->timeout_ms * 1000 - waiting->waited_us;
  return left > 0 ? left : -1;
}

/* Where nobody will wake us, sleeps grow with the wait, up to a millisecond. */
static inline void layoutgen_nap(const layoutgen_waiting *waiting) {
  uint32_t unshared = 0;
  layoutgen_sleep_on(&unshared, 0, waiting->waited_us < 4000 ? waiting->waited_us / 4 : 1000);
}
