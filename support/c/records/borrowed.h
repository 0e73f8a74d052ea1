/* ---- Borrowed text and bytes ---- */

/** Borrowed UTF-8, with no NUL at its end. */
typedef struct layoutgen_string {
  const char *data;
  size_t length;
} layoutgen_string;

/** Borrowed bytes, or elements at any alignment. `length` counts whichever they are. */
typedef struct layoutgen_slice {
  const void *data;
  size_t length;
} layoutgen_slice;

static inline layoutgen_string layoutgen_string_of(const char *text) {
  layoutgen_string string = {text, strlen(text)};
  return string;
}

static inline layoutgen_slice layoutgen_slice_of(const void *data, size_t length) {
  layoutgen_slice slice = {data, length};
  return slice;
}
