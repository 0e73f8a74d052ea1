/* ---- Opening and closing ---- */

static inline layoutgen_status layoutgen_place_writer(layoutgen_ring *ring, uint64_t published) {
  uint64_t claimed = layoutgen_claimed(ring);
  ring->position = published;
  ring->window = ring->data;
  ring->window_start = published - published % ring->capacity;
  ring->committed = LAYOUTGEN_WORD(uint64_t, ring->header, PUBLISHED);
  if (ring->seat_count)
    layoutgen_sit_down(ring);
  else if (claimed > published + 2 * ring->capacity)
    return layoutgen_bad_cursor(ring, "claimed", claimed);
  /* A writer may have died half way through replacing this ring. */
  LAYOUTGEN_RELEASE(uint32_t, ring->header, REPLACED, 0);
  LAYOUTGEN_RELEASE(uint32_t, ring->header, SHUTDOWN, 0);
  return LAYOUTGEN_OK;
}

static inline uint64_t layoutgen_oldest_intact(const layoutgen_ring *ring, uint64_t published) {
  uint64_t reach = layoutgen_max(published, layoutgen_claimed(ring));
  if (reach <= ring->capacity) return 0;
  uint64_t oldest = reach - ring->capacity;
  /* Of all the frames, only a lap's first can be found without reading those before it. */
  uint64_t start = ring->topic->slot_size ? oldest : (published - 1) / ring->capacity * ring->capacity;
  return start >= oldest && start <= published ? start : published;
}

/* `follows` says that the reader was there before this ring, and so must see all of it. */
static inline layoutgen_status layoutgen_place_reader(layoutgen_ring *ring, uint64_t consumed, uint64_t published,
                                                      bool follows) {
  layoutgen_from from = follows ? LAYOUTGEN_FROM_EARLIEST : ring->options.from;
  ring->position = published;
  if (follows && ring->role != LAYOUTGEN_CONSUMER) {
    ring->position = 0;
  } else if (ring->topic->on_overflow == LAYOUTGEN_DROP) {
    if (from == LAYOUTGEN_FROM_EARLIEST) ring->position = layoutgen_oldest_intact(ring, published);
  } else if (consumed > published || !layoutgen_is_position(ring->topic, consumed)) {
    if (from != LAYOUTGEN_FROM_LATEST) return layoutgen_bad_cursor(ring, "consumed", consumed);
  } else if (from != LAYOUTGEN_FROM_LATEST) {
    ring->position = consumed;
  }
  if (layoutgen_can_be_lapped(ring) || (ring->upgrade && ring->topic->slot_size)) {
    /* A frame may be as long as the ring, but pages that no copy reaches cost nothing. */
    uint64_t size = ring->topic->slot_size ? layoutgen_max(ring->topic->slot_size, LAYOUTGEN_RUN_SIZE) : ring->capacity;
    ring->copy = (uint8_t *)aligned_alloc(LAYOUTGEN_PAGE, (size / LAYOUTGEN_PAGE + 1) * LAYOUTGEN_PAGE);
    if (!ring->copy) return layoutgen_system_error(ring, "allocate a buffer for", ring->path);
  }
  layoutgen_release(ring);
  layoutgen_return(ring);
  if (ring->role == LAYOUTGEN_CONSUMER) layoutgen_return_to_later_rings(ring);
  if (!follows) layoutgen_await_next_feed(ring);
  return LAYOUTGEN_OK;
}

static inline layoutgen_status layoutgen_join(layoutgen_ring *ring, bool follows) {
  /* In this order, `consumed` cannot have passed `published`. */
  uint64_t consumed = 0;
  bool has_consumer = ring->role == LAYOUTGEN_CONSUMER || layoutgen_slowest(ring, &consumed) >= 0;
  if (ring->role == LAYOUTGEN_CONSUMER) {
    consumed = LAYOUTGEN_ACQUIRE(uint64_t, layoutgen_entry(ring->header, ring->index), ENTRY_CONSUMED);
  }
  uint64_t published = layoutgen_frontier(ring, consumed);
  if (!layoutgen_is_position(ring->topic, published)) return layoutgen_bad_cursor(ring, "published", published);
  layoutgen_status status = ring->role == LAYOUTGEN_WRITER
                                ? layoutgen_place_writer(ring, published)
                                : layoutgen_place_reader(ring, has_consumer ? consumed : published, published, follows);
  if (status == LAYOUTGEN_OK) status = layoutgen_start_pulse(ring);
  layoutgen_announce(ring, status == LAYOUTGEN_OK);
  return status;
}

