/* ---- The consumers' cursors ---- */

static inline bool layoutgen_has_names(const layoutgen_ring *ring) { return *layoutgen_name_in(ring->header, 0) != 0; }

static inline bool layoutgen_is_evicted(const layoutgen_ring *ring, unsigned index) {
  return LAYOUTGEN_ACQUIRE(uint32_t, layoutgen_entry(ring->header, index), ENTRY_EVICTED) != 0;
}

/* Gives the index of the slowest consumer that is not evicted, and its cursor; or -1, and leaves `consumed` alone. */
static inline int layoutgen_slowest(const layoutgen_ring *ring, uint64_t *consumed) {
  int slowest = -1;
  for (unsigned index = 0; index < ring->consumer_count; index++) {
    uint64_t cursor = LAYOUTGEN_ACQUIRE(uint64_t, layoutgen_entry(ring->header, index), ENTRY_CONSUMED);
    if ((slowest >= 0 && cursor >= *consumed) || layoutgen_is_evicted(ring, index)) continue;
    slowest = (int)index;
    *consumed = cursor;
  }
  return slowest;
}

/* The oldest position that a writer must leave alone. With every consumer evicted, that is the oldest open claim. */
static inline uint64_t layoutgen_tail(const layoutgen_ring *ring) {
  uint64_t tail = ring->position;
  return layoutgen_slowest(ring, &tail) < 0 && ring->seat_count ? layoutgen_frontier(ring, 0) : tail;
}

/* The most that a consumer which is not evicted has yet to read of the rings before this one. */
LAYOUTGEN_OUT_OF_LINE uint64_t layoutgen_most_unread_before(const layoutgen_ring *ring) {
  uint64_t most = 0;
  for (unsigned index = 0; index < ring->consumer_count; index++) {
    if (layoutgen_is_evicted(ring, index)) continue;
    most = layoutgen_max(most, layoutgen_unread_before(ring, layoutgen_name_in(ring->header, index)));
  }
  return most;
}

/** How far the slowest consumer is behind this writer, or this reader behind the writer. Replaced rings count too. */
static inline uint64_t layoutgen_lag(const layoutgen_ring *ring) {
  bool writes = ring->role == LAYOUTGEN_WRITER;
  if (!ring->header || ring->is_early || (writes && ring->topic->on_overflow == LAYOUTGEN_DROP)) return 0;
  uint64_t behind = ring->position, ahead = writes ? ring->position : layoutgen_frontier(ring, behind);
  if (writes) layoutgen_slowest(ring, &behind);
  uint64_t lag = ahead - layoutgen_min(behind, ahead);
  if (!writes) return layoutgen_is_being_replaced(ring) ? lag + layoutgen_unread_after(ring) : lag;
  return ring->pulse->oldest_generation < ring->generation ? lag + layoutgen_most_unread_before(ring) : lag;
}

/** Says that all which has been read is handled, the last record too. Polling, reading and waiting do so as well. */
static inline void layoutgen_release(layoutgen_ring *ring) {
  ring->handled = ring->position;
  if (!ring->header || ring->role != LAYOUTGEN_CONSUMER || layoutgen_own(ring) != LAYOUTGEN_OK) return;
  uint8_t *entry = layoutgen_entry(ring->header, ring->index);
  /* An idle consumer must not keep taking the cache line from the writer. */
  if (LAYOUTGEN_ACQUIRE(uint64_t, entry, ENTRY_CONSUMED) == ring->position) return;
  LAYOUTGEN_RELEASE(uint64_t, entry, ENTRY_CONSUMED, ring->position);
}

static inline void layoutgen_return_to_later_rings(const layoutgen_ring *ring) {
  if (layoutgen_is_being_replaced(ring)) layoutgen_set_evicted(ring->path, ring->generation + 1, ring->consumer, false);
}

/* An evicted consumer that reads again holds writers up again. Whether it lost anything shows when it checks its copy.
 */
static inline void layoutgen_return(layoutgen_ring *ring) {
  if (ring->role != LAYOUTGEN_CONSUMER || !layoutgen_is_evicted(ring, ring->index)) return;
  LAYOUTGEN_RELEASE(uint32_t, layoutgen_entry(ring->header, ring->index), ENTRY_EVICTED, 0);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  layoutgen_return_to_later_rings(ring);
}

/* Also in the ring, where others can see it. Readers of an overwriting ring share their entry. */
static inline void layoutgen_count_loss(layoutgen_ring *ring, uint64_t lost) {
  ring->losses++;
  ring->lost += lost;
  if (ring->role == LAYOUTGEN_OBSERVER) return;
  uint8_t *entry = layoutgen_entry(ring->header, ring->index);
  __atomic_fetch_add(LAYOUTGEN_WORD(uint64_t, entry, ENTRY_LOSSES), 1, __ATOMIC_RELAXED);
  __atomic_fetch_add(LAYOUTGEN_WORD(uint64_t, entry, ENTRY_LOST), lost, __ATOMIC_RELAXED);
}

/* A reader that goes on to the next ring brings along what it has lost since that inherited the counts. */
static inline void layoutgen_carry_losses(const layoutgen_ring *ring, layoutgen_ring *next) {
  next->losses = ring->losses;
  next->lost = ring->lost;
  if (ring->role == LAYOUTGEN_OBSERVER || next->role == LAYOUTGEN_OBSERVER) return;
  uint8_t *from = layoutgen_entry(ring->header, ring->index), *to = layoutgen_entry(next->header, next->index);
  if (LAYOUTGEN_ACQUIRE(uint64_t, from, ENTRY_LOSSES) <= LAYOUTGEN_ACQUIRE(uint64_t, to, ENTRY_LOSSES)) return;
  LAYOUTGEN_RELEASE(uint64_t, to, ENTRY_LOSSES, LAYOUTGEN_ACQUIRE(uint64_t, from, ENTRY_LOSSES));
  LAYOUTGEN_RELEASE(uint64_t, to, ENTRY_LOST, LAYOUTGEN_ACQUIRE(uint64_t, from, ENTRY_LOST));
}

/* Says that the ring in `header` has no such consumer, and which it has. */
static inline layoutgen_status layoutgen_no_such_consumer(layoutgen_ring *ring, uint8_t *header, const char *name) {
  char names[LAYOUTGEN_LIMIT_CONSUMERS * (LAYOUTGEN_ENTRY_NAME_WIDTH + 2)] = "";
  for (unsigned index = 0, used = 0; index < layoutgen_consumer_count(header); index++) {
    used += (unsigned)sprintf(names + used, "%s%.63s", index ? ", " : "", layoutgen_name_in(header, index));
  }
  layoutgen_make_printable(names);
  return LAYOUTGEN_ERROR(ring, LAYOUTGEN_INVALID_ARGUMENT,
                         "expected the consumer to be one that %s names (%s), found %s", ring->path,
                         names[0] ? names : "it names none", name[0] ? name : "none");
}
