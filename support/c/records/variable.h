/* ---- Variable-length fields ---- */

/** Adds `count` elements to a size. It stops at SIZE_MAX, which no buffer has room for. */
static inline size_t layoutgen_add_size(size_t size, size_t count, size_t element_size) {
  size_t added;
  bool overflows = __builtin_mul_overflow(count, element_size, &added) || __builtin_add_overflow(size, added, &size);
  return overflows ? SIZE_MAX : size;
}

/** A negative or enormous count gives SIZE_MAX. */
static inline size_t layoutgen_load_count(const void *at, size_t size, int format) {
  layoutgen_word count = layoutgen_load(at, size, format);
  return count < SIZE_MAX ? (size_t)count : SIZE_MAX;
}

/** What is left of a record's variable part. Once a field does not fit, `overrun` stays set. */
typedef struct layoutgen_input {
  const uint8_t *at;
  size_t left;
  bool overrun;
} layoutgen_input;

static inline layoutgen_slice layoutgen_take(layoutgen_input *input, size_t count, size_t element_size) {
  size_t size = layoutgen_add_size(0, count, element_size);
  if (size > input->left) {
    input->overrun = true;
    count = size = 0;
  }
  layoutgen_slice slice = {input->at, count};
  input->at += size;
  input->left -= size;
  return slice;
}

static inline layoutgen_string layoutgen_take_string(layoutgen_input *input, size_t length) {
  layoutgen_slice slice = layoutgen_take(input, length, 1);
  layoutgen_string string = {(const char *)slice.data, slice.length};
  return string;
}

static inline size_t layoutgen_take_count(layoutgen_input *input, size_t size, int format) {
  layoutgen_slice prefix = layoutgen_take(input, 1, size);
  return prefix.length > 0 ? layoutgen_load_count(prefix.data, size, format) : 0;
}

/* These two write into room that the caller has checked. An empty field's data may be NULL. */
static inline void layoutgen_put(void *at, const void *data, size_t size) {
  if (size > 0) memmove(at, data, size);
}

static inline uint8_t *layoutgen_put_count(uint8_t *at, size_t size, int format, size_t count) {
  layoutgen_store(at, size, format, count);
  return at + size;
}

static inline bool layoutgen_count_fits(size_t count, size_t size, int format) {
  return layoutgen_narrow(count, size, format) == count;
}

/* A union's unknown case is its bytes, which must reach the end of its tag. */
static inline layoutgen_status layoutgen_encode_unknown(layoutgen_slice payload, size_t tag_end, void *bytes,
                                                        size_t size) {
  if (payload.length < tag_end || size < payload.length) return LAYOUTGEN_OUT_OF_BOUNDS;
  layoutgen_put(bytes, payload.data, payload.length);
  return LAYOUTGEN_OK;
}
