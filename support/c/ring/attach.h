/* ---- Checking, mapping and locking the file ---- */

static inline layoutgen_status layoutgen_mismatch(layoutgen_ring *ring, const char *field, uint64_t expected,
                                                  uint64_t found) {
  return LAYOUTGEN_ERROR(ring, LAYOUTGEN_LAYOUT_MISMATCH, "expected `%s` 0x%" PRIX64 " in %s, found 0x%" PRIX64, field,
                         expected, ring->path, found);
}

#define LAYOUTGEN_EXPECT(name, field, expected)   \
  if (LAYOUTGEN_GET(header, field) != (expected)) \
  return layoutgen_mismatch(ring, name, expected, LAYOUTGEN_GET(header, field))

/* `header` is a copy, so that nothing changes between its check and its use. */
static inline layoutgen_status layoutgen_check_header(layoutgen_ring *ring, const uint8_t *header) {
  const layoutgen_topic *topic = ring->topic;
  if (LAYOUTGEN_GET(header, MAGIC) == 0)
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_RING_NOT_FOUND, "%s holds no ring yet", ring->path);
  LAYOUTGEN_EXPECT("magic", MAGIC, LAYOUTGEN_MAGIC);
  if (LAYOUTGEN_GET(header, VERSION) != LAYOUTGEN_LIMIT_VERSION) {
    LAYOUTGEN_EXPECT("version", VERSION, LAYOUTGEN_VERSION);
    LAYOUTGEN_EXPECT("consumer_count", CONSUMER_COUNT, 1);
    LAYOUTGEN_EXPECT("seat_count", SEAT_COUNT, 0);
  }
  ring->consumer_count = (unsigned)layoutgen_max(1, layoutgen_consumer_count(header));
  ring->seat_count = (unsigned)layoutgen_min(LAYOUTGEN_GET(header, SEAT_COUNT), LAYOUTGEN_LIMIT_SEATS);
  ring->generation = (unsigned)LAYOUTGEN_GET(header, GENERATION);
  LAYOUTGEN_EXPECT("consumer_count", CONSUMER_COUNT, ring->consumer_count);
  LAYOUTGEN_EXPECT("seat_count", SEAT_COUNT, ring->seat_count);
  LAYOUTGEN_EXPECT("schema_at", SCHEMA_AT, LAYOUTGEN_SCHEMA_AT);
  uint64_t schema_length = LAYOUTGEN_GET(header, SCHEMA_LENGTH), data_at = LAYOUTGEN_GET(header, DATA_AT);
  if (schema_length > ring->mapped_size - LAYOUTGEN_SCHEMA_AT) {
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_CORRUPT_RING, "%s ends inside its schema", ring->path);
  }
  uint64_t slot_size = topic->slot_size;
  layoutgen_json schema = layoutgen_json_of((const char *)ring->header + LAYOUTGEN_SCHEMA_AT, schema_length);
  layoutgen_status status = layoutgen_check_schema(ring, schema, &slot_size);
  if (status != LAYOUTGEN_OK) return status;
  LAYOUTGEN_EXPECT("framing", FRAMING, layoutgen_framing_of(topic));
  LAYOUTGEN_EXPECT("overflow", OVERFLOW, layoutgen_overflow_of(topic));
  LAYOUTGEN_EXPECT("slot_size", SLOT_SIZE, slot_size);
  uint64_t capacity = slot_size ? LAYOUTGEN_GET(header, SLOT_COUNT) : LAYOUTGEN_GET(header, BUFFER_SIZE);
  ring->unit = layoutgen_max(1, slot_size);
  if (data_at != layoutgen_data_at(schema_length, ring->seat_count) || capacity == 0 ||
      capacity > ring->mapped_size / ring->unit || !layoutgen_is_position(topic, capacity) ||
      (!ring->upgrade && !layoutgen_is_capacity(topic, capacity)) || layoutgen_file_size(header) > ring->mapped_size) {
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_CORRUPT_RING,
                           "%s, of %zu bytes, cannot hold a ring of %" PRIu64 " at offset %" PRIu64, ring->path,
                           ring->mapped_size, capacity, data_at);
  }
  ring->capacity = capacity;
  ring->data = ring->header + data_at;
  return LAYOUTGEN_OK;
}

#undef LAYOUTGEN_EXPECT