/* Leaves the ring, and keeps the path. A child that has not used the end has no say in it, unless it is a daemon. */
static inline void layoutgen_leave(layoutgen_ring *ring) {
  if (layoutgen_is_inherited(ring->pulse) && layoutgen_is_in_daemon(ring->pulse)) layoutgen_take_over(ring);
  if (!layoutgen_is_inherited(ring->pulse)) {
    ring->reserved = 0;
    layoutgen_flush(ring);
    /* A program that closes may have failed on its last record. */
    if (ring->role == LAYOUTGEN_CONSUMER) ring->position = ring->handled;
    layoutgen_release(ring);
    layoutgen_announce(ring, false);
  }
  bool may_be_last = ring->role == LAYOUTGEN_CONSUMER && layoutgen_is_being_replaced(ring);
  layoutgen_detach(ring);
  if (may_be_last) layoutgen_sweep(ring->path);
}

/* One attempt to join the ring: for a consumer, the oldest one from generation `first` on that it has not finished. */
static inline layoutgen_status layoutgen_enter(layoutgen_ring *ring, unsigned first, bool follows) {
  for (;;) {
    bool is_stale = false;
    layoutgen_status status = ring->role == LAYOUTGEN_WRITER ? layoutgen_attach_writer(ring, &is_stale)
                                                             : layoutgen_attach_reader(ring, first, &is_stale);
    if (status == LAYOUTGEN_OK && !is_stale) status = layoutgen_join(ring, follows);
    if (status != LAYOUTGEN_OK || is_stale) {
      layoutgen_detach(ring);
      if (!is_stale) return status;
    } else if (ring->role == LAYOUTGEN_CONSUMER && layoutgen_is_retired(ring) &&
               ring->position == layoutgen_frontier(ring, ring->position) && first == 0) {
      /* `from: latest` has passed over all of it. */
      layoutgen_leave(ring);
    } else {
      if (ring->role != LAYOUTGEN_OBSERVER && ring->generation > 0) layoutgen_sweep(ring->path);
      return LAYOUTGEN_OK;
    }
  }
}

static inline void layoutgen_prepare(layoutgen_ring *ring, const layoutgen_topic *topic,
                                     const layoutgen_options *options) {
  memset(ring, 0, sizeof *ring);
  ring->topic = topic;
  if (options) ring->options = *options;
  if (ring->options.block_timeout_ms == 0) ring->options.block_timeout_ms = LAYOUTGEN_FOREVER;
  if (ring->options.peer_timeout_ms <= 0) ring->options.peer_timeout_ms = 5000;
}

/* Takes a reader that has finished a retired ring to the next one. If that fails, it stays where it is. */
LAYOUTGEN_OUT_OF_LINE layoutgen_status layoutgen_move_on(layoutgen_ring *ring) {
  layoutgen_ring next;
  layoutgen_prepare(&next, ring->topic, &ring->options);
  next.role = ring->is_early ? LAYOUTGEN_CONSUMER : ring->role;
  next.path = ring->path;
  next.options.create = false;
  memcpy(next.consumer, ring->consumer, sizeof next.consumer);
  layoutgen_status status = layoutgen_enter(&next, ring->is_early ? 0 : ring->generation + 1, true);
  if (status != LAYOUTGEN_OK) return memcpy(ring->error, next.error, sizeof ring->error), status;
  uint64_t created = LAYOUTGEN_GET(ring->header, CREATED), next_created = LAYOUTGEN_GET(next.header, CREATED);
  if (!ring->is_early && created && next_created && created != next_created) {
    layoutgen_leave(&next);
    return layoutgen_reset(ring);
  }
  bool has_missed = ring->role != LAYOUTGEN_CONSUMER && !ring->is_early && next.generation != ring->generation + 1;
  layoutgen_carry_losses(ring, &next);
  layoutgen_leave(ring);
  *ring = next;
  if (!has_missed) return LAYOUTGEN_OK;
  layoutgen_count_loss(ring, 0);
  return LAYOUTGEN_ERROR(ring, LAYOUTGEN_LAPPED, "the ring was replaced twice before this reader followed it");
}

