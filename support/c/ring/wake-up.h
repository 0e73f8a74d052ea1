/* ---- Waiting for records ---- */

static inline bool layoutgen_has_news(const layoutgen_ring *ring) {
  if (!ring->is_early && layoutgen_frontier(ring, ring->position) != ring->position) return true;
  if (layoutgen_is_retired(ring)) return true;
  return (layoutgen_is_shutdown(ring) || layoutgen_is_orphaned(ring)) && layoutgen_is_at_end(ring);
}

static inline void layoutgen_sleep_until_woken(layoutgen_ring *ring, int64_t allowance) {
  /* With a value of its own, a consumer does not take another's flag for the one that the writer has just cleared. */
  uint32_t *waiter = LAYOUTGEN_WORD(uint32_t, ring->header, WAITER), flag = ring->index + 1;
  __atomic_store_n(waiter, flag, __ATOMIC_RELAXED);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (layoutgen_has_news(ring)) return;
  /* The writer has no fence between its store and its look at `waiter`, so it may just have missed us. */
  layoutgen_sleep_on(waiter, flag, allowance < 200 ? allowance : 200);
  if (allowance > 200 && !layoutgen_has_news(ring)) layoutgen_sleep_on(waiter, flag, allowance - 200);
}

LAYOUTGEN_OUT_OF_LINE layoutgen_status layoutgen_await_news(layoutgen_ring *ring, layoutgen_waiting *waiting) {
  int64_t checked_us = 0;
  while (!layoutgen_has_news(ring)) {
    int64_t allowance = layoutgen_allowance(waiting);
    if (allowance == 0) continue;
    if (allowance < 0 || waiting->waited_us - checked_us >= 50000) {
      checked_us = waiting->waited_us;
      layoutgen_beat_unless_threaded(ring);
      if (layoutgen_recover_claims(ring)) continue;
      if (waiting->timeout_ms != 0 && layoutgen_has_lost_name(ring) && layoutgen_is_at_end(ring)) {
        return layoutgen_is_retired(ring) ? LAYOUTGEN_OK : layoutgen_reset(ring);
      }
    }
    if (allowance < 0) {
      return LAYOUTGEN_ERROR(ring, LAYOUTGEN_TIMEOUT, "no record came within %" PRId64 " ms", waiting->timeout_ms);
    }
    if (ring->options.spin) continue;
    if (ring->role == LAYOUTGEN_OBSERVER)
      layoutgen_nap(waiting);
    else
      layoutgen_sleep_until_woken(ring, allowance);
  }
  return LAYOUTGEN_OK;
}

/** Waits until a poll has something to say. The last record read is no longer valid afterwards. */
static inline layoutgen_status layoutgen_wait(layoutgen_ring *ring, int64_t timeout_ms) {
  layoutgen_status status = layoutgen_own(ring);
  if (status != LAYOUTGEN_OK) return status;
  layoutgen_release(ring);
  layoutgen_waiting waiting = layoutgen_start_waiting(timeout_ms);
  return layoutgen_await_news(ring, &waiting);
}