static inline layoutgen_status layoutgen_map(layoutgen_ring *ring, int file) {
  struct stat about;
  if (fstat(file, &about) != 0) return layoutgen_system_error(ring, "examine", ring->path);
  if (!S_ISREG(about.st_mode)) return LAYOUTGEN_ERROR(ring, LAYOUTGEN_INVALID_ARGUMENT, "%s is not a file", ring->path);
  if (about.st_size < LAYOUTGEN_SCHEMA_AT) {
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_RING_NOT_FOUND, "%s is too short to be a ring", ring->path);
  }
  int access = ring->role == LAYOUTGEN_OBSERVER ? PROT_READ : PROT_READ | PROT_WRITE;
  void *mapping = mmap(NULL, (size_t)about.st_size, access, MAP_SHARED, file, 0);
  if (mapping == MAP_FAILED) return layoutgen_system_error(ring, "map", ring->path);
  ring->header = (uint8_t *)mapping;
  ring->mapped_size = (size_t)about.st_size;
  ring->rights = layoutgen_rights_of(about.st_mode & 0777);
  ring->rights.user = about.st_uid;
  ring->rights.group = about.st_gid;
  uint8_t header[LAYOUTGEN_PUBLISHED_AT];
  layoutgen_status status = layoutgen_check_header(ring, (uint8_t *)memcpy(header, mapping, sizeof header));
  if (status != LAYOUTGEN_OK) return status;
  /* Only now, so that naming some huge file by mistake does not load it. */
  if (!ring->options.no_prefault) {
    mapping =
        mmap(mapping, layoutgen_file_size(header), access, MAP_SHARED | MAP_FIXED | LAYOUTGEN_MAP_POPULATE, file, 0);
    if (mapping == MAP_FAILED) return layoutgen_system_error(ring, "map", ring->path);
  }
  bool locks = ring->role == LAYOUTGEN_WRITER || ring->role == LAYOUTGEN_CONSUMER;
  ring->pulse = layoutgen_new_pulse(ring->path, &about, locks ? file : -1);
  return ring->pulse ? LAYOUTGEN_OK : layoutgen_system_error(ring, "start a heartbeat for", ring->path);
}

/* Maps and checks the ring in this file. Whether or not that works, layoutgen_detach undoes it. */
static inline layoutgen_status layoutgen_attach(layoutgen_ring *ring, const char *path) {
  int flags = (ring->role == LAYOUTGEN_OBSERVER ? O_RDONLY : O_RDWR) | O_NONBLOCK | LAYOUTGEN_O_CLOEXEC;
  int file = open(path, flags);
  if (file < 0 && errno == ENOENT && path == ring->path && (ring->role == LAYOUTGEN_WRITER || ring->options.create)) {
    layoutgen_status status = layoutgen_create(ring, path);
    if (status != LAYOUTGEN_OK) return status;
    file = open(path, flags);
  }
  if (file < 0) return layoutgen_system_error(ring, "open", path);
  layoutgen_status status = layoutgen_map(ring, file);
  close(file);
  return status;
}

static inline void layoutgen_detach(layoutgen_ring *ring) {
  if (ring->pulse) layoutgen_free_pulse(ring->pulse);
  if (ring->header) munmap(ring->header, ring->mapped_size);
  layoutgen_free_upgrade(ring->upgrade);
  free(ring->copy);
  ring->pulse = NULL;
  ring->upgrade = NULL;
  ring->header = ring->copy = NULL;
  ring->limit = ring->capacity = ring->reserved = 0;
  ring->index = 0;
}

static inline layoutgen_status layoutgen_take_lock(layoutgen_ring *ring, uint64_t at, const char *holder) {
  if (layoutgen_lock_role(ring->pulse, (int64_t)at)) return LAYOUTGEN_OK;
  return layoutgen_report_lock(layoutgen_ring_subject(ring), ring->pulse, holder, ring->consumer);
}

static inline layoutgen_status layoutgen_lock_writer(layoutgen_ring *ring) {
  if (!ring->seat_count) return layoutgen_take_lock(ring, LAYOUTGEN_LOCK_WRITER, "a writer");
  layoutgen_status status = LAYOUTGEN_RING_BUSY;
  for (unsigned seat = 0; seat < ring->seat_count && status == LAYOUTGEN_RING_BUSY; seat++) {
    status = layoutgen_take_lock(ring, LAYOUTGEN_LOCK_SEAT + seat, "as many producers as it can take");
    if (status == LAYOUTGEN_OK) ring->index = seat;
  }
  return status;
}

static inline const char *layoutgen_holder(const layoutgen_ring *ring) {
  return ring->consumer[0] ? "the consumer " : "a consumer";
}

static inline layoutgen_status layoutgen_lock_consumer(layoutgen_ring *ring) {
  int index = layoutgen_find_consumer(ring->header, ring->consumer);
  if (index < 0) return layoutgen_no_such_consumer(ring, ring->header, ring->consumer);
  ring->index = (unsigned)index;
  return layoutgen_take_lock(ring, LAYOUTGEN_LOCK_CONSUMER + ring->index, layoutgen_holder(ring));
}

/* Whether a writer can overwrite what this reader has yet to read. A consumer with a name can be evicted. */
static inline bool layoutgen_can_be_lapped(const layoutgen_ring *ring) {
  return ring->role != LAYOUTGEN_CONSUMER || ring->consumer[0];
}
