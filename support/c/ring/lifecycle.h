/* ---- Heartbeats and peers ---- */

static inline bool layoutgen_has_lost_name(const layoutgen_ring *ring) { return layoutgen_names_another(ring->pulse); }

/** Renews this side's heartbeat. With `manual_heartbeat`, call it about every 100 ms; waits do so themselves. */
static inline void layoutgen_heartbeat(layoutgen_ring *ring) {
  if (ring->header && layoutgen_own(ring) == LAYOUTGEN_OK) layoutgen_beat(ring->pulse);
}

static inline void layoutgen_beat_unless_threaded(layoutgen_ring *ring) {
  if (ring->pulse && !ring->pulse->has_thread) layoutgen_beat(ring->pulse);
}

/* Gives false once the time is up. */
static inline bool layoutgen_back_off(layoutgen_ring *ring, layoutgen_waiting *waiting, bool spin) {
  int64_t allowance = layoutgen_allowance(waiting);
  if (allowance > 0) layoutgen_beat_unless_threaded(ring);
  if (allowance > 0 && !spin) layoutgen_nap(waiting);
  return allowance >= 0;
}

static inline layoutgen_status layoutgen_start_pulse(layoutgen_ring *ring) {
  layoutgen_pulse *pulse = ring->pulse;
  if (ring->role == LAYOUTGEN_OBSERVER) return LAYOUTGEN_OK;
  pulse->heartbeat = ring->role == LAYOUTGEN_WRITER
                         ? LAYOUTGEN_WORD(int64_t, ring->header, PRODUCER_HEARTBEAT)
                         : LAYOUTGEN_WORD(int64_t, layoutgen_entry(ring->header, ring->index), ENTRY_HEARTBEAT);
  pulse->minds_removal = ring->role == LAYOUTGEN_WRITER;
  layoutgen_beat(pulse);
  if (ring->options.manual_heartbeat || layoutgen_start_thread(pulse)) return LAYOUTGEN_OK;
  return layoutgen_system_error(ring, "start a heartbeat for", ring->path);
}

/* Says that this end is open, or no longer. The readers of an overwriting ring share a status, and leave it set. */
static inline void layoutgen_announce(layoutgen_ring *ring, bool is_open) {
  if (ring->role == LAYOUTGEN_WRITER && ring->seat_count) {
    if (!is_open) LAYOUTGEN_RELEASE(uint32_t, layoutgen_seat(ring, ring->index), SEAT_PID, 0);
  } else if (ring->role == LAYOUTGEN_WRITER) {
    LAYOUTGEN_RELEASE(uint32_t, ring->header, PRODUCER_STATUS, is_open);
  } else if (ring->role == LAYOUTGEN_CONSUMER || (ring->role == LAYOUTGEN_READER && is_open)) {
    LAYOUTGEN_RELEASE(uint32_t, layoutgen_entry(ring->header, ring->index), ENTRY_STATUS, is_open);
  }
}

/* Whether any producer is open, and their heartbeat. */
static inline bool layoutgen_has_producer(const layoutgen_ring *ring, int64_t *heartbeat) {
  bool is_open = LAYOUTGEN_ACQUIRE(uint32_t, ring->header, PRODUCER_STATUS) == 1;
  for (unsigned index = 0; index < layoutgen_seats_used(ring); index++) {
    is_open |= LAYOUTGEN_ACQUIRE(uint32_t, layoutgen_seat(ring, index), SEAT_PID) != 0;
  }
  *heartbeat = LAYOUTGEN_ACQUIRE(int64_t, ring->header, PRODUCER_HEARTBEAT);
  return is_open;
}

/* Whether every consumer that is not evicted is open, and the oldest of their heartbeats. */
static inline bool layoutgen_has_consumers(const layoutgen_ring *ring, int64_t *heartbeat) {
  bool is_any_open = false;
  *heartbeat = INT64_MAX;
  for (unsigned index = 0; index < ring->consumer_count; index++) {
    uint8_t *entry = layoutgen_entry(ring->header, index);
    if (layoutgen_is_evicted(ring, index)) continue;
    if (LAYOUTGEN_ACQUIRE(uint32_t, entry, ENTRY_STATUS) != 1) return false;
    int64_t own = LAYOUTGEN_ACQUIRE(int64_t, entry, ENTRY_HEARTBEAT);
    if (own < *heartbeat) *heartbeat = own;
    is_any_open = true;
  }
  return is_any_open;
}

