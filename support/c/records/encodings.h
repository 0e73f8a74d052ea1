/* ---- Text in other encodings ---- */

typedef enum layoutgen_encoding {
  LAYOUTGEN_UTF8,
  LAYOUTGEN_LATIN1,
  LAYOUTGEN_UTF16LE,
  LAYOUTGEN_UTF16BE,
  LAYOUTGEN_UTF32LE,
  LAYOUTGEN_UTF32BE
} layoutgen_encoding;

/** Borrowed code units, at any alignment. A field takes text in any encoding, and stores it in its own. */
typedef struct layoutgen_text {
  const void *data;
  size_t length;
  layoutgen_encoding encoding;
} layoutgen_text;

static inline layoutgen_text layoutgen_text_in(layoutgen_encoding encoding, const void *data, size_t length) {
  layoutgen_text text = {data, length, encoding};
  return text;
}

static inline layoutgen_text layoutgen_text_of(const char *utf8) {
  return layoutgen_text_in(LAYOUTGEN_UTF8, utf8, strlen(utf8));
}

static inline layoutgen_text layoutgen_as_text(layoutgen_string string) {
  return layoutgen_text_in(LAYOUTGEN_UTF8, string.data, string.length);
}

static inline layoutgen_string layoutgen_as_string(layoutgen_text utf8) {
  layoutgen_string string = {(const char *)utf8.data, utf8.length};
  return string;
}

static inline size_t layoutgen_unit_size(layoutgen_encoding encoding) {
  return (size_t)1 << (encoding / 2);
}

static inline int layoutgen_unit_format(layoutgen_encoding encoding) {
  return encoding == LAYOUTGEN_UTF16BE || encoding == LAYOUTGEN_UTF32BE ? LAYOUTGEN_BE : LAYOUTGEN_LE;
}

static inline uint32_t layoutgen_unit_at(layoutgen_text text, size_t index) {
  size_t size = layoutgen_unit_size(text.encoding);
  const uint8_t *at = (const uint8_t *)text.data + index * size;
  int format = layoutgen_unit_format(text.encoding);
  return size == 1 ? *at : (uint32_t)(size == 2 ? layoutgen_load(at, 2, format) : layoutgen_load(at, 4, format));
}

/** The text before its padding: up to the first NUL, or without the spaces at its end. */
static inline layoutgen_text layoutgen_trim(layoutgen_text text, char pad) {
  size_t length = pad == '\0' ? 0 : text.length;
  if (pad == '\0') {
    while (length < text.length && layoutgen_unit_at(text, length) != 0) length++;
  } else {
    while (length > 0 && layoutgen_unit_at(text, length - 1) == (uint32_t)layoutgen_filler(pad)) length--;
  }
  return layoutgen_text_in(text.encoding, text.data, length);
}

/** The character at `*index`, which it moves on. Whatever is not well formed is U+FFFD. */
static inline uint32_t layoutgen_next_character(layoutgen_text text, size_t *index) {
  uint32_t code = layoutgen_unit_at(text, (*index)++);
  if (text.encoding == LAYOUTGEN_UTF8 && code >= 0x80) {
    if (code < 0xC2 || code > 0xF4) return 0xFFFD;
    uint32_t more = code >= 0xF0 ? 3 : code >= 0xE0 ? 2 : 1, least = more == 1 ? 0x80 : more == 2 ? 0x800 : 0x10000;
    for (code &= 0x3Fu >> more; more > 0; more--) {
      if (*index == text.length || layoutgen_unit_at(text, *index) >> 6 != 2) return 0xFFFD;
      code = code << 6 | (layoutgen_unit_at(text, (*index)++) & 0x3F);
    }
    if (code < least) return 0xFFFD;
  } else if (layoutgen_unit_size(text.encoding) == 2 && code >> 10 == 0x36 && *index < text.length &&
             layoutgen_unit_at(text, *index) >> 10 == 0x37) {
    code = 0x10000 + ((code & 0x3FF) << 10 | (layoutgen_unit_at(text, (*index)++) & 0x3FF));
  }
  return code > 0x10FFFF || code >> 11 == 0x1B ? 0xFFFD : code;
}

