/* ---- Counts, lengths, flags and tags, which writers work out ---- */

/** Some bits of an integer that has been written to a sink, and may have to be written again. */
typedef struct layoutgen_derived {
  size_t offset, size;
  int format;
  size_t low, high;
  layoutgen_word value;
  bool is_set; /**< Once it is, further causes must agree with `value`. */
} layoutgen_derived;

/** Its value is at first the one that the caller gave. */
static inline layoutgen_derived layoutgen_derived_at(const void *given, size_t offset, size_t size, int format, size_t low,
                                               size_t high) {
  layoutgen_word value = given ? layoutgen_load_bits(given, size, format, low, high) : 0;
  layoutgen_derived link = {offset, size, format, low, high, value, false};
  return link;
}

/** A value that a record around this one holds, with which every cause must agree. */
static inline layoutgen_derived layoutgen_imposed(int64_t value) {
  layoutgen_derived link = {SIZE_MAX, 8, LAYOUTGEN_SIGNED_BITS, 0, 63, (layoutgen_word)value, true};
  return link;
}

/** A link into the case that a union has just written. With `is_set`, the case has worked the value out too. */
static inline layoutgen_derived layoutgen_recall(layoutgen_sink *sink, bool is_set, size_t offset, size_t size, int format,
                                              size_t low, size_t high) {
  if (sink->size < offset + size) layoutgen_fail(sink, LAYOUTGEN_OUT_OF_BOUNDS);
  const uint8_t *at = layoutgen_stored(sink, offset, size);
  layoutgen_derived link = layoutgen_derived_at(at, offset, size, format, low, high);
  link.is_set = is_set && at;
  return link;
}

static inline void layoutgen_derive(layoutgen_sink *sink, layoutgen_derived *link, layoutgen_word value) {
  bool fits = layoutgen_narrow_bits(value, link->high - link->low + 1, link->format) == value;
  layoutgen_require(sink, fits && (!link->is_set || link->value == value));
  link->value = value;
  link->is_set = true;
  uint8_t *at = layoutgen_stored(sink, link->offset, link->size);
  if (at) layoutgen_store_bits(at, link->size, link->format, link->low, link->high, value);
}

static inline bool layoutgen_is_in_reach(size_t amount) { return (uint64_t)amount >> 62 == 0; }

/** The value for which `scale * value + addend` is this amount. */
static inline void layoutgen_derive_amount(layoutgen_sink *sink, layoutgen_derived *link, size_t amount, int64_t scale,
                                           int64_t addend) {
  int64_t scaled = layoutgen_is_in_reach(amount) ? (int64_t)amount - addend : 0, value = scaled / scale;
  bool has_right_sign = value >= 0 || link->format & LAYOUTGEN_SIGNED_BITS;
  layoutgen_require(sink, layoutgen_is_in_reach(amount) && scaled % scale == 0 && has_right_sign);
  layoutgen_derive(sink, link, (layoutgen_word)value);
}

/** Pads the text since `start` to the units that the link states, or else the fewest that hold it and can be stated. */
static inline void layoutgen_pad_text(layoutgen_sink *sink, size_t start, layoutgen_encoding encoding, char pad,
                                      size_t unit, const layoutgen_derived *link, int64_t scale, int64_t addend) {
  size_t used = (sink->size - start) / unit;
  size_t wanted = layoutgen_amount(link->value, link->format & LAYOUTGEN_SIGNED_BITS, scale, addend);
  if (!layoutgen_is_in_reach(used)) return;
  if (wanted == SIZE_MAX || wanted < used) {
    int64_t step = scale < 0 ? -scale : scale, beyond = (int64_t)used - addend;
    wanted = scale > 0 && beyond < 0 ? (size_t)addend : used + (size_t)((step - beyond % step) % step);
  }
  size_t size = layoutgen_add_size(0, wanted - used, unit);
  uint8_t *at = layoutgen_stored(sink, layoutgen_leave_room(sink, size), size);
  if (at) layoutgen_fill_units(at, size, encoding, pad);
}
