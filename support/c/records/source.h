/* ---- Reading variable layouts, for generated code ---- */

/** What the next record or union is told by those around it. */
typedef struct layoutgen_around {
  const uint8_t *origin; /**< Where the outermost record starts. */
  int64_t values[4];     /**< Those that it names with `outer.`, in their order. */
} layoutgen_around;

/** A larger value stays larger than any that a schema compares it with. */
static inline int64_t layoutgen_outer(layoutgen_word value, bool is_signed) {
  return !is_signed && value > INT64_MAX ? INT64_MAX : (int64_t)value;
}

/** The bytes not yet read. The first failure stays in `status` and leaves no bytes, so callers check once, at the end. */
typedef struct layoutgen_source {
  const uint8_t *at;
  size_t left;
  layoutgen_status status;
  layoutgen_around around;
} layoutgen_source;

static inline layoutgen_source layoutgen_source_of(const void *bytes, size_t size) {
  layoutgen_source source = {(const uint8_t *)bytes, size, LAYOUTGEN_OK, {(const uint8_t *)bytes, {0}}};
  return source;
}

static inline bool layoutgen_expect(layoutgen_source *source, bool holds, layoutgen_status otherwise) {
  if (__builtin_expect(holds, true)) return true;
  if (source->status == LAYOUTGEN_OK) source->status = otherwise;
  source->left = 0;
  return false;
}

static inline bool layoutgen_has(layoutgen_source *source, size_t size) {
  return layoutgen_expect(source, size <= source->left && size != SIZE_MAX, LAYOUTGEN_OUT_OF_BOUNDS);
}

static inline bool layoutgen_pass(layoutgen_source *source, size_t size) {
  if (!layoutgen_has(source, size)) return false;
  if (size > 0) source->at += size;
  source->left -= size;
  return true;
}

/** Copies the next bytes without moving on, or zeros if they are too few. */
static inline void layoutgen_peek_bytes(layoutgen_source *source, void *to, size_t size) {
  if (layoutgen_has(source, size)) {
    layoutgen_put(to, source->at, size);
  } else {
    memset(to, 0, size);
  }
}

static inline void layoutgen_read(layoutgen_source *source, void *to, size_t size) {
  layoutgen_peek_bytes(source, to, size);
  layoutgen_pass(source, size);
}

/** Some bits of the integer at an offset from here, or 0 if the bytes are too few. */
static inline layoutgen_word layoutgen_peek_bits(layoutgen_source *source, size_t offset, size_t size, int format,
                                                 size_t low, size_t high) {
  return layoutgen_has(source, offset + size) ? layoutgen_load_bits(source->at + offset, size, format, low, high) : 0;
}

static inline layoutgen_slice layoutgen_read_slice(layoutgen_source *source, size_t count, size_t element_size) {
  const uint8_t *start = source->at;
  return layoutgen_slice_of(start, layoutgen_pass(source, layoutgen_add_size(0, count, element_size)) ? count : 0);
}

/** A last element that is cut short counts, so that reading it fails. */
static inline size_t layoutgen_count_to_end(const layoutgen_source *source, size_t element_size) {
  return source->left / element_size + (source->left % element_size != 0);
}

/** A fixed part of the length that the data states. */
static inline layoutgen_slice layoutgen_read_block(layoutgen_source *source, size_t length, size_t least) {
  layoutgen_expect(source, length >= least, LAYOUTGEN_OUT_OF_BOUNDS);
  return layoutgen_read_slice(source, length, 1);
}

/** Copies fields to their place in a record, and gives whether the block has them. */
static inline bool layoutgen_copy_from_block(void *record, layoutgen_slice block, size_t offset, size_t size) {
  if (offset + size > block.length) return false;
  memcpy((uint8_t *)record + offset, (const uint8_t *)block.data + offset, size);
  return true;
}

