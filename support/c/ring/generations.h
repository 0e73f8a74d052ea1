/* ---- Replacing a ring, and choosing among those that have had its name ---- */

static inline bool layoutgen_lists(const layoutgen_topic *topic, const char *consumer) {
  for (const char *const *name = topic->consumers; name && *name; name++) {
    if (strncmp(*name, consumer, LAYOUTGEN_ENTRY_NAME_WIDTH) == 0) return true;
  }
  return !topic->consumers && !consumer[0];
}

/* Nobody could ever read the records of a consumer that the new ring does not list. */
static inline layoutgen_status layoutgen_refuse_to_strand(layoutgen_ring *ring) {
  for (unsigned index = 0; index < ring->consumer_count; index++) {
    char name[LAYOUTGEN_ENTRY_NAME_WIDTH];
    snprintf(name, sizeof name, "%.63s", layoutgen_name_in(ring->header, index));
    if (layoutgen_lists(ring->topic, name) || layoutgen_is_evicted(ring, index)) continue;
    uint64_t unread = layoutgen_unread_by(ring->header, name) + layoutgen_unread_before(ring, name);
    if (unread == 0) continue;
    layoutgen_make_printable(name);
    return LAYOUTGEN_ERROR(
        ring, LAYOUTGEN_RING_BUSY,
        "%s has %" PRIu64 " %s unread by its consumer %s, which this topic lacks; let that finish first%s", ring->path,
        unread, ring->topic->slot_size ? "slots" : "bytes", name[0] ? name : "without a name",
        name[0] ? ", or evict it" : "");
  }
  return LAYOUTGEN_OK;
}

/* Puts a ring of this topic in the place of the attached one, which keeps a name for as long as a consumer needs it. */
static inline layoutgen_status layoutgen_replace(layoutgen_ring *ring) {
  layoutgen_status status = layoutgen_take_lock(ring, LAYOUTGEN_LOCK_WRITER, "a writer");
  for (unsigned seat = 0; seat < ring->seat_count && status == LAYOUTGEN_OK; seat++) {
    status = layoutgen_take_lock(ring, LAYOUTGEN_LOCK_SEAT + seat, "a writer");
  }
  if (status != LAYOUTGEN_OK || layoutgen_has_lost_name(ring)) return status;
  if (ring->generation == UINT16_MAX) {
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_OUT_OF_RANGE, "%s cannot be replaced again; remove it", ring->path);
  }
  for (unsigned seat = 0; seat < ring->seat_count; seat++) layoutgen_clear_seat(ring, seat);
  if ((status = layoutgen_refuse_to_strand(ring)) != LAYOUTGEN_OK) return status;
  char old[LAYOUTGEN_PATH_MAX], next[LAYOUTGEN_PATH_MAX];
  unlink(layoutgen_retired_path(ring->path, ring->generation, old));
  unlink(layoutgen_retired_path(ring->path, ring->generation + 1, next));
  if ((status = layoutgen_create(ring, next)) != LAYOUTGEN_OK) return status;
  LAYOUTGEN_RELEASE(uint32_t, ring->header, REPLACED, 1);
  LAYOUTGEN_RELEASE(uint32_t, ring->header, SHUTDOWN, 0);
  if (!layoutgen_link(ring->path, old) || rename(next, ring->path) != 0) {
    status = layoutgen_system_error(ring, "replace", ring->path);
    unlink(next);
  }
  layoutgen_wake_readers(ring);
  return status;
}

/* Gives the key of the topic that the attached ring does not agree with, or NULL. */
static inline const char *layoutgen_disagreement(const layoutgen_ring *ring) {
  const char *const *names = ring->topic->consumers;
  unsigned named = 0;
  if (ring->upgrade) return "payload";
  if (ring->topic->many_producers != (ring->seat_count > 0)) return "producers";
  for (; names && names[named]; named++) {
    if (layoutgen_find_consumer(ring->header, names[named]) < 0) return "consumers";
  }
  return named == (layoutgen_has_names(ring) ? ring->consumer_count : 0) ? NULL : "consumers";
}

/* `is_stale` says that the name now leads to another ring than the one that was attached. */
static inline layoutgen_status layoutgen_attach_writer(layoutgen_ring *ring, bool *is_stale) {
  layoutgen_status status = layoutgen_attach(ring, ring->path);
  if (status != LAYOUTGEN_OK) return status;
  const char *key = layoutgen_disagreement(ring);
  if (key && !ring->options.replace) {
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_LAYOUT_MISMATCH,
                           "%s differs in its `%s`; set `replace` to take over from it", ring->path, key);
  }
  status = key ? layoutgen_replace(ring) : layoutgen_lock_writer(ring);
  *is_stale = (key && status == LAYOUTGEN_OK) || layoutgen_has_lost_name(ring);
  return status;
}

/* A consumer gets the oldest ring from generation `first` on that it has not finished, and any other the present one.
 */
static inline layoutgen_status layoutgen_attach_reader(layoutgen_ring *ring, unsigned first, bool *is_stale) {
  char file[LAYOUTGEN_PATH_MAX];
  uint8_t header[LAYOUTGEN_SCHEMA_AT];
  unsigned present = layoutgen_peek(ring->path, header) ? (unsigned)LAYOUTGEN_GET(header, GENERATION) : 0;
  if (present < first) return layoutgen_reset(ring);
  unsigned wanted = ring->role == LAYOUTGEN_CONSUMER ? first : present;
  for (; wanted < present; wanted++) {
    if (!layoutgen_peek(layoutgen_retired_path(ring->path, wanted, file), header)) continue;
    if (layoutgen_unread_by(header, ring->consumer)) break;
    /* A consumer that goes on from an older ring keeps its lock there until it has the next. */
    if (first > 0 || !layoutgen_is_held_by(file, header, ring->consumer)) continue;
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_RING_BUSY, "%s already has %s%s", ring->path, layoutgen_holder(ring),
                           ring->consumer);
  }
  layoutgen_status status = layoutgen_attach(ring, wanted < present ? file : ring->path);
  if (status != LAYOUTGEN_OK) return status;
  if (wanted < present && (ring->generation != wanted || !layoutgen_is_retired(ring))) {
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_CORRUPT_RING, "%s is not a ring that was replaced", file);
  }
  *is_stale = ring->generation != wanted;
  if (*is_stale || ring->role != LAYOUTGEN_CONSUMER) return LAYOUTGEN_OK;
  ring->is_early = first == 0 && ring->consumer[0] && layoutgen_lists(ring->topic, ring->consumer) &&
                   layoutgen_find_consumer(ring->header, ring->consumer) < 0;
  if (ring->is_early) ring->role = LAYOUTGEN_OBSERVER;
  return ring->is_early ? LAYOUTGEN_OK : layoutgen_lock_consumer(ring);
}
