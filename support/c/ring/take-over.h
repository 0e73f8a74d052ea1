/* ---- Taking over an end that came through a fork ---- */

/* Any open claim is the parent's. A daemon waits for the parent's seat, and any other child takes the first that is
 * free. */
static inline layoutgen_status layoutgen_take_over_seat(layoutgen_ring *ring) {
  if (!layoutgen_regain_lock(ring->pulse, layoutgen_is_in_daemon(ring->pulse))) {
    layoutgen_status status = layoutgen_lock_writer(ring);
    if (status != LAYOUTGEN_OK) return status;
    ring->error[0] = '\0';
  }
  ring->limit = ring->batched = 0;
  layoutgen_sit_down(ring);
  return LAYOUTGEN_OK;
}

static inline layoutgen_status layoutgen_take_over_cursor(layoutgen_ring *ring) {
  bool writes = ring->role == LAYOUTGEN_WRITER;
  if (!layoutgen_regain_lock(ring->pulse, true)) {
    return layoutgen_report_lock(layoutgen_ring_subject(ring), ring->pulse, writes ? "a writer" : "this consumer", "");
  }
  if (!writes && ring->role != LAYOUTGEN_CONSUMER) return LAYOUTGEN_OK;
  uint64_t cursor = writes ? LAYOUTGEN_ACQUIRE(uint64_t, ring->header, PUBLISHED)
                           : LAYOUTGEN_ACQUIRE(uint64_t, layoutgen_entry(ring->header, ring->index), ENTRY_CONSUMED);
  if (cursor <= ring->position) return LAYOUTGEN_OK;
  layoutgen_unlock_all(ring->pulse->lock);
  return LAYOUTGEN_ERROR(ring, LAYOUTGEN_RING_RESET, "another process has used this end since the fork; open it again");
}

LAYOUTGEN_OUT_OF_LINE layoutgen_status layoutgen_take_over(layoutgen_ring *ring) {
  bool has_seat = ring->role == LAYOUTGEN_WRITER && ring->seat_count;
  ring->reserved = 0;
  layoutgen_status status = has_seat ? layoutgen_take_over_seat(ring) : layoutgen_take_over_cursor(ring);
  if (status != LAYOUTGEN_OK) return status;
  bool is_beating = layoutgen_resume_pulse(ring->pulse);
  layoutgen_announce(ring, true);
  return is_beating ? LAYOUTGEN_OK : layoutgen_system_error(ring, "start a heartbeat for", ring->path);
}
