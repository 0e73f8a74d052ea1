/* ---- The format ---- */

#define LAYOUTGEN_MAGIC UINT64_C(0x4C41594F55544731)
#define LAYOUTGEN_PAD UINT64_MAX
/* No ring gets this far, and below it no sum of a cursor and a capacity overflows. */
#define LAYOUTGEN_MAX_POSITION (UINT64_C(1) << 62)

enum {
  LAYOUTGEN_VERSION = 1,
  LAYOUTGEN_PUBLISHED_AT = 128,
  LAYOUTGEN_CLAIMED_AT = 256,
  LAYOUTGEN_PRODUCER_STATUS_AT = 384,
  LAYOUTGEN_SHUTDOWN_AT = 388,
  LAYOUTGEN_PRODUCER_HEARTBEAT_AT = 392,
  LAYOUTGEN_WAITER_AT = 512,
  LAYOUTGEN_CONSUMED_AT = 1024,
  LAYOUTGEN_CONSUMER_STATUS_AT = 1032,
  LAYOUTGEN_CONSUMER_HEARTBEAT_AT = 1040,
  LAYOUTGEN_SCHEMA_AT = 4096,
  LAYOUTGEN_PAGE = 4096,
  LAYOUTGEN_PREFIX_SIZE = 8
};

/* The part of the header that never changes. */
typedef struct layoutgen_geometry {
  uint64_t magic;
  uint32_t version;
  uint8_t framing;
  uint8_t overflow;
  uint16_t consumer_count;
  uint64_t data_at;
  uint64_t buffer_size;
  uint64_t slot_count;
  uint64_t slot_size;
  uint32_t schema_at;
  uint32_t schema_length;
} layoutgen_geometry;

static_assert(sizeof(layoutgen_geometry) == 56, "the header has no padding");

#define LAYOUTGEN_WORD(type, ring, at) ((type *)(void *)((ring)->header + (at)))
#define LAYOUTGEN_ACQUIRE(type, ring, at) __atomic_load_n(LAYOUTGEN_WORD(type, ring, at), __ATOMIC_ACQUIRE)
#define LAYOUTGEN_RELEASE(type, ring, at, value) \
  __atomic_store_n(LAYOUTGEN_WORD(type, ring, at), value, __ATOMIC_RELEASE)
#define LAYOUTGEN_RARELY(condition) __builtin_expect(!!(condition), 0)
#define LAYOUTGEN_OUT_OF_LINE static __attribute__((noinline, unused))

static inline uint64_t layoutgen_min(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t layoutgen_max(uint64_t a, uint64_t b) { return a > b ? a : b; }

/* Bytes in one cursor unit. */
static inline uint64_t layoutgen_unit(const layoutgen_topic *topic) { return topic->slot_size ? topic->slot_size : 1; }

static inline uint64_t layoutgen_frame_size(uint64_t length) {
  return LAYOUTGEN_PREFIX_SIZE + ((length + 7) & ~UINT64_C(7));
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

static inline layoutgen_geometry layoutgen_geometry_of(const layoutgen_topic *topic, uint64_t capacity) {
  layoutgen_geometry geometry;
  geometry.magic = LAYOUTGEN_MAGIC;
  geometry.version = LAYOUTGEN_VERSION;
  geometry.framing = topic->slot_size ? 1 : 2;
  geometry.overflow = topic->on_overflow == LAYOUTGEN_DROP ? 2 : 1;
  geometry.consumer_count = 1;
  geometry.buffer_size = topic->slot_size ? 0 : capacity;
  geometry.slot_count = topic->slot_size ? capacity : 0;
  geometry.slot_size = topic->slot_size;
  geometry.schema_at = LAYOUTGEN_SCHEMA_AT;
  geometry.schema_length = (uint32_t)strlen(topic->schema);
  geometry.data_at =
      LAYOUTGEN_SCHEMA_AT + (geometry.schema_length + LAYOUTGEN_PAGE - 1) / LAYOUTGEN_PAGE * LAYOUTGEN_PAGE;
  return geometry;
}

static inline uint8_t *layoutgen_at_position(const layoutgen_ring *ring, const layoutgen_topic *topic) {
  return ring->window + (ring->position - ring->window_start) * layoutgen_unit(topic);
}