/** The same for one field, inside which the block must not end. */
static inline bool layoutgen_take_field(layoutgen_source *source, void *record, layoutgen_slice block, size_t offset,
                                        size_t size) {
  layoutgen_expect(source, block.length <= offset || block.length >= offset + size, LAYOUTGEN_OUT_OF_BOUNDS);
  return layoutgen_copy_from_block(record, block, offset, size);
}

/** Copies as much of a record as the block has, and zeros for the rest. */
static inline void layoutgen_copy_truncated(void *record, layoutgen_slice block, size_t size) {
  memset(record, 0, size);
  layoutgen_put(record, block.data, block.length < size ? block.length : size);
}

/** How many bytes lie before the last `size`. */
static inline size_t layoutgen_all_but(layoutgen_source *source, size_t size) {
  return layoutgen_has(source, size) ? source->left - size : 0;
}

static inline void layoutgen_check_each(layoutgen_source *source, const void *records, size_t size, size_t record_size,
                                        bool (*has_constants)(const void *)) {
  for (size_t offset = 0; offset < size; offset += record_size) {
    layoutgen_expect(source, has_constants((const uint8_t *)records + offset), LAYOUTGEN_LAYOUT_MISMATCH);
  }
}

static inline layoutgen_text layoutgen_read_text(layoutgen_source *source, size_t count, layoutgen_encoding encoding) {
  layoutgen_slice units = layoutgen_read_slice(source, count, layoutgen_unit_size(encoding));
  return layoutgen_text_in(encoding, units.data, units.length);
}

static inline size_t layoutgen_read_count(layoutgen_source *source, size_t size, int format) {
  uint8_t prefix[16];
  layoutgen_read(source, prefix, size);
  return layoutgen_amount(layoutgen_load(prefix, size, format), format & LAYOUTGEN_SIGNED, 1, 0);
}

static inline layoutgen_text layoutgen_read_cstring(layoutgen_source *source, layoutgen_encoding encoding) {
  layoutgen_text text = layoutgen_load_encoded(source->at, source->left, '\0', encoding);
  layoutgen_read_slice(source, text.length + 1, layoutgen_unit_size(encoding));
  return text;
}

/** Confines reading to the next `size` bytes. Gives what `layoutgen_go_beyond` needs to go on after them. */
static inline size_t layoutgen_confine(layoutgen_source *source, size_t size) {
  if (!layoutgen_has(source, size)) return 0;
  size_t beyond = source->left - size;
  source->left = size;
  return beyond;
}

static inline void layoutgen_go_beyond(layoutgen_source *source, size_t beyond) {
  layoutgen_pass(source, source->left);
  if (source->status == LAYOUTGEN_OK) source->left = beyond;
}

static inline size_t layoutgen_gap(size_t offset, size_t align) {
  return (align - offset % align) % align;
}

static inline void layoutgen_pass_gap(layoutgen_source *source, const uint8_t *start, size_t align) {
  layoutgen_pass(source, layoutgen_gap((size_t)(source->at - start), align));
}

/** The data may end before a record's last padding does. */
static inline void layoutgen_pass_last_gap(layoutgen_source *source, const uint8_t *start, size_t align) {
  size_t gap = layoutgen_gap((size_t)(source->at - start), align);
  layoutgen_pass(source, gap < source->left ? gap : source->left);
}

/** Whether all of the bytes have been read, with no failure. */
static inline bool layoutgen_is_spent(const layoutgen_source *source) {
  return source->status == LAYOUTGEN_OK && source->left == 0;
}

/** Moves `rest` past the record that `source` has read from its start, unless that was bad. */
static inline layoutgen_status layoutgen_end_scan(layoutgen_slice *rest, layoutgen_source *source) {
  layoutgen_expect(source, source->left < rest->length, LAYOUTGEN_OUT_OF_BOUNDS);
  if (source->status == LAYOUTGEN_OK) *rest = layoutgen_slice_of(source->at, source->left);
  return source->status;
}
