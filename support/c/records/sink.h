/* ---- Writing variable layouts, for generated code ---- */

/** Counts all that is written, and stores what it has room for, so one with no room measures. A failure stays. */
typedef struct layoutgen_sink {
  uint8_t *bytes;
  size_t room;
  size_t size;
  layoutgen_status status;
  int64_t outer[4];   /**< As in `layoutgen_around`. */
  size_t checksum_at; /**< Of the record that was written last, in its tail. */
} layoutgen_sink;

static inline layoutgen_sink layoutgen_sink_of(void *bytes, size_t room) {
  layoutgen_sink sink = {(uint8_t *)bytes, room, 0, LAYOUTGEN_OK, {0}, SIZE_MAX};
  return sink;
}

static inline void layoutgen_fail(layoutgen_sink *sink, layoutgen_status status) {
  if (sink->status == LAYOUTGEN_OK) sink->status = status;
}

static inline void layoutgen_require(layoutgen_sink *sink, bool holds) {
  if (!holds) layoutgen_fail(sink, LAYOUTGEN_OUT_OF_RANGE);
}

/** Where some bytes lie, or NULL if there is no room for them. */
static inline uint8_t *layoutgen_stored(const layoutgen_sink *sink, size_t offset, size_t size) {
  return sink->bytes && offset <= sink->room && size <= sink->room - offset ? sink->bytes + offset : NULL;
}

/** Gives the offset of bytes that are filled in later. */
static inline size_t layoutgen_leave_room(layoutgen_sink *sink, size_t size) {
  size_t offset = sink->size;
  sink->size = layoutgen_add_size(offset, size, 1);
  return offset;
}

static inline uint8_t *layoutgen_write_back(layoutgen_sink *sink, size_t offset, const void *data, size_t size) {
  uint8_t *at = layoutgen_stored(sink, offset, size);
  if (at) layoutgen_put(at, data, size);
  return at;
}

/** Gives where it stored them, or NULL. */
static inline uint8_t *layoutgen_write(layoutgen_sink *sink, const void *data, size_t count, size_t element_size) {
  size_t size = layoutgen_add_size(0, count, element_size);
  return layoutgen_write_back(sink, layoutgen_leave_room(sink, size), data, size);
}

/** The same for elements that are made of records with constants or padding. */
static inline void layoutgen_write_sealed(layoutgen_sink *sink, const void *data, size_t count, size_t element_size,
                                          size_t record_size, void (*seal)(void *)) {
  uint8_t *at = layoutgen_write(sink, data, count, element_size);
  for (size_t offset = 0; at && offset < count * element_size; offset += record_size) seal(at + offset);
}

static inline void layoutgen_clear(layoutgen_sink *sink, size_t offset, size_t size) {
  uint8_t *at = layoutgen_stored(sink, offset, size);
  if (at) memset(at, 0, size);
}

static inline void layoutgen_write_zeros(layoutgen_sink *sink, size_t size) {
  layoutgen_clear(sink, layoutgen_leave_room(sink, size), size);
}

static inline void layoutgen_write_gap(layoutgen_sink *sink, size_t start, size_t align) {
  layoutgen_write_zeros(sink, layoutgen_gap(sink->size - start, align));
}

/** Fills what was written since `start` out to exactly `size`. */
static inline void layoutgen_fill_out(layoutgen_sink *sink, size_t start, size_t size) {
  layoutgen_require(sink, sink->size - start <= size);
  if (sink->size - start < size) layoutgen_write_zeros(sink, size - (sink->size - start));
}

static inline void layoutgen_write_text(layoutgen_sink *sink, layoutgen_text text, layoutgen_encoding encoding) {
  uint8_t *at = layoutgen_stored(sink, sink->size, 0);
  size_t size = layoutgen_convert(text, encoding, at, at ? sink->room - sink->size : 0);
  layoutgen_require(sink, size != SIZE_MAX);
  if (size != SIZE_MAX) layoutgen_leave_room(sink, size);
}

/** Refuses text that a reader would end early. */
static inline void layoutgen_refuse_nul(layoutgen_sink *sink, layoutgen_text text) {
  layoutgen_require(sink, layoutgen_trim(text, '\0').length == text.length);
}

static inline void layoutgen_write_cstring(layoutgen_sink *sink, layoutgen_text text, layoutgen_encoding encoding) {
  layoutgen_refuse_nul(sink, text);
  layoutgen_write_text(sink, text, encoding);
  layoutgen_write_zeros(sink, layoutgen_unit_size(encoding));
}

/** How many code units it takes in that encoding. */
static inline size_t layoutgen_count_units(layoutgen_text text, layoutgen_encoding encoding) {
  return layoutgen_convert(text, encoding, NULL, 0) / layoutgen_unit_size(encoding);
}

static inline void layoutgen_fill_count(layoutgen_sink *sink, size_t offset, size_t size, int format, size_t count) {
  uint8_t prefix[16] = {0};
  layoutgen_fail(sink, layoutgen_store_checked(prefix, size, format, count));
  layoutgen_write_back(sink, offset, prefix, size);
}
