/* ---- Writing ---- */

static inline void layoutgen_publish_to(layoutgen_ring *ring, uint64_t position) {
  uint32_t *waiter = LAYOUTGEN_WORD(uint32_t, ring->header, WAITER);
  __atomic_store_n(ring->committed, position, __ATOMIC_RELEASE);
  if (LAYOUTGEN_RARELY(__atomic_load_n(waiter, __ATOMIC_RELAXED))) layoutgen_wake_readers(ring);
}

/* For one of many producers: gives up what is left of its claim, so that readers can pass it. */
static inline void layoutgen_settle(layoutgen_ring *ring) {
  if (ring->limit == 0) return;
  uint64_t end = ring->limit;
  if (ring->position < end) layoutgen_mark_gap(ring, ring->position, end, LAYOUTGEN_GAP_UNUSED);
  ring->batched -= end - ring->position;
  ring->limit = ring->reserved = 0;
  layoutgen_publish_to(ring, end);
}

static inline void layoutgen_flush(layoutgen_ring *ring) {
  if (!ring->header || ring->role != LAYOUTGEN_WRITER || layoutgen_own(ring) != LAYOUTGEN_OK) return;
  if (!ring->seat_count || (ring->reserved && ring->limit))
    layoutgen_publish_to(ring, ring->position);
  else
    layoutgen_settle(ring);
}

/** Holds records back until the matching layoutgen_end_batch, or until they fill an eighth of the ring or a lap ends.
 */
static inline void layoutgen_begin_batch(layoutgen_ring *ring) {
  if (ring->batch_depth++ == 0) ring->batched = ring->limit ? ring->limit - ring->position : 0;
}

static inline void layoutgen_end_batch(layoutgen_ring *ring) {
  if (ring->batch_depth == 0 || --ring->batch_depth > 0) return;
  layoutgen_flush(ring);
  ring->last_batch = ring->batched;
}

/** Tells readers that nothing more will come, and refuses further writes. Either side may call it. */
static inline layoutgen_status layoutgen_shutdown(layoutgen_ring *ring) {
  layoutgen_status status = layoutgen_own(ring);
  if (status != LAYOUTGEN_OK) return status;
  if (ring->role == LAYOUTGEN_OBSERVER) {
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_INVALID_ARGUMENT, "an observer cannot shut the ring down");
  }
  ring->reserved = 0;
  layoutgen_flush(ring);
  ring->has_shut_down = true;
  ring->pulse->awaits_next_feed = false;
  if (ring->role == LAYOUTGEN_WRITER) ring->limit = 0;
  __atomic_store_n(LAYOUTGEN_WORD(uint32_t, ring->header, SHUTDOWN), 1, __ATOMIC_SEQ_CST);
  layoutgen_wake_readers(ring);
  return LAYOUTGEN_OK;
}

/** Waits until the consumers are done with all that this writer wrote. On an overwriting ring there is no wait. */
static inline layoutgen_status layoutgen_wait_until_drained(layoutgen_ring *ring, int64_t timeout_ms) {
  layoutgen_status status = layoutgen_own(ring);
  if (status != LAYOUTGEN_OK) return status;
  layoutgen_flush(ring);
  layoutgen_waiting waiting = layoutgen_start_waiting(timeout_ms);
  for (;;) {
    bool was_left = !ring->has_shut_down && layoutgen_is_shutdown(ring) && !layoutgen_is_peer_alive(ring);
    bool is_deserted = layoutgen_is_deserted(ring);
    if (layoutgen_lag(ring) == 0) return LAYOUTGEN_OK;
    if (layoutgen_is_orphaned(ring)) return layoutgen_reset(ring);
    if (is_deserted) return layoutgen_deserted(ring);
    if (was_left) return LAYOUTGEN_ERROR(ring, LAYOUTGEN_CLOSED, "the ring was shut down and left by its reader");
    if (layoutgen_back_off(ring, &waiting, false)) continue;
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_TIMEOUT, "the ring was not drained within %" PRId64 " ms", timeout_ms);
  }
}

static inline void layoutgen_claim_to(layoutgen_ring *ring, uint64_t end) {
  uint64_t *claimed = LAYOUTGEN_WORD(uint64_t, ring->header, CLAIMED);
  if (end <= __atomic_load_n(claimed, __ATOMIC_RELAXED)) return;
  __atomic_store_n(claimed, end, __ATOMIC_RELAXED);
  __atomic_thread_fence(__ATOMIC_RELEASE);
}

