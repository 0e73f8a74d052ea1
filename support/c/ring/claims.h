/* ---- The claims of many producers ---- */

LAYOUTGEN_OUT_OF_LINE void layoutgen_wake_readers(layoutgen_ring *ring) {
  LAYOUTGEN_RELEASE(uint32_t, ring->header, WAITER, 0);
  layoutgen_wake_all(LAYOUTGEN_WORD(uint32_t, ring->header, WAITER));
}

static inline uint8_t *layoutgen_seat(const layoutgen_ring *ring, unsigned index) {
  return ring->data - (ring->seat_count - index) * LAYOUTGEN_SEAT_SIZE;
}

static inline unsigned layoutgen_seats_used(const layoutgen_ring *ring) {
  return (unsigned)layoutgen_min(LAYOUTGEN_ACQUIRE(uint32_t, ring->header, SEATS_USED), ring->seat_count);
}

static inline uint8_t *layoutgen_marks(const layoutgen_ring *ring) { return ring->data + ring->capacity * ring->unit; }

static inline uint64_t layoutgen_claimed(const layoutgen_ring *ring) {
  uint64_t claimed = LAYOUTGEN_ACQUIRE(uint64_t, ring->header, CLAIMED);
  return ring->seat_count ? claimed & LAYOUTGEN_POSITION_MASK : claimed;
}

/* The end of what can be read. A seat that starts before `floor` holds no claim, only an attempt that came too late. */
static inline uint64_t layoutgen_frontier(const layoutgen_ring *ring, uint64_t floor) {
  if (!ring->seat_count) return LAYOUTGEN_ACQUIRE(uint64_t, ring->header, PUBLISHED);
  uint64_t frontier = layoutgen_claimed(ring);
  if (frontier <= floor) return frontier;
  floor = layoutgen_max(floor, frontier - layoutgen_min(frontier, ring->capacity));
  for (unsigned index = 0, used = layoutgen_seats_used(ring); index < used; index++) {
    uint8_t *seat = layoutgen_seat(ring, index);
    uint64_t from = LAYOUTGEN_ACQUIRE(uint64_t, seat, SEAT_FROM);
    if (from >= floor && from < frontier && from < LAYOUTGEN_ACQUIRE(uint64_t, seat, SEAT_TO)) frontier = from;
  }
  return frontier;
}

