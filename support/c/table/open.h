/* ---- Tables: opening and closing ---- */

/** Zero is every member's default, and NULL stands for all of them. */
typedef struct layoutgen_table_options {
  const char *name;          /**< A POSIX shared-memory name, instead of the schema's place. */
  const char *path;          /**< A file, likewise. */
  uint64_t count;            /**< How many records it has, instead of the schema's `count`. */
  unsigned mode;             /**< A new table's permissions; 0600 by default. */
  int64_t timeout_ms;        /**< How long to wait for the table to appear. */
  int64_t update_timeout_ms; /**< How long a read waits for an update to finish; 1000 by default. */
} layoutgen_table_options;

/** A table as its schema describes it. */
typedef struct layoutgen_region {
  const char *label;
  const char *name;
  const char *path;
  uint64_t record_size;
  uint64_t count; /**< 0 for as many as the table has. */
  const char *schema;
} layoutgen_region;

/** One end of a table, for one thread at a time. Read the documented members, and leave the others alone. */
typedef struct layoutgen_table {
  /** How many records it has, or 0 while it is not open. */
  uint64_t count;
  uint8_t *slots;
  uint64_t slot_size;
  uint32_t *updates;
  layoutgen_pulse *pulse;
  /* For following changes: each record's last sequence, the next record of this pass, and `updates` at its start. */
  uint32_t *seen;
  uint64_t next;
  uint32_t seen_updates;
  bool writes;

  /** The cause of the last error. */
  char error[512];

  const layoutgen_region *region;
  int64_t update_timeout_ms;
  uint8_t *mapping;
  size_t mapped_size;
  char *path;
} layoutgen_table;

static inline layoutgen_subject layoutgen_table_subject(layoutgen_table *table) {
  layoutgen_subject subject = {table->error, sizeof table->error, "region", table->region ? table->region->label : "?"};
  return subject;
}

#define LAYOUTGEN_TABLE_ERROR(table, status, ...) LAYOUTGEN_REPORT(layoutgen_table_subject(table), status, __VA_ARGS__)

static inline layoutgen_status layoutgen_table_failed(layoutgen_table *table, const char *action) {
  return layoutgen_report_errno(layoutgen_table_subject(table), action, table->path);
}

static inline layoutgen_status layoutgen_table_busy(layoutgen_table *table) {
  return layoutgen_report_lock(layoutgen_table_subject(table), table->pulse, "a writer", "");
}

static inline uint8_t *layoutgen_slot_at(const layoutgen_table *table, uint64_t index) {
  return table->slots + index * table->slot_size;
}

static inline void layoutgen_copy_slot(uint8_t *to, uint8_t *from, size_t record_size) {
  __atomic_store_n(layoutgen_written_in(to), *layoutgen_written_in(from), __ATOMIC_RELAXED);
  memcpy(layoutgen_record_in(to), layoutgen_record_in(from), record_size);
}

static inline void layoutgen_end_update(layoutgen_table *table, uint8_t *slot) {
  __atomic_store_n(layoutgen_sequence_in(slot), *layoutgen_sequence_in(slot) + 1, __ATOMIC_RELEASE);
  __atomic_store_n(table->updates, *table->updates + 1, __ATOMIC_RELEASE);
}

/* Gives the record that a dead writer was changing its last whole value again. */
static inline layoutgen_status layoutgen_recover_table(layoutgen_table *table) {
  uint8_t *unfinished = NULL;
  for (uint64_t index = 0; index < table->count; index++) {
    if (*layoutgen_sequence_in(layoutgen_slot_at(table, index)) % 2 == 0) continue;
    if (unfinished) {
      return LAYOUTGEN_TABLE_ERROR(table, LAYOUTGEN_CORRUPT_RING, "%s has more than one unfinished update; remove it",
                                   table->path);
    }
    unfinished = layoutgen_slot_at(table, index);
  }
  if (!unfinished) return LAYOUTGEN_OK;
  layoutgen_copy_slot(unfinished, layoutgen_slot_at(table, table->count), table->region->record_size);
  layoutgen_end_update(table, unfinished);
  return LAYOUTGEN_OK;
}

