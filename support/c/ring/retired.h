/* ---- The rings that were replaced. Each keeps a name for as long as a consumer needs it. ---- */

static inline const char *layoutgen_retired_path(const char *path, unsigned generation, char file[LAYOUTGEN_PATH_MAX]) {
  snprintf(file, LAYOUTGEN_PATH_MAX, "%.*s.replaced-%u", LAYOUTGEN_PATH_MAX - 32, path, generation);
  return file;
}

static inline bool layoutgen_read_header(int file, uint8_t header[LAYOUTGEN_SCHEMA_AT]) {
  return layoutgen_read_at(file, header, LAYOUTGEN_SCHEMA_AT, 0) && LAYOUTGEN_GET(header, MAGIC) == LAYOUTGEN_MAGIC &&
         LAYOUTGEN_GET(header, VERSION) <= LAYOUTGEN_LIMIT_VERSION;
}

/* Copies the header of the ring at `path`, if there is one. */
static inline bool layoutgen_peek(const char *path, uint8_t header[LAYOUTGEN_SCHEMA_AT]) {
  int file = open(path, O_RDONLY | O_NONBLOCK | LAYOUTGEN_O_CLOEXEC);
  if (file < 0) return false;
  bool is_ring = layoutgen_read_header(file, header);
  close(file);
  return is_ring;
}

/* How much this consumer has yet to consume, by a copy of a header. It is 0 for one that the ring does not list. */
static inline uint64_t layoutgen_unread_by(uint8_t *header, const char *consumer) {
  int index = layoutgen_find_consumer(header, consumer);
  if (index < 0 || LAYOUTGEN_GET(header, OVERFLOW) != LAYOUTGEN_OVERFLOW_BACKPRESSURE) return 0;
  return layoutgen_end_in(header) - LAYOUTGEN_GET(layoutgen_entry(header, (unsigned)index), ENTRY_CONSUMED);
}

/* Whether this consumer has the ring at `path` open, whose header this is. */
static inline bool layoutgen_is_held_by(const char *path, uint8_t *header, const char *consumer) {
  int index = layoutgen_find_consumer(header, consumer);
  int file = index < 0 ? -1 : open(path, O_RDONLY | O_NONBLOCK | LAYOUTGEN_O_CLOEXEC);
  if (file < 0) return false;
  bool is_held = layoutgen_is_locked(file, LAYOUTGEN_LOCK_CONSUMER + (unsigned)index);
  close(file);
  return is_held;
}

/* What a consumer has yet to read of the rings before this end's. */
static inline uint64_t layoutgen_unread_before(const layoutgen_ring *ring, const char *consumer) {
  char file[LAYOUTGEN_PATH_MAX];
  uint8_t header[LAYOUTGEN_SCHEMA_AT];
  uint64_t unread = 0;
  for (unsigned generation = ring->pulse->oldest_generation; generation < ring->generation; generation++) {
    if (layoutgen_peek(layoutgen_retired_path(ring->path, generation, file), header))
      unread += layoutgen_unread_by(header, consumer);
    else if (generation == ring->pulse->oldest_generation)
      ring->pulse->oldest_generation++;
  }
  return unread;
}

/* What a reader has yet to read of the rings after its own. */
LAYOUTGEN_OUT_OF_LINE uint64_t layoutgen_unread_after(const layoutgen_ring *ring) {
  char file[LAYOUTGEN_PATH_MAX];
  uint8_t header[LAYOUTGEN_SCHEMA_AT];
  unsigned present = layoutgen_peek(ring->path, header) ? (unsigned)LAYOUTGEN_GET(header, GENERATION) : 0;
  if (present <= ring->generation) return 0;
  if (ring->role != LAYOUTGEN_CONSUMER) return layoutgen_end_in(header);
  uint64_t unread = layoutgen_unread_by(header, ring->consumer);
  for (unsigned generation = ring->generation + 1; generation < present; generation++) {
    if (layoutgen_peek(layoutgen_retired_path(ring->path, generation, file), header))
      unread += layoutgen_unread_by(header, ring->consumer);
  }
  return unread;
}