/* Only `claimed` says who won the newest claim, so whoever is about to overwrite that notes it in the winner's seat. */
static inline void layoutgen_confirm(const layoutgen_ring *ring, uint64_t claimed) {
  unsigned winner = (unsigned)(claimed >> LAYOUTGEN_LIMIT_POSITION_BITS) % ring->seat_count;
  uint64_t *won = LAYOUTGEN_WORD(uint64_t, layoutgen_seat(ring, winner), SEAT_WON);
  uint64_t end = claimed & LAYOUTGEN_POSITION_MASK, noted = __atomic_load_n(won, __ATOMIC_ACQUIRE);
  if (noted < end) __atomic_compare_exchange_n(won, &noted, end, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

/* Claims from the position in `claimed` up to `to`, unless another producer has moved it. */
static inline bool layoutgen_try_claim(layoutgen_ring *ring, uint64_t claimed, uint64_t to) {
  uint8_t *seat = layoutgen_seat(ring, ring->index);
  uint64_t from = claimed & LAYOUTGEN_POSITION_MASK, ours = (uint64_t)ring->index << LAYOUTGEN_LIMIT_POSITION_BITS | to;
  layoutgen_confirm(ring, claimed);
  LAYOUTGEN_RELEASE(uint64_t, seat, SEAT_FROM, from);
  LAYOUTGEN_RELEASE(uint64_t, seat, SEAT_TO, to);
  if (!__atomic_compare_exchange_n(LAYOUTGEN_WORD(uint64_t, ring->header, CLAIMED), &claimed, ours, false,
                                   __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
    LAYOUTGEN_RELEASE(uint64_t, seat, SEAT_TO, from);
    if (LAYOUTGEN_ACQUIRE(uint32_t, ring->header, WAITER)) layoutgen_wake_readers(ring);
    return false;
  }
  LAYOUTGEN_RELEASE(uint64_t, seat, SEAT_WON, to);
  __atomic_thread_fence(__ATOMIC_RELEASE);
  return true;
}

/* Marks part of a claim as holding no records. */
static inline void layoutgen_mark_gap(const layoutgen_ring *ring, uint64_t from, uint64_t to, int cause) {
  uint64_t index = from % ring->capacity, size = layoutgen_min(to - from, ring->capacity - index);
  if (ring->topic->slot_size) {
    memset(layoutgen_marks(ring) + index, cause, size);
  } else if (index % 8 == 0) {
    uint64_t gap = (uint64_t)cause << LAYOUTGEN_LIMIT_POSITION_BITS | size;
    layoutgen_store(ring->data + index, LAYOUTGEN_PREFIX_SIZE, LAYOUTGEN_LE, gap);
  }
}

/* Ends whatever the seat's last producer left open. The caller holds the seat's lock, so that producer is dead. */
static inline void layoutgen_clear_seat(layoutgen_ring *ring, unsigned index) {
  uint8_t *seat = layoutgen_seat(ring, index);
  uint64_t from = LAYOUTGEN_ACQUIRE(uint64_t, seat, SEAT_FROM), to = LAYOUTGEN_ACQUIRE(uint64_t, seat, SEAT_TO);
  LAYOUTGEN_RELEASE(uint32_t, seat, SEAT_PID, 0);
  if (from >= to) return;
  layoutgen_confirm(ring, LAYOUTGEN_ACQUIRE(uint64_t, ring->header, CLAIMED));
  if (LAYOUTGEN_ACQUIRE(uint64_t, seat, SEAT_WON) == to) layoutgen_mark_gap(ring, from, to, LAYOUTGEN_GAP_ABANDONED);
  LAYOUTGEN_RELEASE(uint64_t, seat, SEAT_TO, from);
  layoutgen_wake_readers(ring);
}

/* For an end that an open claim may be holding up. A producer that is only stopped still has its lock. */
LAYOUTGEN_OUT_OF_LINE bool layoutgen_recover_claims(layoutgen_ring *ring) {
  if (!ring->seat_count || ring->pulse->lock < 0) return false;
  int64_t now = layoutgen_now_us(LAYOUTGEN_CLOCK_MONOTONIC);
  if (now < ring->next_recovery_us) return false;
  ring->next_recovery_us = now + 10000;
  bool has_recovered = false;
  for (unsigned index = 0; index < layoutgen_seats_used(ring); index++) {
    uint8_t *seat = layoutgen_seat(ring, index);
    if (ring->role == LAYOUTGEN_WRITER && index == ring->index) continue;
    if (LAYOUTGEN_ACQUIRE(uint64_t, seat, SEAT_FROM) >= LAYOUTGEN_ACQUIRE(uint64_t, seat, SEAT_TO)) continue;
    if (!layoutgen_set_lock(ring->pulse->lock, F_WRLCK, LAYOUTGEN_LOCK_SEAT + index)) continue;
    layoutgen_clear_seat(ring, index);
    layoutgen_set_lock(ring->pulse->lock, F_UNLCK, LAYOUTGEN_LOCK_SEAT + index);
    has_recovered = true;
  }
  return has_recovered;
}

/* Takes the seat whose lock this producer has just got. */
static inline void layoutgen_sit_down(layoutgen_ring *ring) {
  uint32_t *used = LAYOUTGEN_WORD(uint32_t, ring->header, SEATS_USED), seen = __atomic_load_n(used, __ATOMIC_ACQUIRE);
  while (seen <= ring->index &&
         !__atomic_compare_exchange_n(used, &seen, ring->index + 1, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
  }
  layoutgen_clear_seat(ring, ring->index);
  LAYOUTGEN_RELEASE(uint32_t, layoutgen_seat(ring, ring->index), SEAT_PID, (uint32_t)getpid());
  ring->pulse->seat = layoutgen_seat(ring, ring->index);
  ring->committed = LAYOUTGEN_WORD(uint64_t, layoutgen_seat(ring, ring->index), SEAT_FROM);
}
