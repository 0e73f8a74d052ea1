/* ---- Checking, mapping and locking the file ---- */

/* Quotes both schemas around their first difference. The ring's may hold any bytes. */
static inline layoutgen_status layoutgen_other_schema(layoutgen_ring *ring, const char *stored, size_t length) {
  const char *own = ring->topic->schema;
  size_t same = 0;
  while (same < length && own[same] && own[same] == stored[same]) same++;
  size_t from = same < 48 ? 0 : same - 48;
  char found[73] = {0};
  for (size_t n = 0; n < sizeof found - 1 && from + n < length; n++) {
    char character = stored[from + n];
    found[n] = character >= ' ' && character <= '~' ? character : '?';
  }
  return LAYOUTGEN_ERROR(ring, LAYOUTGEN_LAYOUT_MISMATCH, "%s has another schema: expected ...%.72s..., found ...%s...",
                         ring->path, own + from, found);
}

static inline layoutgen_status layoutgen_mismatch(layoutgen_ring *ring, const char *field, uint64_t expected,
                                                  uint64_t found) {
  return LAYOUTGEN_ERROR(ring, LAYOUTGEN_LAYOUT_MISMATCH, "expected `%s` 0x%" PRIX64 " in %s, found 0x%" PRIX64, field,
                         expected, ring->path, found);
}

static inline layoutgen_status layoutgen_check_header(layoutgen_ring *ring) {
  layoutgen_geometry found;
  memcpy(&found, ring->header, sizeof found);
  uint64_t capacity = ring->topic->slot_size ? found.slot_count : found.buffer_size;
  layoutgen_geometry expected = layoutgen_geometry_of(ring->topic, capacity);
  if (found.magic == 0) return LAYOUTGEN_ERROR(ring, LAYOUTGEN_RING_NOT_FOUND, "%s holds no ring yet", ring->path);
#define LAYOUTGEN_EXPECT(field) \
  if (found.field != expected.field) return layoutgen_mismatch(ring, #field, expected.field, found.field)
  LAYOUTGEN_EXPECT(magic);
  LAYOUTGEN_EXPECT(version);
  LAYOUTGEN_EXPECT(consumer_count);
  LAYOUTGEN_EXPECT(schema_at);
  if (found.schema_length > ring->mapped_size - LAYOUTGEN_SCHEMA_AT) {
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_CORRUPT_RING, "%s ends inside its schema", ring->path);
  }
  if (found.schema_length != expected.schema_length ||
      memcmp(ring->header + LAYOUTGEN_SCHEMA_AT, ring->topic->schema, expected.schema_length) != 0) {
    return layoutgen_other_schema(ring, (const char *)ring->header + LAYOUTGEN_SCHEMA_AT, found.schema_length);
  }
  LAYOUTGEN_EXPECT(framing);
  LAYOUTGEN_EXPECT(overflow);
  LAYOUTGEN_EXPECT(slot_size);
#undef LAYOUTGEN_EXPECT
  if (found.data_at != expected.data_at || !layoutgen_is_capacity(ring->topic, capacity) ||
      found.data_at + capacity * layoutgen_unit(ring->topic) > ring->mapped_size) {
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_CORRUPT_RING,
                           "%s, of %zu bytes, cannot hold a ring of %" PRIu64 " at offset %" PRIu64, ring->path,
                           ring->mapped_size, capacity, found.data_at);
  }
  ring->capacity = capacity;
  ring->data = ring->header + found.data_at;
  return LAYOUTGEN_OK;
}

/* The lock gets a descriptor of its own, because a mapping would keep it alive. */
static inline layoutgen_status layoutgen_take_lock(layoutgen_ring *ring, int file) {
  bool writes = ring->role == LAYOUTGEN_WRITER;
  char same_file[32];
  snprintf(same_file, sizeof same_file, "/proc/self/fd/%d", file);
  ring->lock = open(same_file, O_RDWR | LAYOUTGEN_O_CLOEXEC);
  if (ring->lock < 0) return layoutgen_system_error(ring, "lock", ring->path);
  struct flock range;
  memset(&range, 0, sizeof range);
  range.l_type = F_WRLCK;
  range.l_start = writes ? 0 : 1;
  range.l_len = 1;
  if (fcntl(ring->lock, LAYOUTGEN_F_OFD_SETLK, &range) == 0) return LAYOUTGEN_OK;
  if (errno != EAGAIN && errno != EACCES) return layoutgen_system_error(ring, "lock", ring->path);
  return LAYOUTGEN_ERROR(ring, LAYOUTGEN_RING_BUSY, "%s already has a %s", ring->path, writes ? "writer" : "consumer");
}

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
  ring->device = about.st_dev;
  ring->inode = about.st_ino;
  layoutgen_status status = layoutgen_check_header(ring);
  if (status != LAYOUTGEN_OK) return status;
  /* Only now, so that naming some huge file by mistake does not load it. */
  if (!ring->options.no_prefault) {
    size_t used = (size_t)(ring->data - ring->header) + ring->capacity * layoutgen_unit(ring->topic);
    mapping = mmap(mapping, used, access, MAP_SHARED | MAP_FIXED | LAYOUTGEN_MAP_POPULATE, file, 0);
    if (mapping == MAP_FAILED) return layoutgen_system_error(ring, "map", ring->path);
  }
  return ring->role == LAYOUTGEN_WRITER || ring->role == LAYOUTGEN_CONSUMER ? layoutgen_take_lock(ring, file)
                                                                            : LAYOUTGEN_OK;
}

static inline void layoutgen_detach(layoutgen_ring *ring) {
  if (ring->pulse) layoutgen_stop_pulse(ring->pulse);
  if (ring->header) munmap(ring->header, ring->mapped_size);
  if (ring->lock >= 0) close(ring->lock);
  free(ring->copy);
  ring->pulse = NULL;
  ring->header = ring->copy = NULL;
  ring->lock = -1;
  ring->limit = ring->capacity = ring->reserved = 0;
}

static inline layoutgen_status layoutgen_attach(layoutgen_ring *ring) {
  int flags = (ring->role == LAYOUTGEN_OBSERVER ? O_RDONLY : O_RDWR) | O_NONBLOCK | LAYOUTGEN_O_CLOEXEC;
  int file = open(ring->path, flags);
  if (file < 0 && errno == ENOENT && ring->role == LAYOUTGEN_WRITER) {
    layoutgen_status status = layoutgen_create(ring);
    if (status != LAYOUTGEN_OK) return status;
    file = open(ring->path, flags);
  }
  if (file < 0) return layoutgen_system_error(ring, "open", ring->path);
  layoutgen_status status = layoutgen_map(ring, file);
  close(file);
  if (status != LAYOUTGEN_OK) layoutgen_detach(ring);
  return status;
}