/** Whether the other side is open, with a heartbeat that changed within `peer_timeout_ms`. */
static inline bool layoutgen_is_peer_alive(const layoutgen_ring *ring) {
  layoutgen_pulse *pulse = ring->pulse;
  int64_t heartbeat;
  if (!pulse) return false;
  bool is_open = (ring->role == LAYOUTGEN_WRITER ? layoutgen_has_consumers : layoutgen_has_producer)(ring, &heartbeat);
  int64_t now = layoutgen_now_us(LAYOUTGEN_CLOCK_MONOTONIC) / 1000;
  if (heartbeat != pulse->peer_heartbeat || pulse->peer_looked_ms == 0) {
    /* The wall clock can jump, so it only says when the change came between the last look and this one. */
    int64_t unix_ms = layoutgen_now_us(LAYOUTGEN_CLOCK_REALTIME) / 1000;
    int64_t heard = heartbeat >= unix_ms ? now : now - (unix_ms - (heartbeat > 0 ? heartbeat : 0));
    pulse->peer_heard_ms = pulse->peer_looked_ms != 0 && heard < pulse->peer_looked_ms ? pulse->peer_looked_ms : heard;
    pulse->peer_heartbeat = heartbeat;
  }
  pulse->peer_looked_ms = now;
  return is_open && now - pulse->peer_heard_ms <= ring->options.peer_timeout_ms;
}

static inline layoutgen_status layoutgen_wait_for_peer(layoutgen_ring *ring, int64_t timeout_ms) {
  layoutgen_status status = layoutgen_own(ring);
  if (status != LAYOUTGEN_OK) return status;
  layoutgen_waiting waiting = layoutgen_start_waiting(timeout_ms);
  while (!layoutgen_is_peer_alive(ring)) {
    if (layoutgen_back_off(ring, &waiting, false)) continue;
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_TIMEOUT, "no peer came within %" PRId64 " ms", timeout_ms);
  }
  return LAYOUTGEN_OK;
}

static inline bool layoutgen_is_flagged(const layoutgen_ring *ring) {
  return LAYOUTGEN_ACQUIRE(uint32_t, ring->header, SHUTDOWN) != 0;
}

/* Of what has been written, or with many producers, claimed. */
static inline uint64_t layoutgen_end(const layoutgen_ring *ring) {
  return ring->seat_count ? layoutgen_claimed(ring) : layoutgen_frontier(ring, 0);
}

/* For a reader that has just joined. A feed that has ended with nothing for it to read is not the one that it wants. */
static inline void layoutgen_await_next_feed(layoutgen_ring *ring) {
  layoutgen_pulse *pulse = ring->pulse;
  if (layoutgen_has_producer(ring, &pulse->old_feed_heartbeat)) pulse->old_feed_heartbeat = 0;
  pulse->old_feed_end = ring->position;
  pulse->awaits_next_feed = layoutgen_is_flagged(ring) && layoutgen_end(ring) == ring->position;
}

static inline bool layoutgen_has_new_feed(const layoutgen_ring *ring) {
  int64_t heartbeat, old = ring->pulse->old_feed_heartbeat;
  if (!layoutgen_is_flagged(ring) || layoutgen_end(ring) != ring->pulse->old_feed_end) return true;
  /* A writer that comes and goes between two looks, and writes nothing, leaves only its heartbeat. */
  return old != 0 && !layoutgen_has_producer(ring, &heartbeat) && heartbeat != old;
}

/** For a reader that found the feed ended with nothing to read, it is false until the next writer shuts down. */
static inline bool layoutgen_is_shutdown(const layoutgen_ring *ring) {
  if (!ring->header || ring->is_early) return false;
  if (ring->pulse->awaits_next_feed && !layoutgen_has_new_feed(ring)) return false;
  ring->pulse->awaits_next_feed = false;
  return layoutgen_is_flagged(ring);
}

static inline bool layoutgen_is_orphaned(const layoutgen_ring *ring) {
  return layoutgen_alerts(ring->pulse) & LAYOUTGEN_ORPHANED;
}

static inline layoutgen_status layoutgen_reset(layoutgen_ring *ring) {
  return LAYOUTGEN_ERROR(ring, LAYOUTGEN_RING_RESET, "%s is now another ring", ring->path);
}

/* Whether a writer's ring was removed, and a consumer is not there to read it all the same. */
static inline bool layoutgen_is_deserted(layoutgen_ring *ring) {
  if (!(layoutgen_alerts(ring->pulse) & LAYOUTGEN_REMOVED)) return false;
  if (layoutgen_is_unnamed(ring->pulse) && !layoutgen_is_peer_alive(ring)) return true;
  __atomic_fetch_and(&ring->pulse->alerts, ~(uint32_t)LAYOUTGEN_REMOVED, __ATOMIC_RELAXED);
  return false;
}

static inline layoutgen_status layoutgen_deserted(layoutgen_ring *ring) {
  return LAYOUTGEN_ERROR(ring, LAYOUTGEN_RING_RESET, "%s was removed and lacks a consumer", ring->path);
}
