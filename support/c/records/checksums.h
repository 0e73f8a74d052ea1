/* ---- Checksums, for generated code. Each table says what four steps of the division do to a remainder. ---- */

typedef uint32_t layoutgen_checksum(const void *bytes, size_t size);

static inline uint32_t layoutgen_reflected_crc(const uint32_t table[16], const void *bytes, size_t size) {
  uint32_t crc = UINT32_MAX;
  for (size_t index = 0; index < size; index++) {
    crc ^= ((const uint8_t *)bytes)[index];
    crc = crc >> 4 ^ table[crc & 15];
    crc = crc >> 4 ^ table[crc & 15];
  }
  return ~crc;
}

static inline uint32_t layoutgen_crc32(const void *bytes, size_t size) {
  static const uint32_t table[16] = {
      0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4, 0x4db26158, 0x5005713c,
      0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c, 0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c};
  return layoutgen_reflected_crc(table, bytes, size);
}

static inline uint32_t layoutgen_crc32c(const void *bytes, size_t size) {
  static const uint32_t table[16] = {
      0x00000000, 0x105ec76f, 0x20bd8ede, 0x30e349b1, 0x417b1dbc, 0x5125dad3, 0x61c69362, 0x7198540d,
      0x82f63b78, 0x92a8fc17, 0xa24bb5a6, 0xb21572c9, 0xc38d26c4, 0xd3d3e1ab, 0xe330a81a, 0xf36e6f75};
  return layoutgen_reflected_crc(table, bytes, size);
}

static inline uint32_t layoutgen_crc16_ccitt(const void *bytes, size_t size) {
  uint32_t crc = 0xffff;
  for (size_t index = 0; index < size; index++) {
    /* This polynomial has so few terms that a whole byte needs no table. */
    uint32_t top = crc >> 8 ^ ((const uint8_t *)bytes)[index];
    top ^= top >> 4;
    crc = (crc << 8 ^ top << 12 ^ top << 5 ^ top) & 0xffff;
  }
  return crc;
}

/** Stores the checksum at `checksum_at`, of what lies between `start` and it. */
static inline void layoutgen_fill_checksum(layoutgen_sink *sink, size_t start, size_t size, int format,
                                           layoutgen_checksum *sum) {
  uint8_t *at = layoutgen_stored(sink, sink->checksum_at, size);
  if (at) layoutgen_store(at, size, format, sum(sink->bytes + start, sink->checksum_at - start));
}
