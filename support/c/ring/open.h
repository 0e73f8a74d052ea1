/* ---- Opening and closing ---- */

static inline layoutgen_status layoutgen_place_writer(layoutgen_ring *ring, uint64_t published) {
  uint64_t claimed = LAYOUTGEN_ACQUIRE(uint64_t, ring, LAYOUTGEN_CLAIMED_AT);
  ring->position = published;
  if (claimed > published + 2 * ring->capacity) return layoutgen_bad_cursor(ring, "claimed", claimed);
  ring->window = ring->data;
  ring->window_start = published - published % ring->capacity;
  LAYOUTGEN_RELEASE(uint32_t, ring, LAYOUTGEN_SHUTDOWN_AT, 0);
  return LAYOUTGEN_OK;
}

static inline uint64_t layoutgen_oldest_intact(const layoutgen_ring *ring, uint64_t published) {
  uint64_t reach = layoutgen_max(published, LAYOUTGEN_ACQUIRE(uint64_t, ring, LAYOUTGEN_CLAIMED_AT));
  if (reach <= ring->capacity) return 0;
  uint64_t oldest = reach - ring->capacity;
  /* Of all the frames, only a lap's first can be found without reading those before it. */
  uint64_t start = ring->topic->slot_size ? oldest : (published - 1) / ring->capacity * ring->capacity;
  return start >= oldest && start <= published ? start : published;
}

static inline layoutgen_status layoutgen_place_reader(layoutgen_ring *ring, uint64_t consumed, uint64_t published) {
  layoutgen_from from = ring->options.from;
  if (ring->topic->on_overflow == LAYOUTGEN_DROP) {
    ring->position = from == LAYOUTGEN_FROM_EARLIEST ? layoutgen_oldest_intact(ring, published) : published;
  } else {
    ring->position = published;
    if (from != LAYOUTGEN_FROM_LATEST) {
      if (consumed > published || !layoutgen_is_position(ring->topic, consumed)) {
        return layoutgen_bad_cursor(ring, "consumed", consumed);
      }
      ring->position = consumed;
    }
  }
  if (ring->role != LAYOUTGEN_CONSUMER) {
    /* A frame may be as long as the ring, but pages that no copy reaches cost nothing. */
    uint64_t size = ring->topic->slot_size ? layoutgen_max(ring->topic->slot_size, 65536) : ring->capacity;
    ring->copy = (uint8_t *)aligned_alloc(LAYOUTGEN_PAGE, (size / LAYOUTGEN_PAGE + 1) * LAYOUTGEN_PAGE);
    if (!ring->copy) return layoutgen_system_error(ring, "allocate a buffer for", ring->path);
  }
  layoutgen_release(ring);
  return LAYOUTGEN_OK;
}

static inline layoutgen_status layoutgen_join(layoutgen_ring *ring) {
  bool writes = ring->role == LAYOUTGEN_WRITER;
  /* In this order, `consumed` cannot have passed `published`. */
  uint64_t consumed = LAYOUTGEN_ACQUIRE(uint64_t, ring, LAYOUTGEN_CONSUMED_AT);
  uint64_t published = LAYOUTGEN_ACQUIRE(uint64_t, ring, LAYOUTGEN_PUBLISHED_AT);
  if (!layoutgen_is_position(ring->topic, published)) return layoutgen_bad_cursor(ring, "published", published);
  layoutgen_status status =
      writes ? layoutgen_place_writer(ring, published) : layoutgen_place_reader(ring, consumed, published);
  if (status != LAYOUTGEN_OK || ring->role == LAYOUTGEN_OBSERVER) return status;
  if (!ring->options.manual_heartbeat && (status = layoutgen_start_pulse(ring)) != LAYOUTGEN_OK) return status;
  layoutgen_heartbeat(ring);
  __atomic_store_n(layoutgen_status_of(ring, writes), 1, __ATOMIC_RELEASE);
  return LAYOUTGEN_OK;
}

static inline void layoutgen_prepare(layoutgen_ring *ring, const layoutgen_topic *topic,
                                     const layoutgen_options *options) {
  memset(ring, 0, sizeof *ring);
  ring->topic = topic;
  ring->lock = -1;
  if (options) ring->options = *options;
  if (ring->options.mode == 0) ring->options.mode = 0600;
  if (ring->options.block_timeout_ms == 0) ring->options.block_timeout_ms = LAYOUTGEN_FOREVER;
  if (ring->options.peer_timeout_ms <= 0) ring->options.peer_timeout_ms = 5000;
}

LAYOUTGEN_OUT_OF_LINE layoutgen_status layoutgen_open(layoutgen_ring *ring, const layoutgen_topic *topic, bool writes,
                                                      const layoutgen_options *options) {
  layoutgen_prepare(ring, topic, options);
  ring->role = writes                                 ? LAYOUTGEN_WRITER
               : ring->options.observe                ? LAYOUTGEN_OBSERVER
               : topic->on_overflow == LAYOUTGEN_DROP ? LAYOUTGEN_READER
                                                      : LAYOUTGEN_CONSUMER;
  ring->path = (char *)malloc(LAYOUTGEN_PATH_MAX);
  if (!ring->path) return layoutgen_system_error(ring, "allocate", "a path");
  layoutgen_status status = layoutgen_locate(ring, ring->path);
  if (status == LAYOUTGEN_OK) {
    layoutgen_waiting waiting = layoutgen_start_waiting(ring->options.timeout_ms);
    do status = layoutgen_attach(ring);
    while (status == LAYOUTGEN_RING_NOT_FOUND && layoutgen_back_off(ring, &waiting, false));
  }
  if (status == LAYOUTGEN_OK) status = layoutgen_join(ring);
  if (status == LAYOUTGEN_OK) {
    ring->error[0] = '\0';
    return status;
  }
  layoutgen_detach(ring);
  free(ring->path);
  ring->path = NULL;
  return status;
}

/** Publishes what a batch held back, or releases what was read, and leaves the ring in place. Twice is fine. */
static inline void layoutgen_close(layoutgen_ring *ring) {
  if (!ring->header) return;
  layoutgen_flush(ring);
  layoutgen_release(ring);
  /* The readers of an overwriting ring share one status. */
  if (ring->role == LAYOUTGEN_WRITER || ring->role == LAYOUTGEN_CONSUMER) {
    __atomic_store_n(layoutgen_status_of(ring, ring->role == LAYOUTGEN_WRITER), 0, __ATOMIC_RELEASE);
  }
  layoutgen_detach(ring);
  free(ring->path);
  ring->path = NULL;
}

static inline layoutgen_status layoutgen_remove(const layoutgen_topic *topic, const layoutgen_options *options) {
  layoutgen_ring ring;
  char path[LAYOUTGEN_PATH_MAX];
  layoutgen_prepare(&ring, topic, options);
  layoutgen_status status = layoutgen_locate(&ring, path);
  if (status != LAYOUTGEN_OK || unlink(path) == 0 || errno == ENOENT) return status;
  return layoutgen_system_error(&ring, "remove", path);
}