/* Refuses a record that nobody would read. */
static inline layoutgen_status layoutgen_check_writable(layoutgen_ring *ring, bool is_shut_down) {
  if (layoutgen_is_orphaned(ring)) return layoutgen_reset(ring);
  if (layoutgen_is_deserted(ring)) return layoutgen_deserted(ring);
  return is_shut_down ? LAYOUTGEN_ERROR(ring, LAYOUTGEN_CLOSED, "the ring is shut down") : LAYOUTGEN_OK;
}

static inline layoutgen_status layoutgen_full(layoutgen_ring *ring, int64_t waited_ms) {
  char blame[96] = "";
  uint64_t consumed = 0;
  int slowest = layoutgen_slowest(ring, &consumed);
  if (slowest >= 0 && layoutgen_has_names(ring)) {
    snprintf(blame, sizeof blame, "; the slowest consumer is %.63s",
             layoutgen_name_in(ring->header, (unsigned)slowest));
    layoutgen_make_printable(blame);
  }
  if (waited_ms < 0) return LAYOUTGEN_ERROR(ring, LAYOUTGEN_RING_FULL, "the ring is full%s", blame);
  return LAYOUTGEN_ERROR(ring, LAYOUTGEN_RING_FULL, "the ring stayed full for %" PRId64 " ms%s", waited_ms, blame);
}

/* One turn of a wait for room, or the reason not to wait. */
static inline layoutgen_status layoutgen_await_room(layoutgen_ring *ring, layoutgen_waiting *waiting, bool may_wait) {
  if (layoutgen_recover_claims(ring)) return LAYOUTGEN_OK;
  layoutgen_status status = layoutgen_check_writable(ring, layoutgen_is_shutdown(ring));
  if (status != LAYOUTGEN_OK) return status;
  if (!may_wait) return LAYOUTGEN_RING_FULL;
  if (ring->topic->on_overflow == LAYOUTGEN_FAIL) return layoutgen_full(ring, -1);
  if (!layoutgen_back_off(ring, waiting, ring->options.spin)) return layoutgen_full(ring, waiting->timeout_ms);
  return LAYOUTGEN_OK;
}

/* For the only producer: moves the window so that `size` units fit at the position, after a pad if need be. */
static inline layoutgen_status layoutgen_move_window(layoutgen_ring *ring, uint64_t size, bool may_wait) {
  bool overwrites = ring->topic->on_overflow == LAYOUTGEN_DROP;
  layoutgen_waiting waiting = layoutgen_start_waiting(ring->options.block_timeout_ms);
  if (ring->batch_depth > 0) layoutgen_flush(ring);
  for (;;) {
    if (ring->position - ring->window_start >= ring->capacity) ring->window_start += ring->capacity;
    uint64_t lap_end = ring->window_start + ring->capacity;
    uint64_t limit = layoutgen_min(ring->position + layoutgen_max(size, ring->capacity / 8), lap_end);
    if (!overwrites) {
      uint64_t tail = layoutgen_tail(ring);
      /* Only a consumer that comes back from an eviction can be more than a lap behind. */
      if (tail > ring->position || (ring->position - tail > ring->capacity && !layoutgen_has_names(ring))) {
        return layoutgen_bad_cursor(ring, "consumed", tail);
      }
      if (layoutgen_min(ring->position + size, lap_end) > tail + ring->capacity) {
        layoutgen_status status = layoutgen_await_room(ring, &waiting, may_wait);
        if (status != LAYOUTGEN_OK) return status;
        continue;
      }
      limit = layoutgen_min(limit, tail + ring->capacity);
      /* No consumer that the writer waits for is in the way, so one store covers the whole window. */
      layoutgen_claim_to(ring, limit);
    }
    if (ring->position + size <= lap_end) {
      ring->limit = limit;
      return LAYOUTGEN_OK;
    }
    if (overwrites) layoutgen_claim_to(ring, lap_end + size);
    layoutgen_store(layoutgen_at_position(ring, ring->topic), LAYOUTGEN_PREFIX_SIZE, LAYOUTGEN_LE, LAYOUTGEN_PAD);
    ring->position = lap_end;
    if (!overwrites) layoutgen_flush(ring);
  }
}

