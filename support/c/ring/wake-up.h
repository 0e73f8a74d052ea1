/* ---- Waiting for records ---- */

static inline bool layoutgen_has_news(const layoutgen_ring *ring) {
  return LAYOUTGEN_ACQUIRE(uint64_t, ring, LAYOUTGEN_PUBLISHED_AT) != ring->position || layoutgen_is_shutdown(ring);
}

/** Whether the ring is shut down, and this reader has read all of it. */
static inline bool layoutgen_is_finished(const layoutgen_ring *ring) {
  return layoutgen_is_shutdown(ring) && LAYOUTGEN_ACQUIRE(uint64_t, ring, LAYOUTGEN_PUBLISHED_AT) == ring->position;
}

static inline bool layoutgen_is_replaced(const layoutgen_ring *ring) {
  struct stat file;
  return stat(ring->path, &file) == 0 && (file.st_ino != ring->inode || file.st_dev != ring->device);
}

static inline void layoutgen_sleep_until_woken(layoutgen_ring *ring, int64_t allowance) {
  uint32_t *waiter = LAYOUTGEN_WORD(uint32_t, ring, LAYOUTGEN_WAITER_AT);
  __atomic_store_n(waiter, 1, __ATOMIC_RELAXED);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (layoutgen_has_news(ring)) return;
  /* The writer has no fence between its store and its look at `waiter`, so it may just have missed us. */
  layoutgen_sleep_on(waiter, 1, allowance < 200 ? allowance : 200);
  if (allowance > 200 && !layoutgen_has_news(ring)) layoutgen_sleep_on(waiter, 1, allowance - 200);
}

LAYOUTGEN_OUT_OF_LINE layoutgen_status layoutgen_await_news(layoutgen_ring *ring, layoutgen_waiting *waiting) {
  int64_t checked_us = 0;
  while (!layoutgen_has_news(ring)) {
    int64_t allowance = layoutgen_allowance(waiting);
    if (allowance == 0) continue;
    if (allowance < 0 || waiting->waited_us - checked_us >= 50000) {
      checked_us = waiting->waited_us;
      if (!ring->pulse) layoutgen_heartbeat(ring);
      /* The old ring's last records come first. */
      if (waiting->timeout_ms != 0 && layoutgen_is_replaced(ring) && !layoutgen_has_news(ring)) {
        return LAYOUTGEN_ERROR(ring, LAYOUTGEN_RING_RESET, "%s is now another ring", ring->path);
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
  if (!ring->header) return layoutgen_closed(ring);
  layoutgen_release(ring);
  layoutgen_waiting waiting = layoutgen_start_waiting(timeout_ms);
  return layoutgen_await_news(ring, &waiting);
}
