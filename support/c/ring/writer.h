/* ---- Writing ---- */

LAYOUTGEN_OUT_OF_LINE void layoutgen_wake_readers(layoutgen_ring *ring) {
  LAYOUTGEN_RELEASE(uint32_t, ring, LAYOUTGEN_WAITER_AT, 0);
  layoutgen_wake_all(LAYOUTGEN_WORD(uint32_t, ring, LAYOUTGEN_WAITER_AT));
}

static inline void layoutgen_publish_to(layoutgen_ring *ring, uint64_t position) {
  uint32_t *waiter = LAYOUTGEN_WORD(uint32_t, ring, LAYOUTGEN_WAITER_AT);
  LAYOUTGEN_RELEASE(uint64_t, ring, LAYOUTGEN_PUBLISHED_AT, position);
  if (LAYOUTGEN_RARELY(__atomic_load_n(waiter, __ATOMIC_RELAXED))) layoutgen_wake_readers(ring);
}

static inline void layoutgen_flush(layoutgen_ring *ring) {
  if (ring->header && ring->role == LAYOUTGEN_WRITER) layoutgen_publish_to(ring, ring->position);
}

/** Holds records back until the matching layoutgen_end_batch, or until they fill an eighth of the ring or a lap ends.
 */
static inline void layoutgen_begin_batch(layoutgen_ring *ring) { ring->batch_depth++; }

static inline void layoutgen_end_batch(layoutgen_ring *ring) {
  if (ring->batch_depth > 0 && --ring->batch_depth == 0) layoutgen_flush(ring);
}

/** Tells readers that nothing more will come. Either side may call it. */
static inline layoutgen_status layoutgen_shutdown(layoutgen_ring *ring) {
  if (!ring->header) return layoutgen_closed(ring);
  if (ring->role == LAYOUTGEN_OBSERVER) {
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_INVALID_ARGUMENT, "an observer cannot shut the ring down");
  }
  layoutgen_flush(ring);
  LAYOUTGEN_RELEASE(uint32_t, ring, LAYOUTGEN_SHUTDOWN_AT, 1);
  layoutgen_wake_readers(ring);
  return LAYOUTGEN_OK;
}

/** Waits until the consumer is done with all that this writer wrote. On an overwriting ring there is no wait. */
static inline layoutgen_status layoutgen_wait_until_drained(layoutgen_ring *ring, int64_t timeout_ms) {
  if (!ring->header) return layoutgen_closed(ring);
  layoutgen_flush(ring);
  layoutgen_waiting waiting = layoutgen_start_waiting(timeout_ms);
  while (layoutgen_lag(ring) > 0) {
    if (layoutgen_back_off(ring, &waiting, false)) continue;
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_TIMEOUT, "the ring was not drained within %" PRId64 " ms", timeout_ms);
  }
  return LAYOUTGEN_OK;
}

static inline void layoutgen_claim_to(layoutgen_ring *ring, uint64_t end) {
  uint64_t *claimed = LAYOUTGEN_WORD(uint64_t, ring, LAYOUTGEN_CLAIMED_AT);
  if (end <= __atomic_load_n(claimed, __ATOMIC_RELAXED)) return;
  __atomic_store_n(claimed, end, __ATOMIC_RELAXED);
  __atomic_thread_fence(__ATOMIC_RELEASE);
}

/* Waits until the consumer leaves room up to `end`, and lowers `limit` to the end of that room. */
static inline layoutgen_status layoutgen_await_room(layoutgen_ring *ring, uint64_t end, bool may_wait,
                                                    uint64_t *limit) {
  layoutgen_waiting waiting = layoutgen_start_waiting(ring->options.block_timeout_ms);
  for (;;) {
    uint64_t consumed = LAYOUTGEN_ACQUIRE(uint64_t, ring, LAYOUTGEN_CONSUMED_AT);
    if (consumed > ring->position || ring->position - consumed > ring->capacity) {
      return layoutgen_bad_cursor(ring, "consumed", consumed);
    }
    if (end <= consumed + ring->capacity) {
      *limit = layoutgen_min(*limit, consumed + ring->capacity);
      return LAYOUTGEN_OK;
    }
    if (!may_wait) return LAYOUTGEN_RING_FULL;
    if (ring->topic->on_overflow == LAYOUTGEN_FAIL)
      return LAYOUTGEN_ERROR(ring, LAYOUTGEN_RING_FULL, "the ring is full");
    if (layoutgen_is_shutdown(ring)) return LAYOUTGEN_ERROR(ring, LAYOUTGEN_CLOSED, "the ring is full and shut down");
    if (layoutgen_back_off(ring, &waiting, ring->options.spin)) continue;
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_RING_FULL, "the ring stayed full for %" PRId64 " ms", waiting.timeout_ms);
  }
}

