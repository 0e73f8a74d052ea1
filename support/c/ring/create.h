/* ---- Finding and creating the file ---- */

static inline layoutgen_status layoutgen_locate(layoutgen_ring *ring, char path[LAYOUTGEN_PATH_MAX]) {
  const layoutgen_options *options = &ring->options;
  bool overridden = options->name || options->path;
  const char *name = overridden ? options->name : ring->topic->name;
  const char *file = overridden ? options->path : ring->topic->path;
  if (!name == !file) return LAYOUTGEN_ERROR(ring, LAYOUTGEN_INVALID_ARGUMENT, "give either a `name` or a `path`");
  if (name) {
    file = name[0] == '/' ? name + 1 : name;
    if (!file[0] || strchr(file, '/') || !strcmp(file, ".") || !strcmp(file, "..")) {
      return LAYOUTGEN_ERROR(ring, LAYOUTGEN_INVALID_ARGUMENT, "expected a name such as /ticks, found \"%s\"", name);
    }
  }
  if (snprintf(path, LAYOUTGEN_PATH_MAX, "%s%s", name ? "/dev/shm/" : "", file) < LAYOUTGEN_PATH_MAX)
    return LAYOUTGEN_OK;
  return LAYOUTGEN_ERROR(ring, LAYOUTGEN_INVALID_ARGUMENT, "the path is too long");
}

static inline bool layoutgen_write_at(int file, const void *bytes, size_t size, long offset) {
  return layoutgen_syscall(SYS_pwrite64, (long)file, bytes, size, offset) == (long)size;
}

/* Builds the ring unnamed, so that it appears whole. Losing the name to another creator is no error. */
static inline layoutgen_status layoutgen_create(layoutgen_ring *ring) {
  const layoutgen_topic *topic = ring->topic;
  uint64_t capacity = topic->slot_size ? ring->options.slot_count : ring->options.buffer_size;
  if (capacity == 0) capacity = topic->capacity ? topic->capacity : topic->slot_size ? 1024 : 1 << 20;
  if (!layoutgen_is_capacity(topic, capacity)) {
    return LAYOUTGEN_ERROR(
        ring, LAYOUTGEN_INVALID_ARGUMENT, "expected %s, found %" PRIu64,
        topic->slot_size ? "a smaller `slot_count`" : "a `buffer_size` that is a multiple of 8 and holds a record",
        capacity);
  }
  layoutgen_geometry geometry = layoutgen_geometry_of(topic, capacity);

  char folder[LAYOUTGEN_PATH_MAX] = ".", unnamed[32];
  const char *slash = strrchr(ring->path, '/');
  if (slash) memcpy(folder, ring->path, (size_t)(slash - ring->path) + 1);
  int file = open(folder, LAYOUTGEN_O_TMPFILE | O_RDWR | LAYOUTGEN_O_CLOEXEC, 0600);
  if (file < 0) return layoutgen_system_error(ring, "create", ring->path);
  snprintf(unnamed, sizeof unnamed, "/proc/self/fd/%d", file);
  /* Reserving the pages makes a full disk an error now, and not a SIGBUS later. */
  do errno = layoutgen_fallocate(file, 0, (off_t)(geometry.data_at + capacity * layoutgen_unit(topic)));
  while (errno == EINTR);
  bool made = errno == 0 && chmod(unnamed, ring->options.mode) == 0 &&
              layoutgen_write_at(file, &geometry, sizeof geometry, 0) &&
              layoutgen_write_at(file, topic->schema, geometry.schema_length, LAYOUTGEN_SCHEMA_AT) &&
              layoutgen_syscall(SYS_linkat, (long)LAYOUTGEN_AT_FDCWD, unnamed, (long)LAYOUTGEN_AT_FDCWD, ring->path,
                                (long)LAYOUTGEN_AT_SYMLINK_FOLLOW) == 0;
  layoutgen_status status = made || errno == EEXIST ? LAYOUTGEN_OK : layoutgen_system_error(ring, "create", ring->path);
  close(file);
  return status;
}
