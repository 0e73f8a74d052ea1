/* ---- Tables: the format ---- */

// The generator puts the constants of schemas/own-table.yaml here.

/* Fills in the zeroed header of a table. */
static inline void layoutgen_draft_table_header(const char *schema, uint64_t record_size, uint64_t count,
                                                uint8_t header[LAYOUTGEN_TABLE_LIMIT_FIXED]) {
  uint64_t schema_end = LAYOUTGEN_TABLE_SCHEMA_AT + strlen(schema), slot_end = LAYOUTGEN_TABLE_HEAD_SIZE + record_size;
  LAYOUTGEN_SET(header, TABLE_MAGIC, LAYOUTGEN_TABLE_MAGIC);
  LAYOUTGEN_SET(header, TABLE_VERSION, LAYOUTGEN_TABLE_VERSION);
  LAYOUTGEN_SET(header, TABLE_DATA_AT, layoutgen_round_up(schema_end, LAYOUTGEN_TABLE_ALIGN_DATA));
  LAYOUTGEN_SET(header, TABLE_RECORD_SIZE, record_size);
  LAYOUTGEN_SET(header, TABLE_COUNT, count);
  LAYOUTGEN_SET(header, TABLE_SLOT_SIZE, layoutgen_round_up(slot_end, LAYOUTGEN_TABLE_ALIGN_SLOT));
  LAYOUTGEN_SET(header, TABLE_SCHEMA_AT, LAYOUTGEN_TABLE_SCHEMA_AT);
  LAYOUTGEN_SET(header, TABLE_SCHEMA_LENGTH, strlen(schema));
}

/* With the undo slot. It is 0 for a count that no table can have. */
static inline uint64_t layoutgen_table_size(const uint8_t *header) {
  uint64_t count = LAYOUTGEN_GET(header, TABLE_COUNT);
  if (count == 0 || count > LAYOUTGEN_TABLE_LIMIT_COUNT) return 0;
  size_t size =
      layoutgen_add_size(LAYOUTGEN_GET(header, TABLE_DATA_AT), count + 1, LAYOUTGEN_GET(header, TABLE_SLOT_SIZE));
  return size > INT64_MAX ? 0 : size;
}

static inline uint32_t *layoutgen_sequence_in(uint8_t *slot) {
  return LAYOUTGEN_WORD(uint32_t, slot, TABLE_HEAD_SEQUENCE);
}

static inline uint32_t *layoutgen_written_in(uint8_t *slot) {
  return LAYOUTGEN_WORD(uint32_t, slot, TABLE_HEAD_WRITTEN);
}

static inline uint8_t *layoutgen_record_in(uint8_t *slot) { return slot + LAYOUTGEN_TABLE_HEAD_SIZE; }
