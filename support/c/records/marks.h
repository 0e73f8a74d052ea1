/* ---- Arrays that end at a value, whose bytes are the mark, for generated code ---- */

/** How many elements of one size lie before the mark. With no mark, more than can be read. */
static inline size_t layoutgen_count_until(const layoutgen_source *source, size_t size, const char *mark,
                                           size_t length) {
  for (size_t offset = 0; offset + length <= source->left; offset += size) {
    if (memcmp(source->at + offset, mark, length) == 0) return offset / size;
  }
  return SIZE_MAX;
}

/** Whether an element comes next. Otherwise it passes the mark. */
static inline bool layoutgen_is_unmarked(layoutgen_source *source, const char *mark, size_t length) {
  if (layoutgen_has(source, length) && memcmp(source->at, mark, length) != 0) return true;
  layoutgen_pass(source, length);
  return false;
}

/** Readers would end the array at an element that starts with the mark. */
static inline void layoutgen_refuse_mark(layoutgen_sink *sink, size_t offset, const char *mark, size_t length) {
  const uint8_t *at = layoutgen_stored(sink, offset, length);
  layoutgen_require(sink, !at || memcmp(at, mark, length) != 0);
}

/** The same for the elements of one size that were written since `start`. */
static inline void layoutgen_refuse_marks(layoutgen_sink *sink, size_t start, size_t size, const char *mark,
                                          size_t length) {
  for (; start < sink->size && start < sink->room; start += size) layoutgen_refuse_mark(sink, start, mark, length);
}
