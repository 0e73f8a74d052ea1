// Usage: round-trip ping|echo THERE BACK COUNT
#include "../support/quote.h"

#include "percentiles.h"

enum { FRAME = 32, PREFIX = 4 };

static void send(struct bare_ring *ring, uint64_t position, uint32_t n) {
  unsigned char *frame = ring->data + position % CAPACITY;
  const uint32_t length = FRAME - PREFIX;
  memcpy(frame, &length, PREFIX);
  FILL_QUOTE((struct quote *)(frame + PREFIX), n);
  atomic_store_explicit(&ring->published, position + FRAME, memory_order_release);
}

static uint32_t receive(struct bare_ring *ring, uint64_t position) {
  while (atomic_load_explicit(&ring->published, memory_order_acquire) == position) continue;
  return ((const struct quote *)(ring->data + position % CAPACITY + PREFIX))->seq;
}

int main(int argc, char **argv) {
  if (argc != 5) return 2;
  const int pings = strcmp(argv[1], "ping") == 0;
  struct bare_ring *there = map_ring(argv[2]), *back = map_ring(argv[3]);
  const uint32_t count = atoi(argv[4]);
  double *times = malloc(count * sizeof *times);
  pin(pings ? 0 : 1);
  for (uint64_t n = 0, position = 0; n < count; n++, position += FRAME) {
    if (pings) {
      const double start = now_ns();
      send(there, position, n);
      if (receive(back, position) != n) return fprintf(stderr, "a wrong echo\n"), 1;
      times[n] = now_ns() - start;
    } else {
      send(back, position, receive(there, position));
    }
    atomic_store_explicit(pings ? &back->consumed : &there->consumed, position + FRAME, memory_order_release);
  }
  if (pings) print_percentiles(times + count / 2, count / 2);
}