/* A batch claims ahead: as much as the last one wrote, and past that, as much again as it has written itself. */
static inline uint64_t layoutgen_claim_size(const layoutgen_ring *ring, uint64_t size) {
  if (ring->batch_depth == 0) return size;
  uint64_t guess = ring->batched < ring->last_batch ? ring->last_batch - ring->batched : ring->batched;
  guess = layoutgen_min(guess, layoutgen_min(ring->capacity / 8, 65536 / ring->unit));
  return layoutgen_max(size, ring->topic->slot_size ? guess : guess & ~UINT64_C(7));
}

/* For one of many producers: makes the window a new claim of at least `size` units. */
static inline layoutgen_status layoutgen_claim_window(layoutgen_ring *ring, uint64_t size, bool may_wait) {
  layoutgen_waiting waiting = layoutgen_start_waiting(ring->options.block_timeout_ms);
  layoutgen_settle(ring);
  for (;;) {
    uint64_t claimed = LAYOUTGEN_ACQUIRE(uint64_t, ring->header, CLAIMED), from = claimed & LAYOUTGEN_POSITION_MASK;
    if (!layoutgen_is_position(ring->topic, from) || from < ring->position) {
      return layoutgen_bad_cursor(ring, "claimed", from);
    }
    if (from - ring->window_start >= ring->capacity) ring->window_start = from - from % ring->capacity;
    uint64_t lap_end = ring->window_start + ring->capacity;
    uint64_t to = layoutgen_min(from + layoutgen_claim_size(ring, size), lap_end);
    if (to > ring->room_end) {
      uint64_t tail = layoutgen_tail(ring);
      if (tail > layoutgen_claimed(ring)) return layoutgen_bad_cursor(ring, "consumed", tail);
      ring->room_end = tail + ring->capacity;
      to = layoutgen_min(to, ring->room_end);
    }
    if (to < layoutgen_min(from + size, lap_end)) {
      layoutgen_status status = layoutgen_await_room(ring, &waiting, may_wait);
      if (status != LAYOUTGEN_OK) return status;
      continue;
    }
    if (!layoutgen_try_claim(ring, claimed, to)) continue;
    ring->position = from;
    ring->limit = to;
    ring->batched += to - from;
    /* After the claim: a reader that saw the shutdown before it may have finished. */
    bool is_late = __atomic_load_n(LAYOUTGEN_WORD(uint32_t, ring->header, SHUTDOWN), __ATOMIC_SEQ_CST) != 0;
    if (is_late || to - from < size) {
      layoutgen_settle(ring);
      if (is_late) return LAYOUTGEN_ERROR(ring, LAYOUTGEN_CLOSED, "the ring is shut down");
      continue;
    }
    if (!ring->topic->slot_size) return LAYOUTGEN_OK;
    /* Marks are rare, and a store would take their cache line from the readers. */
    uint8_t *marks = layoutgen_marks(ring) + (from - ring->window_start);
    if (marks[0] || memcmp(marks, marks + 1, to - from - 1) != 0) memset(marks, 0, to - from);
    return LAYOUTGEN_OK;
  }
}

LAYOUTGEN_OUT_OF_LINE layoutgen_status layoutgen_make_room(layoutgen_ring *ring, uint64_t size, bool may_wait) {
  layoutgen_status status = layoutgen_own(ring);
  if (status != LAYOUTGEN_OK) return status;
  ring->reserved = 0;
  status = layoutgen_check_writable(ring, ring->has_shut_down);
  if (status != LAYOUTGEN_OK) return layoutgen_flush(ring), status;
  return (ring->seat_count ? layoutgen_claim_window : layoutgen_move_window)(ring, size, may_wait);
}

/* The hot paths take the topic again: generated code passes a constant, so every test of it folds away. */
static inline layoutgen_status layoutgen_reserve(layoutgen_ring *ring, const layoutgen_topic *topic, uint64_t size,
                                                 bool may_wait) {
  if (LAYOUTGEN_RARELY(ring->position + size > ring->limit || layoutgen_alerts(ring->pulse))) {
    layoutgen_status status = layoutgen_make_room(ring, size, may_wait);
    if (status != LAYOUTGEN_OK) return status;
  }
  if (topic->on_overflow == LAYOUTGEN_DROP) layoutgen_claim_to(ring, ring->position + size);
  return LAYOUTGEN_OK;
}

