/* ---- LEB128 integers, for generated code. A signed one is held with its sign extended. ---- */

static inline uint64_t layoutgen_read_varint(layoutgen_source *source, int bits, bool is_signed) {
  uint64_t value = 0;
  for (int shift = 0; layoutgen_has(source, 1); shift += 7) {
    unsigned byte = *source->at;
    layoutgen_pass(source, 1);
    if (bits - shift < 7) {
      /* What the integer lacks of its last byte must be zeros, or copies of its sign. */
      int kept = bits - shift - is_signed;
      bool fits = byte >> kept == 0 || (is_signed && byte >> kept == 0x7fu >> kept);
      if (!layoutgen_expect(source, fits, LAYOUTGEN_LAYOUT_MISMATCH)) break;
    }
    value |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80) return is_signed && byte >= 0x40 && shift < 57 ? value | UINT64_MAX << (shift + 7) : value;
  }
  return 0;
}

static inline size_t layoutgen_read_varint_count(layoutgen_source *source, int bits, bool is_signed) {
  uint64_t count = layoutgen_read_varint(source, bits, is_signed);
  return count > INT64_MAX ? SIZE_MAX : layoutgen_amount(count, false, 1, 0);
}

/** Gives the size of the shortest form. */
static inline size_t layoutgen_encode_varint(uint8_t bytes[10], uint64_t value, bool is_signed) {
  uint64_t sign = is_signed && value > INT64_MAX ? UINT64_MAX : 0;
  for (size_t size = 1;; size++) {
    bool is_last = (value ^ sign) < (is_signed ? 0x40u : 0x80u);
    bytes[size - 1] = (uint8_t)((value & 0x7f) | (is_last ? 0 : 0x80));
    if (is_last) return size;
    value = value >> 7 | sign << 57;
  }
}

static inline void layoutgen_write_varint(layoutgen_sink *sink, uint64_t value, bool is_signed) {
  uint8_t bytes[10];
  layoutgen_write(sink, bytes, layoutgen_encode_varint(bytes, value, is_signed), 1);
}

static inline void layoutgen_write_varint_count(layoutgen_sink *sink, uint64_t count, int bits, bool is_signed) {
  layoutgen_require(sink, count <= UINT64_MAX >> (64 - bits + is_signed));
  layoutgen_write_varint(sink, count, is_signed);
}

/** The place of a varint that is worked out from what follows it. */
typedef struct layoutgen_room {
  size_t offset, size;
} layoutgen_room;

static inline void layoutgen_leave_varint(layoutgen_sink *sink, layoutgen_room *room) {
  room->offset = layoutgen_leave_room(sink, room->size);
}

/** Gives whether it needs another size, for which the record must be written again. */
static inline bool layoutgen_fill_varint(layoutgen_sink *sink, layoutgen_room *room, layoutgen_word value,
                                         bool is_signed) {
  uint8_t bytes[10];
  size_t size = layoutgen_encode_varint(bytes, (uint64_t)value, is_signed);
  bool is_misfit = room->offset != SIZE_MAX && size != room->size && sink->status == LAYOUTGEN_OK;
  if (size == room->size) layoutgen_write_back(sink, room->offset, bytes, size);
  room->offset = SIZE_MAX;
  room->size = size;
  return is_misfit;
}