static inline layoutgen_status layoutgen_check_table(layoutgen_table *table, uint64_t asked) {
  const char *path = table->path, *schema = table->region->schema;
  uint8_t found[LAYOUTGEN_TABLE_LIMIT_FIXED], own[sizeof found] = {0};
  memcpy(found, table->mapping, sizeof found);
  uint64_t magic = LAYOUTGEN_GET(found, TABLE_MAGIC), version = LAYOUTGEN_GET(found, TABLE_VERSION),
           count = LAYOUTGEN_GET(found, TABLE_COUNT);
  layoutgen_draft_table_header(schema, table->region->record_size, count, own);
  if (magic == 0) return LAYOUTGEN_TABLE_ERROR(table, LAYOUTGEN_RING_NOT_FOUND, "%s holds no table yet", path);
  if (magic != LAYOUTGEN_TABLE_MAGIC) {
    return LAYOUTGEN_TABLE_ERROR(table, LAYOUTGEN_LAYOUT_MISMATCH, "%s is not a table in layoutgen's own format", path);
  }
  if (version != LAYOUTGEN_TABLE_VERSION) {
    return LAYOUTGEN_TABLE_ERROR(table, LAYOUTGEN_LAYOUT_MISMATCH,
                                 "expected table format version %d in %s, found %" PRIu64, LAYOUTGEN_TABLE_VERSION,
                                 path, version);
  }
  bool holds_schema = table->mapped_size >= LAYOUTGEN_GET(own, TABLE_DATA_AT);
  if (LAYOUTGEN_GET(found, TABLE_SCHEMA_LENGTH) != strlen(schema) ||
      (holds_schema && memcmp(table->mapping + LAYOUTGEN_TABLE_SCHEMA_AT, schema, strlen(schema)) != 0)) {
    return LAYOUTGEN_TABLE_ERROR(table, LAYOUTGEN_LAYOUT_MISMATCH, "%s has another schema", path);
  }
  uint64_t size = layoutgen_table_size(own);
  if (size == 0 || memcmp(found, own, sizeof own) != 0) {
    return LAYOUTGEN_TABLE_ERROR(table, LAYOUTGEN_LAYOUT_MISMATCH, "the sizes in the header of %s are damaged", path);
  }
  if (asked != 0 && asked != count) {
    return LAYOUTGEN_TABLE_ERROR(table, LAYOUTGEN_LAYOUT_MISMATCH, "expected %" PRIu64 " records in %s, found %" PRIu64,
                                 asked, path, count);
  }
  if (table->mapped_size < size) {
    return LAYOUTGEN_TABLE_ERROR(table, LAYOUTGEN_RING_NOT_FOUND, "%s is too short for its %" PRIu64 " records", path,
                                 count);
  }
  table->count = table->next = count;
  table->slots = table->mapping + LAYOUTGEN_GET(own, TABLE_DATA_AT);
  table->slot_size = LAYOUTGEN_GET(own, TABLE_SLOT_SIZE);
  table->updates = LAYOUTGEN_WORD(uint32_t, table->mapping, TABLE_UPDATES);
  return LAYOUTGEN_OK;
}

static inline layoutgen_status layoutgen_map_table(layoutgen_table *table, int file, bool writes, uint64_t count) {
  const char *path = table->path;
  struct stat about;
  if (fstat(file, &about) != 0) return layoutgen_table_failed(table, "examine");
  if (!S_ISREG(about.st_mode))
    return LAYOUTGEN_TABLE_ERROR(table, LAYOUTGEN_INVALID_ARGUMENT, "%s is not a file", path);
  if (about.st_size < LAYOUTGEN_TABLE_SCHEMA_AT) {
    return LAYOUTGEN_TABLE_ERROR(table, LAYOUTGEN_RING_NOT_FOUND, "%s is too short to be a table", path);
  }
  void *mapping = mmap(NULL, (size_t)about.st_size, writes ? PROT_READ | PROT_WRITE : PROT_READ, MAP_SHARED, file, 0);
  if (mapping == MAP_FAILED) return layoutgen_table_failed(table, "map");
  table->mapping = (uint8_t *)mapping;
  table->mapped_size = (size_t)about.st_size;
  layoutgen_status status = layoutgen_check_table(table, count);
  if (status != LAYOUTGEN_OK) return status;
  table->writes = writes;
  table->pulse = layoutgen_new_pulse(path, &about, writes ? file : -1);
  if (!table->pulse) return layoutgen_table_failed(table, "watch");
  if (writes && !layoutgen_lock_role(table->pulse, LAYOUTGEN_TABLE_LOCK_WRITER)) return layoutgen_table_busy(table);
  if (!layoutgen_start_thread(table->pulse)) return layoutgen_table_failed(table, "watch");
  return writes ? layoutgen_recover_table(table) : LAYOUTGEN_OK;
}

