/* ---- Tables: reading and updating ---- */

/* For an end that came through a fork. The parent may have died in an update. */
static inline layoutgen_status layoutgen_take_over_table(layoutgen_table *table) {
  if (!layoutgen_regain_lock(table->pulse, true)) return layoutgen_table_busy(table);
  layoutgen_status status = table->writes ? layoutgen_recover_table(table) : LAYOUTGEN_OK;
  if (status != LAYOUTGEN_OK) return status;
  return layoutgen_resume_pulse(table->pulse) ? LAYOUTGEN_OK : layoutgen_table_failed(table, "watch");
}

LAYOUTGEN_OUT_OF_LINE layoutgen_status layoutgen_examine_access(layoutgen_table *table, uint64_t index) {
  if (table->count == 0) return LAYOUTGEN_TABLE_ERROR(table, LAYOUTGEN_CLOSED, "the table is not open");
  if (index >= table->count) {
    return LAYOUTGEN_TABLE_ERROR(table, LAYOUTGEN_OUT_OF_BOUNDS, "there is no record %" PRIu64 " among %" PRIu64, index,
                                 table->count);
  }
  layoutgen_status status = layoutgen_is_inherited(table->pulse) ? layoutgen_take_over_table(table) : LAYOUTGEN_OK;
  if (status != LAYOUTGEN_OK || !layoutgen_alerts(table->pulse)) return status;
  return LAYOUTGEN_TABLE_ERROR(table, LAYOUTGEN_RING_RESET, "%s was replaced; open it again", table->path);
}

static inline layoutgen_status layoutgen_reach(layoutgen_table *table, uint64_t index) {
  bool is_in_doubt = index >= table->count || layoutgen_alerts(table->pulse);
  return LAYOUTGEN_RARELY(is_in_doubt) ? layoutgen_examine_access(table, index) : LAYOUTGEN_OK;
}

/* If this works, the caller writes the slot's record and then calls layoutgen_end_update. */
static inline layoutgen_status layoutgen_begin_update(layoutgen_table *table, uint64_t index, size_t record_size) {
  layoutgen_status status = layoutgen_reach(table, index);
  if (status != LAYOUTGEN_OK) return status;
  if (LAYOUTGEN_RARELY(!table->writes)) {
    return LAYOUTGEN_TABLE_ERROR(table, LAYOUTGEN_INVALID_ARGUMENT, "this end was opened as a reader");
  }
  uint8_t *slot = layoutgen_slot_at(table, index);
  layoutgen_copy_slot(layoutgen_slot_at(table, table->count), slot, record_size);
  __atomic_store_n(layoutgen_sequence_in(slot), *layoutgen_sequence_in(slot) | 1, __ATOMIC_RELEASE);
  __atomic_thread_fence(__ATOMIC_RELEASE);
  __atomic_store_n(layoutgen_written_in(slot), 1, __ATOMIC_RELAXED);
  return LAYOUTGEN_OK;
}

/* What a reader saw at the start of a slot. */
typedef struct layoutgen_head {
  uint32_t sequence, written;
} layoutgen_head;

/* `head` receives the sequence that it saw, and if the copy is whole, `written` too. */
static inline bool layoutgen_try_copy(uint8_t *slot, layoutgen_head *head, void *record, size_t size) {
  head->sequence = __atomic_load_n(layoutgen_sequence_in(slot), __ATOMIC_ACQUIRE);
  if (head->sequence % 2 != 0) return false;
  head->written = __atomic_load_n(layoutgen_written_in(slot), __ATOMIC_RELAXED);
  memcpy(record, layoutgen_record_in(slot), size);
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
  return __atomic_load_n(layoutgen_sequence_in(slot), __ATOMIC_RELAXED) == head->sequence;
}