static inline layoutgen_status layoutgen_choose_role(layoutgen_ring *ring, bool writes) {
  const char *name = ring->options.consumer;
  ring->role = writes                                       ? LAYOUTGEN_WRITER
               : ring->options.observe                      ? LAYOUTGEN_OBSERVER
               : ring->topic->on_overflow == LAYOUTGEN_DROP ? LAYOUTGEN_READER
                                                            : LAYOUTGEN_CONSUMER;
  if (!name || writes) return LAYOUTGEN_OK;
  if (ring->role != LAYOUTGEN_CONSUMER) {
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_INVALID_ARGUMENT,
                           "an observer, or a reader that can be lapped, is no `consumer`");
  }
  if (snprintf(ring->consumer, sizeof ring->consumer, "%s", name) < (int)sizeof ring->consumer) return LAYOUTGEN_OK;
  return LAYOUTGEN_ERROR(ring, LAYOUTGEN_INVALID_ARGUMENT, "the consumer's name is too long");
}

/* Those who clear a dead producer's claim, or replace the ring, hold other writers' locks for a moment. */
static inline bool layoutgen_may_try_again(layoutgen_ring *ring, layoutgen_status status, layoutgen_waiting *waiting) {
  bool may_pass = ring->role == LAYOUTGEN_WRITER && (ring->options.replace || ring->topic->many_producers);
  if (status == LAYOUTGEN_RING_BUSY && may_pass) {
    if (waiting->timeout_ms >= 0 && waiting->timeout_ms < 250) waiting->timeout_ms = 250;
  } else if (status != LAYOUTGEN_RING_NOT_FOUND) {
    return false;
  }
  return layoutgen_back_off(ring, waiting, false);
}

/* Adds to the error what a reader that was turned away can do instead. */
static inline void layoutgen_advise(layoutgen_ring *ring, layoutgen_status status) {
  const char *purpose = NULL;
  if (ring->role == LAYOUTGEN_WRITER || ring->role == LAYOUTGEN_OBSERVER) return;
  if (status == LAYOUTGEN_RING_BUSY && !ring->consumer[0]) purpose = "read beside it, list the topic's consumers, or";
  if (status == LAYOUTGEN_PERMISSION_DENIED && access(ring->path, R_OK) == 0) purpose = "only read,";
  if (!purpose) return;
  size_t used = strlen(ring->error);
  snprintf(ring->error + used, sizeof ring->error - used, "; to %s set `observe`, though an observer can lose records",
           purpose);
}

LAYOUTGEN_OUT_OF_LINE layoutgen_status layoutgen_open(layoutgen_ring *ring, const layoutgen_topic *topic, bool writes,
                                                      const layoutgen_options *options) {
  layoutgen_prepare(ring, topic, options);
  ring->path = (char *)malloc(LAYOUTGEN_PATH_MAX);
  if (!ring->path) return layoutgen_system_error(ring, "allocate", "a path");
  layoutgen_status status = layoutgen_choose_role(ring, writes);
  if (status == LAYOUTGEN_OK) status = layoutgen_locate(ring, ring->path);
  if (status == LAYOUTGEN_OK) {
    layoutgen_waiting waiting = layoutgen_start_waiting(ring->options.timeout_ms);
    status = layoutgen_enter(ring, 0, false);
    while (layoutgen_may_try_again(ring, status, &waiting)) status = layoutgen_enter(ring, 0, true);
    layoutgen_advise(ring, status);
  }
  if (status == LAYOUTGEN_OK) {
    ring->error[0] = '\0';
    return status;
  }
  free(ring->path);
  ring->path = NULL;
  return status;
}

/** Publishes what a batch held back, or releases all but the last record read. The ring stays. Twice is fine. */
static inline void layoutgen_close(layoutgen_ring *ring) {
  if (!ring->header) return;
  layoutgen_leave(ring);
  free(ring->path);
  ring->path = NULL;
}

static inline layoutgen_status layoutgen_remove(const layoutgen_topic *topic, const layoutgen_options *options) {
  layoutgen_ring ring;
  char path[LAYOUTGEN_PATH_MAX];
  layoutgen_prepare(&ring, topic, options);
  layoutgen_status status = layoutgen_locate(&ring, path);
  if (status == LAYOUTGEN_OK) layoutgen_remove_retired(path);
  if (status != LAYOUTGEN_OK || unlink(path) == 0 || errno == ENOENT) return status;
  return layoutgen_system_error(&ring, "remove", path);
}

static inline layoutgen_status layoutgen_evict(const layoutgen_topic *topic, const char *consumer,
                                               const layoutgen_options *options) {
  layoutgen_ring ring;
  char path[LAYOUTGEN_PATH_MAX];
  layoutgen_prepare(&ring, topic, options);
  layoutgen_status status = layoutgen_locate(&ring, path);
  return status == LAYOUTGEN_OK ? layoutgen_set_evicted(path, 0, consumer, true) : status;
}
