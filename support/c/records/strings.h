/* ---- Padded strings ---- */

/** As a `pad`: NULs, of which only those at the end are not text. With '\0', the text ends at the first. */
#define LAYOUTGEN_ZEROS '\x01'

static inline char layoutgen_filler(char pad) { return pad == LAYOUTGEN_ZEROS ? '\0' : pad; }

static inline layoutgen_string layoutgen_load_string(const void *at, size_t size, char pad) {
  layoutgen_string string = {(const char *)at, size};
  if (pad == '\0') {
    const char *end = (const char *)memchr(at, '\0', size);
    if (end) string.length = (size_t)(end - string.data);
  } else {
    while (string.length > 0 && string.data[string.length - 1] == layoutgen_filler(pad)) string.length--;
  }
  return string;
}

static inline layoutgen_status layoutgen_store_string(void *at, size_t size, char pad, layoutgen_string value) {
  if (value.length > size) return LAYOUTGEN_OUT_OF_RANGE;
  if (value.length > 0) {
    if (pad == '\0' && memchr(value.data, '\0', value.length)) return LAYOUTGEN_OUT_OF_RANGE;
    memmove(at, value.data, value.length);
  }
  memset((char *)at + value.length, layoutgen_filler(pad), size - value.length);
  return LAYOUTGEN_OK;
}

/* Takes a length beside the text, because a constant padded with spaces may hold a NUL. */
static inline void layoutgen_store_text(void *at, size_t size, char pad, const char *text, size_t length) {
  memcpy(at, text, length);
  memset((char *)at + length, layoutgen_filler(pad), size - length);
}

static inline bool layoutgen_holds_text(const void *at, size_t size, char pad, const char *text, size_t length) {
  layoutgen_string found = layoutgen_load_string(at, size, pad);
  return found.length == length && memcmp(found.data, text, length) == 0;
}