/* It counts its own naps and not the clock, which also runs while the whole machine stands still. */
LAYOUTGEN_OUT_OF_LINE layoutgen_status layoutgen_keep_copying(layoutgen_table *table, uint64_t index,
                                                              layoutgen_head *head, void *record, size_t size) {
  const uint64_t patience = (uint64_t)table->update_timeout_ms;
  uint64_t stuck_ms = 0, busy_ms = 0;
  while (stuck_ms <= patience && busy_ms <= patience) {
    uint32_t before = head->sequence, unshared = 0;
    for (int tries = 0; tries < 1000; tries++) {
      if (layoutgen_try_copy(layoutgen_slot_at(table, index), head, record, size)) return LAYOUTGEN_OK;
      layoutgen_relax();
    }
    stuck_ms = head->sequence == before ? stuck_ms + 1 : 0;
    busy_ms += head->sequence != before;
    layoutgen_sleep_on(&unshared, 0, 1000);
  }
  memset(record, 0, size);
  if (busy_ms > patience) {
    return LAYOUTGEN_TABLE_ERROR(table, LAYOUTGEN_TIMEOUT, "record %" PRIu64 " changes faster than it can be copied",
                                 index);
  }
  return LAYOUTGEN_TABLE_ERROR(table, LAYOUTGEN_UPDATE_UNFINISHED,
                               "record %" PRIu64 " has been in the middle of one update for over %" PRIu64
                               " ms, so its writer has died or is stopped",
                               index, patience);
}

static inline layoutgen_status layoutgen_copy_record(layoutgen_table *table, uint64_t index, layoutgen_head *head,
                                                     void *record, size_t size) {
  layoutgen_status status = layoutgen_reach(table, index);
  if (status != LAYOUTGEN_OK) return status;
  if (LAYOUTGEN_RARELY(!layoutgen_try_copy(layoutgen_slot_at(table, index), head, record, size))) {
    status = layoutgen_keep_copying(table, index, head, record, size);
    if (status != LAYOUTGEN_OK) return status;
  }
  return head->written ? LAYOUTGEN_OK : LAYOUTGEN_EMPTY;
}

static inline layoutgen_status layoutgen_snapshot(layoutgen_table *table, uint64_t index, void *record, size_t size) {
  layoutgen_head head = {0, 0};
  return layoutgen_copy_record(table, index, &head, record, size);
}

/* Goes on with this pass over the records, and gives LAYOUTGEN_EMPTY at its end. */
static inline layoutgen_status layoutgen_find_change(layoutgen_table *table, uint64_t *index, void *record,
                                                     size_t size) {
  while (table->next < table->count) {
    uint64_t at = table->next++;
    uint32_t sequence = __atomic_load_n(layoutgen_sequence_in(layoutgen_slot_at(table, at)), __ATOMIC_RELAXED);
    if (sequence % 2 == 0 && sequence == table->seen[at]) continue;
    layoutgen_head head = {0, 0};
    layoutgen_status status = layoutgen_copy_record(table, at, &head, record, size);
    if (status >= LAYOUTGEN_OK) table->seen[at] = head.sequence;
    if (status != LAYOUTGEN_EMPTY) return *index = at, status;
  }
  return LAYOUTGEN_EMPTY;
}

static inline layoutgen_status layoutgen_next_change(layoutgen_table *table, uint64_t *index, void *record, size_t size,
                                                     int64_t timeout_ms) {
  layoutgen_waiting waiting = layoutgen_start_waiting(timeout_ms);
  if (table->count > 0 && !table->seen) {
    table->seen = (uint32_t *)malloc(table->count * sizeof *table->seen);
    if (!table->seen) return layoutgen_table_failed(table, "follow");
    /* No whole record has an odd sequence, so each is new; and `updates` has moved on from this. */
    memset(table->seen, 1, table->count * sizeof *table->seen);
    table->seen_updates = __atomic_load_n(table->updates, __ATOMIC_RELAXED) - 1;
  }
  for (;;) {
    layoutgen_status status = layoutgen_reach(table, 0);
    if (status == LAYOUTGEN_OK) status = layoutgen_find_change(table, index, record, size);
    if (status != LAYOUTGEN_EMPTY) return status;
    uint32_t updates = __atomic_load_n(table->updates, __ATOMIC_ACQUIRE);
    if (updates != table->seen_updates) {
      table->seen_updates = updates;
      table->next = 0;
      continue;
    }
    int64_t allowance = layoutgen_allowance(&waiting);
    if (allowance < 0) return LAYOUTGEN_EMPTY;
    if (allowance > 0) layoutgen_nap(&waiting);
  }
}