static inline void layoutgen_detach_table(layoutgen_table *table) {
  if (table->pulse) layoutgen_free_pulse(table->pulse);
  if (table->mapping) munmap(table->mapping, table->mapped_size);
  table->pulse = NULL;
  table->mapping = NULL;
  table->count = 0;
}

static inline layoutgen_status layoutgen_attach_table(layoutgen_table *table, bool writes, uint64_t count,
                                                      unsigned mode) {
  int flags = (writes ? O_RDWR : O_RDONLY) | O_NONBLOCK | LAYOUTGEN_O_CLOEXEC;
  int file = open(table->path, flags);
  if (file < 0 && errno == ENOENT && writes) {
    uint8_t header[LAYOUTGEN_TABLE_SCHEMA_AT] = {0};
    layoutgen_draft_table_header(table->region->schema, table->region->record_size, count, header);
    uint64_t size = layoutgen_table_size(header);
    if (size == 0) {
      return LAYOUTGEN_TABLE_ERROR(table, LAYOUTGEN_INVALID_ARGUMENT,
                                   "to create it, give a `count` from 1 to 2^32, found %" PRIu64, count);
    }
    layoutgen_rights rights = layoutgen_rights_of(mode);
    if (!layoutgen_create_whole(table->path, size, rights, header, sizeof header, table->region->schema)) {
      return layoutgen_table_failed(table, "create");
    }
    file = open(table->path, flags);
  }
  if (file < 0) return layoutgen_table_failed(table, "open");
  layoutgen_status status = layoutgen_map_table(table, file, writes, count);
  close(file);
  if (status != LAYOUTGEN_OK) layoutgen_detach_table(table);
  return status;
}

/** Leaves the table in place. Twice is fine. */
static inline void layoutgen_close_table(layoutgen_table *table) {
  if (!table->path) return;
  layoutgen_detach_table(table);
  free(table->seen);
  free(table->path);
  table->seen = NULL;
  table->path = NULL;
}

/* Whether or not that works, layoutgen_close_table undoes it. */
static inline layoutgen_status layoutgen_locate_table(layoutgen_table *table, const layoutgen_region *region,
                                                      const layoutgen_table_options *options) {
  memset(table, 0, sizeof *table);
  table->region = region;
  table->path = (char *)malloc(LAYOUTGEN_PATH_MAX);
  if (!table->path) return layoutgen_report_errno(layoutgen_table_subject(table), "allocate", "a path");
  bool overridden = options && (options->name || options->path);
  return layoutgen_find(layoutgen_table_subject(table), overridden ? options->name : region->name,
                        overridden ? options->path : region->path, table->path);
}

LAYOUTGEN_OUT_OF_LINE layoutgen_status layoutgen_open_table(layoutgen_table *table, const layoutgen_region *region,
                                                            bool writes, const layoutgen_table_options *options) {
  layoutgen_table_options given = {NULL, NULL, 0, 0, 0, 0};
  if (options) given = *options;
  layoutgen_status status = layoutgen_locate_table(table, region, options);
  table->update_timeout_ms = given.update_timeout_ms ? given.update_timeout_ms : 1000;
  layoutgen_waiting waiting = layoutgen_start_waiting(given.timeout_ms);
  for (bool is_due = status == LAYOUTGEN_OK; is_due;) {
    status = layoutgen_attach_table(table, writes, given.count ? given.count : region->count,
                                    given.mode ? given.mode : 0600);
    is_due = status == LAYOUTGEN_RING_NOT_FOUND && layoutgen_allowance(&waiting) >= 0;
    if (is_due) layoutgen_nap(&waiting);
  }
  if (status == LAYOUTGEN_OK) table->error[0] = '\0';
  if (status != LAYOUTGEN_OK) layoutgen_close_table(table);
  return status;
}

static inline layoutgen_status layoutgen_remove_table(const layoutgen_region *region,
                                                      const layoutgen_table_options *options) {
  layoutgen_table table;
  layoutgen_status status = layoutgen_locate_table(&table, region, options);
  if (status == LAYOUTGEN_OK && unlink(table.path) != 0 && errno != ENOENT) {
    status = layoutgen_table_failed(&table, "remove");
  }
  layoutgen_close_table(&table);
  return status;
}
