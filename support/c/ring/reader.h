/* ---- Reading ---- */

static inline layoutgen_status layoutgen_skip(layoutgen_ring *ring, uint64_t to, layoutgen_status status,
                                              const char *cause) {
  uint64_t from = ring->position;
  layoutgen_count_loss(ring, to - from);
  ring->position = ring->handled = ring->limit = to;
  return LAYOUTGEN_ERROR(ring, status, "%s; skipped %" PRIu64 " %s from position %" PRIu64, cause, to - from,
                         ring->topic->slot_size ? "slots" : "bytes", from);
}

static inline uint64_t layoutgen_length_at(const uint8_t *frame) {
  /* Read once: the writer's memory may change between a check and a use. */
  return __atomic_load_n((const uint64_t *)(const void *)frame, __ATOMIC_RELAXED);
}

static inline layoutgen_status layoutgen_load_frontier(layoutgen_ring *ring, uint64_t *frontier) {
  const char *cursor = ring->seat_count ? "claimed" : "published";
  *frontier = layoutgen_frontier(ring, ring->position);
  if (*frontier < ring->position) {
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_RING_RESET, "`%s` moved back from %" PRIu64 " to %" PRIu64, cursor,
                           ring->position, *frontier);
  }
  bool too_far = !layoutgen_can_be_lapped(ring) && *frontier - ring->position > ring->capacity;
  if (too_far || !layoutgen_is_position(ring->topic, *frontier)) return layoutgen_bad_cursor(ring, cursor, *frontier);
  return LAYOUTGEN_OK;
}

/* Whether nothing lies beyond the position, not even an open claim. */
static inline bool layoutgen_is_at_end(const layoutgen_ring *ring) {
  return ring->is_early || layoutgen_end(ring) == ring->position;
}

/** Whether the ring is shut down, and this reader has read all of it. */
static inline bool layoutgen_is_finished(const layoutgen_ring *ring) {
  return layoutgen_is_shutdown(ring) && layoutgen_is_at_end(ring) && !layoutgen_is_retired(ring);
}

/* A reader that is right behind a busy writer keeps taking the cursor's cache line from it. This lets it get ahead. */
static inline void layoutgen_pace(const layoutgen_ring *ring) {
  uint64_t run = ring->limit - ring->window_start;
  if (ring->options.spin || !ring->is_streaming || run * ring->unit > 4096) return;
  for (int64_t end = layoutgen_now_us(LAYOUTGEN_CLOCK_MONOTONIC) + 2;
       layoutgen_now_us(LAYOUTGEN_CLOCK_MONOTONIC) < end;) {
  }
}

/* With nothing to read: gives LAYOUTGEN_OK if it is worth looking again at once. */
static inline layoutgen_status layoutgen_look_further(layoutgen_ring *ring) {
  if (!layoutgen_is_at_end(ring)) {
    return !ring->seat_count || layoutgen_recover_claims(ring) ? LAYOUTGEN_OK : LAYOUTGEN_EMPTY;
  }
  if (layoutgen_is_finished(ring)) return LAYOUTGEN_FINISHED;
  bool is_retired = layoutgen_is_retired(ring);
  if (!is_retired && !layoutgen_is_orphaned(ring)) return LAYOUTGEN_EMPTY;
  /* The old ring's last records come first. */
  if (!layoutgen_is_at_end(ring)) return LAYOUTGEN_OK;
  return is_retired || layoutgen_is_retired(ring) ? layoutgen_move_on(ring) : layoutgen_reset(ring);
}

/* What lies at a reader's position: records, a gap with this cause, or a frame that cannot be. */
typedef struct layoutgen_stretch {
  uint64_t size;
  int gap;
  bool is_damaged, has_several;
} layoutgen_stretch;

static inline layoutgen_stretch layoutgen_measure(const layoutgen_ring *ring, uint64_t index, uint64_t available) {
  /* Short runs give the writer its room back early, and leave it little time to overtake a copy. */
  uint64_t most =
      layoutgen_min(ring->capacity / 4, LAYOUTGEN_RUN_SIZE / layoutgen_max(ring->unit, ring->topic->slot_size));
  layoutgen_stretch stretch = {layoutgen_min(layoutgen_max(1, most), available), 0, false, false};
  if (ring->topic->slot_size) {
    if (ring->seat_count) {
      const uint8_t *marks = layoutgen_marks(ring) + index;
      uint64_t alike = 1, limit = (stretch.gap = marks[0]) ? available : stretch.size;
      while (alike < limit && marks[alike] == stretch.gap) alike++;
      stretch.size = alike;
    }
    stretch.has_several = stretch.size > 1;
    return stretch;
  }
  uint64_t length = layoutgen_length_at(ring->data + index), gap_size = length & LAYOUTGEN_POSITION_MASK;
  if (length <= available - LAYOUTGEN_PREFIX_SIZE) {
    stretch.size = layoutgen_max(stretch.size & ~UINT64_C(7), layoutgen_frame_size(length));
    stretch.has_several = stretch.size > layoutgen_frame_size(length);
  } else if (length == LAYOUTGEN_PAD && available == ring->capacity - index) {
    stretch.size = available;
    stretch.gap = LAYOUTGEN_GAP_UNUSED;
  } else if (ring->seat_count && gap_size > 0 && gap_size <= available && gap_size % 8 == 0) {
    stretch.size = gap_size;
    stretch.gap = (int)(length >> LAYOUTGEN_LIMIT_POSITION_BITS);
    stretch.is_damaged = stretch.gap == 0;
  } else {
    stretch.is_damaged = true;
  }
  return stretch;
}

