/* ---- Reading ---- */

/** Gives the room of all that has been read back to the writer. Polling and closing do so too. */
static inline void layoutgen_release(layoutgen_ring *ring) {
  if (!ring->header || ring->role != LAYOUTGEN_CONSUMER) return;
  /* An idle consumer must not keep taking the cache line from the writer. */
  if (LAYOUTGEN_ACQUIRE(uint64_t, ring, LAYOUTGEN_CONSUMED_AT) == ring->position) return;
  LAYOUTGEN_RELEASE(uint64_t, ring, LAYOUTGEN_CONSUMED_AT, ring->position);
}

static inline layoutgen_status layoutgen_skip(layoutgen_ring *ring, uint64_t to, layoutgen_status status,
                                              const char *cause) {
  uint64_t from = ring->position;
  ring->losses++;
  ring->lost += to - from;
  ring->position = ring->limit = to;
  return LAYOUTGEN_ERROR(ring, status, "%s; skipped %" PRIu64 " %s from position %" PRIu64, cause, to - from,
                         ring->topic->slot_size ? "slots" : "bytes", from);
}

static inline uint64_t layoutgen_length_at(const uint8_t *frame) {
  /* Read once: the writer's memory may change between a check and a use. */
  return __atomic_load_n((const uint64_t *)(const void *)frame, __ATOMIC_RELAXED);
}

static inline layoutgen_status layoutgen_load_published(layoutgen_ring *ring, uint64_t *published) {
  *published = LAYOUTGEN_ACQUIRE(uint64_t, ring, LAYOUTGEN_PUBLISHED_AT);
  if (*published < ring->position) {
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_RING_RESET, "`published` moved back from %" PRIu64 " to %" PRIu64,
                           ring->position, *published);
  }
  bool too_far = ring->role == LAYOUTGEN_CONSUMER && *published - ring->position > ring->capacity;
  if (too_far || !layoutgen_is_position(ring->topic, *published))
    return layoutgen_bad_cursor(ring, "published", *published);
  return LAYOUTGEN_OK;
}

/* A reader that is right behind a busy writer keeps taking the cursor's cache line from it. This lets it get ahead. */
static inline void layoutgen_pace(const layoutgen_ring *ring) {
  uint64_t unit = layoutgen_unit(ring->topic), run = ring->limit - ring->window_start;
  if (ring->options.spin || !ring->is_streaming || run * unit > 4096) return;
  for (int64_t end = layoutgen_now_us(LAYOUTGEN_CLOCK_MONOTONIC) + 2; layoutgen_now_us(LAYOUTGEN_CLOCK_MONOTONIC) < end;) {
  }
}

/* Moves the window to the next run of records: live for the consumer, and a checked copy for any other reader. */
LAYOUTGEN_OUT_OF_LINE layoutgen_status layoutgen_next_run(layoutgen_ring *ring) {
  if (!ring->header) return layoutgen_closed(ring);
  uint64_t unit = layoutgen_unit(ring->topic);
  layoutgen_pace(ring);
  ring->is_streaming = false;
  for (;;) {
    uint64_t published;
    ring->limit = ring->position;
    layoutgen_release(ring);
    bool shut_down = layoutgen_is_shutdown(ring);
    layoutgen_status status = layoutgen_load_published(ring, &published);
    if (status != LAYOUTGEN_OK) return status;
    if (published == ring->position) return shut_down ? LAYOUTGEN_FINISHED : LAYOUTGEN_EMPTY;

    uint64_t index = ring->position % ring->capacity;
    uint64_t to_end = ring->capacity - index;
    uint64_t available = layoutgen_min(published - ring->position, to_end);
    /* Short runs give the writer its room back early, and leave it little time to overtake a copy. */
    uint64_t size = layoutgen_max(1, layoutgen_min(ring->capacity / 4, 65536 / unit));
    uint8_t *run = ring->data + index * unit;
    uint64_t length = 0;
    if (!ring->topic->slot_size) {
      length = layoutgen_length_at(run);
      size = layoutgen_max(size & ~UINT64_C(7), layoutgen_frame_size(length < available ? length : 0));
    }
    size = layoutgen_min(size, available);

    if (ring->copy) {
      run = (uint8_t *)memcpy(ring->copy, run, size * unit);
      __atomic_thread_fence(__ATOMIC_ACQUIRE);
      uint64_t reach = layoutgen_max(published, LAYOUTGEN_ACQUIRE(uint64_t, ring, LAYOUTGEN_CLAIMED_AT));
      if (reach > ring->position + ring->capacity) {
        status = layoutgen_load_published(ring, &published);
        if (status != LAYOUTGEN_OK) return status;
        return layoutgen_skip(ring, published, LAYOUTGEN_LAPPED, "the writer lapped this reader");
      }
    }
    if (length == LAYOUTGEN_PAD && available == to_end) {
      ring->position += to_end;
      continue;
    }
    if (!ring->topic->slot_size && length > available - LAYOUTGEN_PREFIX_SIZE) {
      return layoutgen_skip(ring, published, LAYOUTGEN_CORRUPT_RING, "a frame is longer than what was published");
    }
    ring->window = run;
    ring->window_start = ring->position;
    ring->limit = ring->position + size;
    ring->is_streaming = size > (ring->topic->slot_size ? 1 : layoutgen_frame_size(length));
    return LAYOUTGEN_OK;
  }
}

static inline layoutgen_status layoutgen_take_slot(layoutgen_ring *ring, const layoutgen_topic *topic,
                                                   const void **slot) {
  if (LAYOUTGEN_RARELY(ring->position >= ring->limit)) {
    layoutgen_status status = layoutgen_next_run(ring);
    *slot = NULL;
    if (status != LAYOUTGEN_OK) return status;
  }
  *slot = layoutgen_at_position(ring, topic);
  ring->position++;
  return LAYOUTGEN_OK;
}

static inline layoutgen_status layoutgen_take_frame(layoutgen_ring *ring, const layoutgen_topic *topic,
                                                    layoutgen_slice *payload) {
  for (;;) {
    if (ring->position < ring->limit) {
      const uint8_t *frame = layoutgen_at_position(ring, topic);
      uint64_t length = layoutgen_length_at(frame);
      if (length <= ring->limit - ring->position - LAYOUTGEN_PREFIX_SIZE) {
        *payload = layoutgen_slice_of(frame + LAYOUTGEN_PREFIX_SIZE, length);
        ring->position += layoutgen_frame_size(length);
        return LAYOUTGEN_OK;
      }
    }
    layoutgen_status status = layoutgen_next_run(ring);
    if (status != LAYOUTGEN_OK) {
      *payload = layoutgen_slice_of(NULL, 0);
      return status;
    }
  }
}

/* Counts the `size` units just taken as lost. */
static inline layoutgen_status layoutgen_reject(layoutgen_ring *ring, uint64_t size) {
  ring->position -= size;
  return layoutgen_skip(ring, ring->position + size, LAYOUTGEN_CORRUPT_RING,
                        "a record is cut short or lacks a constant");
}
