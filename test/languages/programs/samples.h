// For the programs that c-program.js writes. A sample is a line of hex. It lies at an odd address and ends where its
// allocation does, so that the sanitizers see a misaligned access or one byte too many.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "layoutgen-records.h"

#define HOLDS(slice, bytes, size) ((slice).length == (size) && memcmp((slice).data, bytes, size) == 0)

#define PRINT(type, value)                                            \
  const size_t size = type##_encoded_size(&value);                    \
  uint8_t *bytes = memset(malloc(1 + size), 0xA5, 1 + size);          \
  assert(type##_encode(&value, bytes + 1, size - 1) != LAYOUTGEN_OK); \
  assert(type##_encode(&value, bytes + 1, size) == LAYOUTGEN_OK);     \
  for (size_t at = 1; at <= size; at++) printf("%02x", bytes[at]);    \
  putchar('\n')

#define READ(type, value)                                                              \
  static char line[1 << 20];                                                           \
  assert(fgets(line, sizeof line, stdin));                                             \
  const size_t size = strlen(line) / 2;                                                \
  uint8_t *bytes = malloc(1 + size);                                                   \
  for (size_t at = 0; at < size; at++) sscanf(line + 2 * at, "%2hhx", bytes + 1 + at); \
  type value;                                                                          \
  assert(type##_decode(&value, bytes + 1, size) == LAYOUTGEN_OK)

#define FLOAT_BITS(name, real, word)                                                            \
  static real name##_of(word bits) { return (union { word in; real out; }){bits}.out; }        \
  static word bits_of_##name(real value) { return (union { real in; word out; }){value}.out; }

FLOAT_BITS(f32, float, uint32_t)
FLOAT_BITS(f64, double, uint64_t)