static inline layoutgen_status layoutgen_skip_lap(layoutgen_ring *ring) {
  uint64_t frontier;
  layoutgen_status status = layoutgen_load_frontier(ring, &frontier);
  if (status != LAYOUTGEN_OK) return status;
  if (ring->role != LAYOUTGEN_CONSUMER)
    return layoutgen_skip(ring, frontier, LAYOUTGEN_LAPPED, "the writer lapped this reader");
  return layoutgen_skip(ring, frontier, LAYOUTGEN_EVICTED, "this consumer was evicted");
}

/* Moves the window to the next run of records: live if nothing can overwrite them, and otherwise a checked copy. */
LAYOUTGEN_OUT_OF_LINE layoutgen_status layoutgen_next_run(layoutgen_ring *ring) {
  layoutgen_status status = layoutgen_own(ring);
  if (status != LAYOUTGEN_OK) return status;
  layoutgen_pace(ring);
  ring->is_streaming = false;
  for (;;) {
    uint64_t frontier;
    ring->limit = ring->position;
    layoutgen_release(ring);
    layoutgen_return(ring);
    status = layoutgen_load_frontier(ring, &frontier);
    if (status != LAYOUTGEN_OK) return status;
    if (frontier == ring->position || ring->is_early) {
      if ((status = layoutgen_look_further(ring)) == LAYOUTGEN_OK) continue;
      return status;
    }

    uint64_t index = ring->position % ring->capacity;
    layoutgen_stretch stretch =
        layoutgen_measure(ring, index, layoutgen_min(frontier - ring->position, ring->capacity - index));
    uint8_t *run = ring->data + index * ring->unit;
    if (ring->copy && !stretch.gap && !stretch.is_damaged) run = layoutgen_copy_run(ring, run, stretch.size);
    if (layoutgen_can_be_lapped(ring)) {
      __atomic_thread_fence(__ATOMIC_ACQUIRE);
      if (layoutgen_max(frontier, layoutgen_claimed(ring)) > ring->position + ring->capacity)
        return layoutgen_skip_lap(ring);
    }
    if (stretch.is_damaged) {
      return layoutgen_skip(ring, frontier, LAYOUTGEN_CORRUPT_RING, "a frame is longer than what was published");
    }
    uint64_t end = ring->position + stretch.size;
    if (stretch.gap == LAYOUTGEN_GAP_UNUSED) {
      ring->position = end;
      continue;
    }
    if (stretch.gap == LAYOUTGEN_GAP_ABANDONED) {
      return layoutgen_skip(ring, end, LAYOUTGEN_ABANDONED, "a producer died before it committed its claim");
    }
    if (stretch.gap) return layoutgen_skip(ring, end, LAYOUTGEN_CORRUPT_RING, "a gap has no known cause");
    ring->window = run;
    ring->window_start = ring->position;
    ring->limit = end;
    ring->is_streaming = stretch.has_several;
    return LAYOUTGEN_OK;
  }
}

/* After a fork, the parent may give the run's memory back to the writer. */
static inline bool layoutgen_is_in_run(const layoutgen_ring *ring) {
  return ring->position < ring->limit && !layoutgen_is_inherited(ring->pulse);
}

static inline layoutgen_status layoutgen_take_slot(layoutgen_ring *ring, const layoutgen_topic *topic,
                                                   const void **slot) {
  if (LAYOUTGEN_RARELY(!layoutgen_is_in_run(ring))) {
    layoutgen_status status = layoutgen_next_run(ring);
    *slot = NULL;
    if (status != LAYOUTGEN_OK) return status;
  }
  *slot = layoutgen_at_position(ring, topic);
  ring->handled = ring->position++;
  return LAYOUTGEN_OK;
}

static inline layoutgen_status layoutgen_take_frame(layoutgen_ring *ring, const layoutgen_topic *topic,
                                                    layoutgen_slice *payload) {
  for (;;) {
    if (layoutgen_is_in_run(ring)) {
      const uint8_t *frame = layoutgen_at_position(ring, topic);
      uint64_t length = layoutgen_length_at(frame);
      if (length <= ring->limit - ring->position - LAYOUTGEN_PREFIX_SIZE) {
        *payload = layoutgen_slice_of(frame + LAYOUTGEN_PREFIX_SIZE, length);
        ring->handled = ring->position;
        ring->position += layoutgen_frame_size(length);
        if (LAYOUTGEN_RARELY(ring->upgrade)) layoutgen_upgrade_payload(ring->upgrade, payload);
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
  if (ring->upgrade && !ring->topic->slot_size) size = layoutgen_frame_size(ring->upgrade->stored_length);
  ring->position -= size;
  return layoutgen_skip(ring, ring->position + size, LAYOUTGEN_CORRUPT_RING,
                        "a record is cut short or lacks a constant");
}