/* Moves the window so that `size` units fit at the position, after a pad if need be. */
LAYOUTGEN_OUT_OF_LINE layoutgen_status layoutgen_make_room(layoutgen_ring *ring, uint64_t size, bool may_wait) {
  if (!ring->header) return layoutgen_closed(ring);
  bool overwrites = ring->topic->on_overflow == LAYOUTGEN_DROP;
  if (ring->batch_depth > 0) layoutgen_flush(ring);
  for (;;) {
    if (ring->position - ring->window_start >= ring->capacity) ring->window_start += ring->capacity;
    uint64_t lap_end = ring->window_start + ring->capacity;
    uint64_t end = layoutgen_min(ring->position + size, lap_end);
    bool pads = ring->position + size > lap_end;
    uint64_t limit = layoutgen_min(ring->position + layoutgen_max(size, ring->capacity / 8), lap_end);
    if (!overwrites) {
      layoutgen_status status = layoutgen_await_room(ring, end, may_wait, &limit);
      if (status != LAYOUTGEN_OK) return status;
      /* Only observers read `claimed` here, so one store covers the whole window. */
      layoutgen_claim_to(ring, limit);
    }
    if (!pads) {
      ring->limit = limit;
      return LAYOUTGEN_OK;
    }
    if (overwrites) layoutgen_claim_to(ring, lap_end + size);
    layoutgen_store(layoutgen_at_position(ring, ring->topic), LAYOUTGEN_PREFIX_SIZE, LAYOUTGEN_LE, LAYOUTGEN_PAD);
    ring->position = lap_end;
    if (!overwrites) layoutgen_flush(ring);
  }
}

/* The hot paths take the topic again: generated code passes a constant, so every test of it folds away. */
static inline layoutgen_status layoutgen_reserve(layoutgen_ring *ring, const layoutgen_topic *topic, uint64_t size,
                                                 bool may_wait) {
  if (LAYOUTGEN_RARELY(ring->position + size > ring->limit)) {
    layoutgen_status status = layoutgen_make_room(ring, size, may_wait);
    if (status != LAYOUTGEN_OK) return status;
  }
  if (topic->on_overflow == LAYOUTGEN_DROP) layoutgen_claim_to(ring, ring->position + size);
  return LAYOUTGEN_OK;
}

static inline void layoutgen_advance(layoutgen_ring *ring, uint64_t size) {
  ring->position += size;
  if (ring->batch_depth == 0) layoutgen_publish_to(ring, ring->position);
}

static inline layoutgen_status layoutgen_claim_slot(layoutgen_ring *ring, const layoutgen_topic *topic, bool may_wait,
                                                    void **slot) {
  layoutgen_status status = layoutgen_reserve(ring, topic, 1, may_wait);
  ring->reserved = status == LAYOUTGEN_OK;
  *slot = status == LAYOUTGEN_OK ? layoutgen_at_position(ring, topic) : NULL;
  return status;
}

static inline layoutgen_status layoutgen_commit_slot(layoutgen_ring *ring) {
  if (LAYOUTGEN_RARELY(ring->reserved == 0)) {
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_INVALID_ARGUMENT, "cannot commit a slot that was not claimed");
  }
  ring->reserved = 0;
  layoutgen_advance(ring, 1);
  return LAYOUTGEN_OK;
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
  if (LAYOUTGEN_RARELY(ring->reserved == 0 || length > ring->reserved - LAYOUTGEN_PREFIX_SIZE)) {
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_OUT_OF_RANGE, "cannot commit %zu bytes that were not claimed", length);
  }
  ring->reserved = 0;
  layoutgen_store(layoutgen_at_position(ring, topic), LAYOUTGEN_PREFIX_SIZE, LAYOUTGEN_LE, length);
  layoutgen_advance(ring, layoutgen_frame_size(length));
  return LAYOUTGEN_OK;
}

static inline layoutgen_status layoutgen_refuse_payload(layoutgen_ring *ring, layoutgen_status status) {
  ring->reserved = 0;
  return LAYOUTGEN_ERROR(ring, status, "a length or tag does not fit its field, so nothing was published");
}
