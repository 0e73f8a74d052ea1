/* ---- Atomic fields, for generated code. A value's bytes are the first of a uint64_t. ---- */

static inline uint64_t layoutgen_acquire_field(const void *at, size_t size) {
  if (size == 1) return __atomic_load_n((const uint8_t *)at, __ATOMIC_ACQUIRE);
  if (size == 2) return __atomic_load_n((const uint16_t *)at, __ATOMIC_ACQUIRE);
  if (size == 4) return __atomic_load_n((const uint32_t *)at, __ATOMIC_ACQUIRE);
  return __atomic_load_n((const uint64_t *)at, __ATOMIC_ACQUIRE);
}

static inline void layoutgen_release_field(void *at, size_t size, uint64_t bits) {
  if (size == 1) __atomic_store_n((uint8_t *)at, (uint8_t)bits, __ATOMIC_RELEASE);
  if (size == 2) __atomic_store_n((uint16_t *)at, (uint16_t)bits, __ATOMIC_RELEASE);
  if (size == 4) __atomic_store_n((uint32_t *)at, (uint32_t)bits, __ATOMIC_RELEASE);
  if (size == 8) __atomic_store_n((uint64_t *)at, bits, __ATOMIC_RELEASE);
}
