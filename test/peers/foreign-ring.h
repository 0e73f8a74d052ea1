// ForeignRing of test/fixtures/schemas/ticks.yaml, and the ticks that travel in it.
#pragma once

#include <stdatomic.h>
#include <stddef.h>

#include "peer.h"

#define RING_MAGIC UINT64_C(0x52494E47464D5431)
#define PAD_LENGTH UINT32_MAX

struct ring {
  _Atomic uint64_t magic;
  uint32_t version;
  uint32_t capacity;
  _Alignas(64) _Atomic uint64_t published;
  _Alignas(64) unsigned char data[];
};
_Static_assert(offsetof(struct ring, published) == 64 && offsetof(struct ring, data) == 128, "the ring's header");

struct tick {
  uint64_t id;
  double price;
  uint32_t qty;
  uint8_t side;
  char symbol[8];
};

// A u32 length and the tick, rounded up to 8 bytes.
enum { TICK_STRIDE = (4 + sizeof(struct tick) + 7) / 8 * 8 };

// Every field follows from n, so that a torn tick shows.
static inline void make_tick(struct tick *tick, uint64_t n) {
  static const char symbols[5][8] = {"AAPL", "MSFT", "BRK.B", "NVDA", {'A', 'B', 'C', 'D', 'E', 'F', 'G', 'H'}};
  memset(tick, 0, sizeof *tick);
  tick->id = n;
  tick->price = 100 + (double)(n % 1000) / 4;
  tick->qty = (uint32_t)n * 2654435761u;
  tick->side = n % 2;
  memcpy(tick->symbol, symbols[n % 5], 8);
}