/* Gives the status without a message. The ring's header is left in `header`. */
static inline layoutgen_status layoutgen_store_evicted(const char *path, const char *consumer, uint32_t is_evicted,
                                                       uint8_t header[LAYOUTGEN_SCHEMA_AT]) {
  int file = open(path, O_RDWR | O_NONBLOCK | LAYOUTGEN_O_CLOEXEC);
  if (file < 0) return layoutgen_status_of_errno(errno);
  layoutgen_status status = layoutgen_read_header(file, header) ? LAYOUTGEN_OK : LAYOUTGEN_LAYOUT_MISMATCH;
  int index = status == LAYOUTGEN_OK && consumer && consumer[0] ? layoutgen_find_consumer(header, consumer) : -1;
  if (index < 0 && status == LAYOUTGEN_OK) status = LAYOUTGEN_INVALID_ARGUMENT;
  if (index >= 0) {
    uint8_t *entry = layoutgen_entry(header, (unsigned)index);
    uint64_t evictions = LAYOUTGEN_GET(entry, ENTRY_EVICTIONS) + 1;
    bool is_new = is_evicted && LAYOUTGEN_GET(entry, ENTRY_EVICTED) == 0;
    long at = entry - header;
    if (!layoutgen_write_at(file, &is_evicted, sizeof is_evicted, at + LAYOUTGEN_ENTRY_EVICTED_AT) ||
        (is_new && !layoutgen_write_at(file, &evictions, sizeof evictions, at + LAYOUTGEN_ENTRY_EVICTIONS_AT)))
      status = LAYOUTGEN_SYSTEM_ERROR;
  }
  close(file);
  return status;
}

/* In the present ring and then back to generation `first`, so that a consumer which finds one flag finds them all. */
LAYOUTGEN_OUT_OF_LINE layoutgen_status layoutgen_set_evicted(const char *path, unsigned first, const char *consumer,
                                                             bool is_evicted) {
  char file[LAYOUTGEN_PATH_MAX];
  uint8_t header[LAYOUTGEN_SCHEMA_AT];
  layoutgen_status status = layoutgen_store_evicted(path, consumer, is_evicted, header);
  if (status != LAYOUTGEN_OK) return status;
  for (unsigned generation = (unsigned)LAYOUTGEN_GET(header, GENERATION); generation-- > first;) {
    layoutgen_store_evicted(layoutgen_retired_path(path, generation, file), consumer, is_evicted, header);
  }
  return LAYOUTGEN_OK;
}

/* Deletes each retired ring that no consumer of the present one has yet to finish, or to leave. */
static inline void layoutgen_sweep(const char *path) {
  char file[LAYOUTGEN_PATH_MAX];
  uint8_t present[LAYOUTGEN_SCHEMA_AT], retired[LAYOUTGEN_SCHEMA_AT];
  if (!layoutgen_peek(path, present)) return;
  for (unsigned generation = 0; generation < LAYOUTGEN_GET(present, GENERATION); generation++) {
    if (!layoutgen_peek(layoutgen_retired_path(path, generation, file), retired)) continue;
    bool is_needed = false;
    for (unsigned index = 0; index < layoutgen_consumer_count(present); index++) {
      const char *name = layoutgen_name_in(present, index);
      is_needed = is_needed || layoutgen_unread_by(retired, name) || layoutgen_is_held_by(file, retired, name);
    }
    if (!is_needed) unlink(file);
  }
}

static inline void layoutgen_remove_retired(const char *path) {
  char file[LAYOUTGEN_PATH_MAX];
  uint8_t header[LAYOUTGEN_SCHEMA_AT];
  if (!layoutgen_peek(path, header)) return;
  /* Up to one past the present ring, which a writer that died while replacing it leaves behind. */
  for (unsigned generation = 0; generation <= LAYOUTGEN_GET(header, GENERATION) + 1; generation++) {
    unlink(layoutgen_retired_path(path, generation, file));
  }
}

static inline bool layoutgen_is_being_replaced(const layoutgen_ring *ring) {
  return LAYOUTGEN_ACQUIRE(uint32_t, ring->header, REPLACED) != 0;
}

/* Whether a newer ring has taken this one's place, so that nothing more will be written here. */
static inline bool layoutgen_is_retired(const layoutgen_ring *ring) {
  return layoutgen_is_being_replaced(ring) && layoutgen_names_another(ring->pulse);
}
