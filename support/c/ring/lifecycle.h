/* ---- Heartbeats and peers ---- */

static inline void layoutgen_beat(int64_t *heartbeat) {
  __atomic_store_n(heartbeat, layoutgen_now_us(LAYOUTGEN_CLOCK_REALTIME) / 1000, __ATOMIC_RELEASE);
}

static inline int64_t *layoutgen_heartbeat_of(const layoutgen_ring *ring, bool producer) {
  return LAYOUTGEN_WORD(int64_t, ring, producer ? LAYOUTGEN_PRODUCER_HEARTBEAT_AT : LAYOUTGEN_CONSUMER_HEARTBEAT_AT);
}

static inline uint32_t *layoutgen_status_of(const layoutgen_ring *ring, bool producer) {
  return LAYOUTGEN_WORD(uint32_t, ring, producer ? LAYOUTGEN_PRODUCER_STATUS_AT : LAYOUTGEN_CONSUMER_STATUS_AT);
}

/** Renews this side's heartbeat. With `manual_heartbeat`, call it about every 100 ms; waits do so themselves. */
static inline void layoutgen_heartbeat(layoutgen_ring *ring) {
  if (!ring->header || ring->role == LAYOUTGEN_OBSERVER) return;
  layoutgen_beat(layoutgen_heartbeat_of(ring, ring->role == LAYOUTGEN_WRITER));
}

/* Gives false once the time is up. */
static inline bool layoutgen_back_off(layoutgen_ring *ring, layoutgen_waiting *waiting, bool spin) {
  int64_t allowance = layoutgen_allowance(waiting);
  if (allowance > 0 && !ring->pulse) layoutgen_heartbeat(ring);
  if (allowance > 0 && !spin) layoutgen_nap(waiting);
  return allowance >= 0;
}

static inline void *layoutgen_keep_beating(void *argument) {
  layoutgen_pulse *pulse = (layoutgen_pulse *)argument;
  while (!__atomic_load_n(&pulse->stop, __ATOMIC_ACQUIRE)) {
    layoutgen_beat(pulse->heartbeat);
    layoutgen_sleep_on(&pulse->stop, 0, 100000);
  }
  return NULL;
}

/* A thread keeps the clock off the hot path, and keeps a side alive while it waits for something else. */
static inline layoutgen_status layoutgen_start_pulse(layoutgen_ring *ring) {
  layoutgen_pulse *pulse = (layoutgen_pulse *)calloc(1, sizeof *pulse);
  if (!pulse) return layoutgen_system_error(ring, "start a heartbeat for", ring->path);
  pulse->heartbeat = layoutgen_heartbeat_of(ring, ring->role == LAYOUTGEN_WRITER);
  /* The program's signals must not land on this thread. */
  uint64_t all[16], previous[16];
  memset(all, 0xFF, sizeof all);
  layoutgen_sigmask(LAYOUTGEN_SIG_SETMASK, all, previous);
  int failure = pthread_create(&pulse->thread, NULL, layoutgen_keep_beating, pulse);
  layoutgen_sigmask(LAYOUTGEN_SIG_SETMASK, previous, NULL);
  if (failure) {
    free(pulse);
    errno = failure;
    return layoutgen_system_error(ring, "start a heartbeat for", ring->path);
  }
  ring->pulse = pulse;
  return LAYOUTGEN_OK;
}

static inline void layoutgen_stop_pulse(layoutgen_pulse *pulse) {
  __atomic_store_n(&pulse->stop, 1, __ATOMIC_RELEASE);
  layoutgen_wake_all(&pulse->stop);
  pthread_join(pulse->thread, NULL);
  free(pulse);
}

/** Whether the other side is open, with a heartbeat younger than `peer_timeout_ms`. */
static inline bool layoutgen_is_peer_alive(const layoutgen_ring *ring) {
  bool producer = ring->role != LAYOUTGEN_WRITER;
  if (!ring->header || __atomic_load_n(layoutgen_status_of(ring, producer), __ATOMIC_ACQUIRE) != 1) return false;
  int64_t oldest = layoutgen_now_us(LAYOUTGEN_CLOCK_REALTIME) / 1000 - ring->options.peer_timeout_ms;
  return __atomic_load_n(layoutgen_heartbeat_of(ring, producer), __ATOMIC_ACQUIRE) >= oldest;
}

static inline layoutgen_status layoutgen_wait_for_peer(layoutgen_ring *ring, int64_t timeout_ms) {
  if (!ring->header) return layoutgen_closed(ring);
  layoutgen_waiting waiting = layoutgen_start_waiting(timeout_ms);
  while (!layoutgen_is_peer_alive(ring)) {
    if (layoutgen_back_off(ring, &waiting, false)) continue;
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_TIMEOUT, "no peer came within %" PRId64 " ms", timeout_ms);
  }
  return LAYOUTGEN_OK;
}

static inline bool layoutgen_is_shutdown(const layoutgen_ring *ring) {
  return ring->header && LAYOUTGEN_ACQUIRE(uint32_t, ring, LAYOUTGEN_SHUTDOWN_AT) != 0;
}

/** How far the consumer is behind this writer, or this reader behind the writer. */
static inline uint64_t layoutgen_lag(const layoutgen_ring *ring) {
  bool writes = ring->role == LAYOUTGEN_WRITER;
  if (!ring->header || (writes && ring->topic->on_overflow == LAYOUTGEN_DROP)) return 0;
  uint64_t behind = writes ? LAYOUTGEN_ACQUIRE(uint64_t, ring, LAYOUTGEN_CONSUMED_AT) : ring->position;
  uint64_t ahead = writes ? ring->position : LAYOUTGEN_ACQUIRE(uint64_t, ring, LAYOUTGEN_PUBLISHED_AT);
  return ahead - layoutgen_min(behind, ahead);
}