/** Stores one character, and gives its bytes, or 0 if the encoding lacks it. */
static inline size_t layoutgen_encode_character(uint8_t bytes[4], layoutgen_encoding encoding, uint32_t code) {
  size_t size = layoutgen_unit_size(encoding);
  int format = layoutgen_unit_format(encoding);
  if (encoding == LAYOUTGEN_UTF8 && code >= 0x80) {
    size = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t at = size - 1; at > 0; at--, code >>= 6) bytes[at] = (uint8_t)(0x80 | (code & 0x3F));
    bytes[0] = (uint8_t)(0xF00 >> size | code);
    return size;
  }
  if (size == 2 && code > 0xFFFF) {
    layoutgen_store(bytes, 2, format, 0xD800 | (code - 0x10000) >> 10);
    layoutgen_store(bytes + 2, 2, format, 0xDC00 | (code & 0x3FF));
    return 4;
  }
  return layoutgen_store_checked(bytes, size, format, code) == LAYOUTGEN_OK ? size : 0;
}

/** Gives the bytes that the text takes in an encoding, or SIZE_MAX if it cannot. Stores the characters that fit. */
static inline size_t layoutgen_convert(layoutgen_text text, layoutgen_encoding encoding, void *bytes, size_t room) {
  size_t size = 0;
  if (text.encoding == encoding) {
    size = layoutgen_add_size(0, text.length, layoutgen_unit_size(encoding));
    if (size <= room) layoutgen_put(bytes, text.data, size);
    return size;
  }
  for (size_t index = 0; index < text.length;) {
    uint8_t character[4];
    size_t taken = layoutgen_encode_character(character, encoding, layoutgen_next_character(text, &index));
    if (taken == 0) return SIZE_MAX;
    if (size + taken <= room) memcpy((uint8_t *)bytes + size, character, taken);
    size += taken;
  }
  return size;
}

/** Gives the length in UTF-8. If that is less than `size` the buffer gets the text and a NUL, else an empty string. */
static inline size_t layoutgen_to_utf8(layoutgen_text text, char *buffer, size_t size) {
  size_t length = layoutgen_convert(text, LAYOUTGEN_UTF8, buffer, size);
  if (size > 0) buffer[length < size ? length : 0] = '\0';
  return length;
}

static inline bool layoutgen_is_same_text(layoutgen_text a, layoutgen_text b) {
  size_t in_a = 0, in_b = 0;
  while (in_a < a.length && in_b < b.length) {
    if (layoutgen_next_character(a, &in_a) != layoutgen_next_character(b, &in_b)) return false;
  }
  return in_a == a.length && in_b == b.length;
}

static inline void layoutgen_fill_units(void *at, size_t size, layoutgen_encoding encoding, char pad) {
  size_t unit = layoutgen_unit_size(encoding);
  for (size_t offset = 0; offset + unit <= size; offset += unit) {
    layoutgen_store((uint8_t *)at + offset, unit, layoutgen_unit_format(encoding), (uint8_t)layoutgen_filler(pad));
  }
}

static inline layoutgen_text layoutgen_load_encoded(const void *at, size_t size, char pad,
                                                    layoutgen_encoding encoding) {
  return layoutgen_trim(layoutgen_text_in(encoding, at, size / layoutgen_unit_size(encoding)), pad);
}

static inline layoutgen_status layoutgen_store_encoded(void *at, size_t size, char pad, layoutgen_encoding encoding,
                                                       layoutgen_text value) {
  bool is_cut_short = pad == '\0' && layoutgen_trim(value, pad).length < value.length;
  if (is_cut_short || layoutgen_convert(value, encoding, NULL, 0) > size) return LAYOUTGEN_OUT_OF_RANGE;
  size_t used = layoutgen_convert(value, encoding, at, size);
  layoutgen_fill_units((uint8_t *)at + used, size - used, encoding, pad);
  return LAYOUTGEN_OK;
}