static inline void layoutgen_advance(layoutgen_ring *ring, uint64_t size) {
  ring->position += size;
  if (ring->batch_depth > 0) return;
  if (ring->seat_count)
    layoutgen_settle(ring);
  else
    layoutgen_publish_to(ring, ring->position);
}

static inline layoutgen_status layoutgen_claim_slot(layoutgen_ring *ring, const layoutgen_topic *topic, bool may_wait,
                                                    void **slot) {
  layoutgen_status status = layoutgen_reserve(ring, topic, 1, may_wait);
  ring->reserved = status == LAYOUTGEN_OK;
  *slot = status == LAYOUTGEN_OK ? layoutgen_at_position(ring, topic) : NULL;
  return status;
}

/* For a slot that this very call has claimed. */
static inline layoutgen_status layoutgen_publish_slot(layoutgen_ring *ring) {
  ring->reserved = 0;
  layoutgen_advance(ring, 1);
  return LAYOUTGEN_OK;
}

/* What was claimed before a fork is the parent's to commit. */
static inline bool layoutgen_has_claim(const layoutgen_ring *ring) {
  return !LAYOUTGEN_RARELY(ring->reserved == 0) && !layoutgen_is_inherited(ring->pulse);
}

static inline layoutgen_status layoutgen_commit_slot(layoutgen_ring *ring) {
  if (LAYOUTGEN_RARELY(!layoutgen_has_claim(ring))) {
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_INVALID_ARGUMENT, "cannot commit a slot that was not claimed");
  }
  return layoutgen_publish_slot(ring);
}

static inline layoutgen_status layoutgen_claim_frame(layoutgen_ring *ring, const layoutgen_topic *topic, size_t length,
                                                     bool may_wait, void **payload) {
  uint64_t largest = layoutgen_largest_frame(topic, ring->capacity);
  *payload = NULL;
  ring->reserved = 0;
  if (LAYOUTGEN_RARELY(length >= largest || layoutgen_frame_size(length) > largest)) {
    if (!ring->header) return layoutgen_closed(ring);
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_OUT_OF_RANGE, "a payload takes at most %" PRIu64 " bytes, found %zu",
                           largest - LAYOUTGEN_PREFIX_SIZE, length);
  }
  layoutgen_status status = layoutgen_reserve(ring, topic, layoutgen_frame_size(length), may_wait);
  if (status != LAYOUTGEN_OK) return status;
  ring->reserved = LAYOUTGEN_PREFIX_SIZE + length;
  *payload = layoutgen_at_position(ring, topic) + LAYOUTGEN_PREFIX_SIZE;
  return LAYOUTGEN_OK;
}

static inline layoutgen_status layoutgen_commit_frame(layoutgen_ring *ring, const layoutgen_topic *topic,
                                                      size_t length) {
  if (LAYOUTGEN_RARELY(!layoutgen_has_claim(ring) || length > ring->reserved - LAYOUTGEN_PREFIX_SIZE)) {
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_OUT_OF_RANGE, "cannot commit %zu bytes that were not claimed", length);
  }
  ring->reserved = 0;
  layoutgen_store(layoutgen_at_position(ring, topic), LAYOUTGEN_PREFIX_SIZE, LAYOUTGEN_LE, length);
  layoutgen_advance(ring, layoutgen_frame_size(length));
  return LAYOUTGEN_OK;
}

static inline layoutgen_status layoutgen_refuse_payload(layoutgen_ring *ring, layoutgen_status status) {
  ring->reserved = 0;
  if (ring->batch_depth == 0) layoutgen_flush(ring);
  return LAYOUTGEN_ERROR(ring, status, "a length or tag does not fit its field, so nothing was published");
}

/* For encoded bytes that `source` has found not to be one whole record. */
static inline layoutgen_status layoutgen_refuse_bytes(layoutgen_ring *ring, const char *type, size_t length,
                                                      const layoutgen_source *source) {
  if (source->status == LAYOUTGEN_OK) {
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_INVALID_ARGUMENT, "expected one %s, which ends after %zu bytes, found %zu",
                           type, length - source->left, length);
  }
  return LAYOUTGEN_ERROR(ring, source->status, "these %zu bytes are no %s: %s", length, type,
                         source->status == LAYOUTGEN_OUT_OF_BOUNDS ? "they end too soon" : "a constant or tag differs");
}
