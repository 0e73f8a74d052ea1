/* ---- Finding and creating a ring ---- */

static inline layoutgen_status layoutgen_locate(layoutgen_ring *ring, char path[LAYOUTGEN_PATH_MAX]) {
  const layoutgen_options *options = &ring->options;
  bool overridden = options->name || options->path;
  const char *name = overridden ? options->name : ring->topic->name;
  const char *file = overridden ? options->path : ring->topic->path;
  return layoutgen_find(layoutgen_ring_subject(ring), name, file, path);
}

/* Fills in the zeroed header of a new ring. */
static inline void layoutgen_draft_header(const layoutgen_topic *topic, uint64_t capacity, unsigned generation,
                                          uint8_t *header) {
  unsigned seat_count = topic->many_producers ? LAYOUTGEN_LIMIT_SEATS : 0, named = 0;
  for (; topic->consumers && topic->consumers[named]; named++) {
    const char *name = topic->consumers[named];
    memcpy(layoutgen_entry(header, named) + LAYOUTGEN_ENTRY_NAME_AT, name, strlen(name));
  }
  LAYOUTGEN_SET(header, MAGIC, LAYOUTGEN_MAGIC);
  LAYOUTGEN_SET(header, VERSION, named || seat_count || generation ? LAYOUTGEN_LIMIT_VERSION : LAYOUTGEN_VERSION);
  LAYOUTGEN_SET(header, FRAMING, layoutgen_framing_of(topic));
  LAYOUTGEN_SET(header, OVERFLOW, layoutgen_overflow_of(topic));
  LAYOUTGEN_SET(header, CONSUMER_COUNT, named ? named : 1);
  LAYOUTGEN_SET(header, DATA_AT, layoutgen_data_at(strlen(topic->schema), seat_count));
  LAYOUTGEN_SET(header, BUFFER_SIZE, topic->slot_size ? 0 : capacity);
  LAYOUTGEN_SET(header, SLOT_COUNT, topic->slot_size ? capacity : 0);
  LAYOUTGEN_SET(header, SLOT_SIZE, topic->slot_size);
  LAYOUTGEN_SET(header, SCHEMA_AT, LAYOUTGEN_SCHEMA_AT);
  LAYOUTGEN_SET(header, SCHEMA_LENGTH, strlen(topic->schema));
  LAYOUTGEN_SET(header, SEAT_COUNT, seat_count);
  LAYOUTGEN_SET(header, GENERATION, generation);
  LAYOUTGEN_SET(header, CREATED, (uint64_t)layoutgen_now_us(LAYOUTGEN_CLOCK_REALTIME));
}

/* What a new ring's header takes from the attached ring, which it follows. */
static inline void layoutgen_bequeath(const layoutgen_ring *ring, uint8_t *header) {
  if (LAYOUTGEN_GET(ring->header, CREATED) != 0) {
    LAYOUTGEN_SET(header, CREATED, LAYOUTGEN_GET(ring->header, CREATED));
    LAYOUTGEN_SET(header, ORIGIN, LAYOUTGEN_GET(ring->header, ORIGIN) + layoutgen_end_in(ring->header));
  }
  for (unsigned index = 0; index < ring->consumer_count; index++) {
    int found = layoutgen_find_consumer(header, layoutgen_name_in(ring->header, index));
    if (found < 0) continue;
    uint8_t *entry = layoutgen_entry(ring->header, index), *heir = layoutgen_entry(header, (unsigned)found);
    LAYOUTGEN_SET(heir, ENTRY_EVICTED, layoutgen_is_evicted(ring, index));
    LAYOUTGEN_SET(heir, ENTRY_LOSSES, LAYOUTGEN_ACQUIRE(uint64_t, entry, ENTRY_LOSSES));
    LAYOUTGEN_SET(heir, ENTRY_LOST, LAYOUTGEN_ACQUIRE(uint64_t, entry, ENTRY_LOST));
    LAYOUTGEN_SET(heir, ENTRY_EVICTIONS, LAYOUTGEN_ACQUIRE(uint64_t, entry, ENTRY_EVICTIONS));
  }
}

/* If this end is attached to a ring, the new one follows that, and inherits whatever was not asked for. */
static inline layoutgen_status layoutgen_create(layoutgen_ring *ring, const char *path) {
  const layoutgen_topic *topic = ring->topic;
  uint64_t capacity = topic->slot_size ? ring->options.slot_count : ring->options.buffer_size;
  if (capacity == 0) capacity = topic->capacity ? topic->capacity : ring->capacity;
  if (capacity == 0) capacity = topic->slot_size ? 1024 : 1 << 20;
  if (!layoutgen_is_capacity(topic, capacity)) {
    return LAYOUTGEN_ERROR(
        ring, LAYOUTGEN_INVALID_ARGUMENT, "expected %s, found %" PRIu64,
        topic->slot_size ? "a smaller `slot_count`" : "a `buffer_size` that is a multiple of 8 and holds a record",
        capacity);
  }
  uint8_t header[LAYOUTGEN_SCHEMA_AT] = {0};
  layoutgen_draft_header(topic, capacity, ring->header ? ring->generation + 1 : 0, header);
  if (ring->header) layoutgen_bequeath(ring, header);

  layoutgen_rights rights = ring->header ? ring->rights : layoutgen_rights_of(0600);
  if (ring->options.mode) rights.mode = ring->options.mode;
  bool exists = layoutgen_create_whole(path, layoutgen_file_size(header), rights, header, sizeof header, topic->schema);
  return exists ? LAYOUTGEN_OK : layoutgen_system_error(ring, "create", path);
}
