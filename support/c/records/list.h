/* ---- Elements that vary in size ---- */

/** To write one, give it an array with `layoutgen_list_of`. To read one, pass a copy to its field's `next` function. */
typedef struct layoutgen_list {
  const void *items; /**< NULL in a list that was decoded. */
  size_t length;
  layoutgen_slice encoded; /**< The bytes of a list that was decoded, which were checked then. */
  layoutgen_word given;    /**< What the enclosing record said of them, such as their block length. */
  layoutgen_around around;
} layoutgen_list;

static inline layoutgen_list layoutgen_list_of(const void *items, size_t length) {
  layoutgen_list list = {items, length, {NULL, 0}, 0, {NULL, {0}}};
  return list;
}

/* The rest is for generated code. */

/** A list with no elements yet. Each of the `count` to come takes a byte at least. */
static inline layoutgen_list layoutgen_begin_list(layoutgen_source *source, size_t count, layoutgen_word given) {
  layoutgen_has(source, count);
  layoutgen_list list = {NULL, 0, {source->at, 0}, given, source->around};
  return list;
}

/** Counts the element that was just read. Many of no bytes are refused, or a small input could hold any number. */
static inline void layoutgen_grow_list(layoutgen_source *source, layoutgen_list *list, bool may_be_empty) {
  size_t size = (size_t)(source->at - (const uint8_t *)list->encoded.data);
  if (!layoutgen_expect(source, may_be_empty || size > list->encoded.length, LAYOUTGEN_OUT_OF_BOUNDS)) return;
  list->encoded.length = size;
  list->length++;
}

static inline bool layoutgen_pop_item(layoutgen_list *rest, void *element, size_t size) {
  memcpy(element, rest->items, size);
  *rest = layoutgen_list_of((const uint8_t *)rest->items + size, rest->length - 1);
  return true;
}

static inline bool layoutgen_pop_encoded(layoutgen_list *rest, const layoutgen_source *source) {
  if (source->status != LAYOUTGEN_OK) return false;
  rest->encoded = layoutgen_slice_of(source->at, source->left);
  rest->length--;
  return true;
}
