/* ---- The format ---- */

// The generator puts the constants of schemas/own-format.yaml here.

#define LAYOUTGEN_PAGE 4096
/* The most bytes in a run, unless one record is larger. */
#define LAYOUTGEN_RUN_SIZE 65536
/* No ring gets this far, and below it no sum of a cursor and a capacity overflows. */
#define LAYOUTGEN_MAX_POSITION (UINT64_C(1) << 62)
/* A position, under the byte that holds a claim's seat or a gap's cause. */
#define LAYOUTGEN_POSITION_MASK ((UINT64_C(1) << LAYOUTGEN_LIMIT_POSITION_BITS) - 1)

/* For fields that never change, and for copies of the header. */
#define LAYOUTGEN_GET(base, field) \
  ((uint64_t)layoutgen_load((base) + LAYOUTGEN_##field##_AT, LAYOUTGEN_##field##_WIDTH, LAYOUTGEN_LE))
#define LAYOUTGEN_SET(base, field, value) \
  layoutgen_store((base) + LAYOUTGEN_##field##_AT, LAYOUTGEN_##field##_WIDTH, LAYOUTGEN_LE, value)
/* For words that others change. */
#define LAYOUTGEN_WORD(type, base, field) ((type *)(void *)((base) + LAYOUTGEN_##field##_AT))
#define LAYOUTGEN_ACQUIRE(type, base, field) __atomic_load_n(LAYOUTGEN_WORD(type, base, field), __ATOMIC_ACQUIRE)
#define LAYOUTGEN_RELEASE(type, base, field, value) \
  __atomic_store_n(LAYOUTGEN_WORD(type, base, field), value, __ATOMIC_RELEASE)
#define LAYOUTGEN_RARELY(condition) __builtin_expect(!!(condition), 0)
#define LAYOUTGEN_OUT_OF_LINE static __attribute__((noinline, unused))

static inline uint64_t layoutgen_min(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t layoutgen_max(uint64_t a, uint64_t b) { return a > b ? a : b; }
static inline uint64_t layoutgen_round_up(uint64_t size, uint64_t align) { return (size + align - 1) / align * align; }

/* Bytes in one cursor unit. */
static inline uint64_t layoutgen_unit(const layoutgen_topic *topic) { return topic->slot_size ? topic->slot_size : 1; }

static inline uint64_t layoutgen_frame_size(uint64_t length) {
  return LAYOUTGEN_PREFIX_SIZE + layoutgen_round_up(length, 8);
}

static inline uint64_t layoutgen_largest_frame(const layoutgen_topic *topic, uint64_t capacity) {
  return topic->on_overflow == LAYOUTGEN_DROP ? capacity / 16 * 8 : capacity;
}

static inline bool layoutgen_is_capacity(const layoutgen_topic *topic, uint64_t capacity) {
  if (capacity == 0 || capacity > LAYOUTGEN_MAX_POSITION / layoutgen_unit(topic)) return false;
  if (topic->slot_size) return true;
  return capacity % 8 == 0 && layoutgen_frame_size(topic->min_size) <= layoutgen_largest_frame(topic, capacity);
}

static inline bool layoutgen_is_position(const layoutgen_topic *topic, uint64_t position) {
  return position <= LAYOUTGEN_MAX_POSITION && (topic->slot_size || position % 8 == 0);
}

static inline uint64_t layoutgen_framing_of(const layoutgen_topic *topic) {
  return topic->slot_size ? LAYOUTGEN_FRAMING_SLOTS : LAYOUTGEN_FRAMING_BYTE_RECORDS;
}

static inline uint64_t layoutgen_overflow_of(const layoutgen_topic *topic) {
  return topic->on_overflow == LAYOUTGEN_DROP ? LAYOUTGEN_OVERFLOW_LAP_DETECT : LAYOUTGEN_OVERFLOW_BACKPRESSURE;
}

static inline uint64_t layoutgen_data_at(uint64_t schema_length, uint64_t seat_count) {
  return layoutgen_round_up(LAYOUTGEN_SCHEMA_AT + schema_length + seat_count * LAYOUTGEN_SEAT_SIZE, LAYOUTGEN_PAGE);
}

/* Of the ring that this header describes. Slots of many producers each have a mark after the data. */
static inline uint64_t layoutgen_file_size(const uint8_t *header) {
  uint64_t slot_size = LAYOUTGEN_GET(header, SLOT_SIZE), mark_size = LAYOUTGEN_GET(header, SEAT_COUNT) > 0;
  return LAYOUTGEN_GET(header, DATA_AT) +
         (slot_size ? LAYOUTGEN_GET(header, SLOT_COUNT) * (slot_size + mark_size) : LAYOUTGEN_GET(header, BUFFER_SIZE));
}

/* Of what has been written, or with many producers, claimed. For a copy of a header, or a ring that gets no more. */
static inline uint64_t layoutgen_end_in(const uint8_t *header) {
  return LAYOUTGEN_GET(header, SEAT_COUNT) ? LAYOUTGEN_GET(header, CLAIMED) & LAYOUTGEN_POSITION_MASK
                                           : LAYOUTGEN_GET(header, PUBLISHED);
}

static inline uint8_t *layoutgen_entry(uint8_t *header, unsigned index) {
  return header + LAYOUTGEN_ENTRIES_AT + index * LAYOUTGEN_ENTRY_SIZE;
}

/* Empty for the one consumer of a ring that names none. It may lack its NUL. */
static inline const char *layoutgen_name_in(uint8_t *header, unsigned index) {
  return (const char *)layoutgen_entry(header, index) + LAYOUTGEN_ENTRY_NAME_AT;
}

static inline unsigned layoutgen_consumer_count(const uint8_t *header) {
  return (unsigned)layoutgen_min(LAYOUTGEN_GET(header, CONSUMER_COUNT), LAYOUTGEN_LIMIT_CONSUMERS);
}

/* Gives the index of a consumer's entry, or -1. */
static inline int layoutgen_find_consumer(uint8_t *header, const char *name) {
  for (unsigned index = 0; index < layoutgen_consumer_count(header); index++) {
    if (strncmp(layoutgen_name_in(header, index), name, LAYOUTGEN_ENTRY_NAME_WIDTH) == 0) return (int)index;
  }
  return -1;
}

static inline uint8_t *layoutgen_at_position(const layoutgen_ring *ring, const layoutgen_topic *topic) {
  return ring->window + (ring->position - ring->window_start) * layoutgen_unit(topic);
}
