// Usage: bare-ring produce|consume PATH COUNT
//
// The baseline: cached cursors, and one release store for each record. A frame is FRAME bytes, and starts with a u32
// length unless SLOTS is defined. With PACED, the consumer pauses after a short run as layoutgen's `wait` does.
#include "../support/quote.h"

#ifdef SLOTS
enum { PREFIX = 0 };
#else
enum { PREFIX = 4 };
#endif

// Two frames stay free, so that a reader which takes the ring for an overwriting one is never lapped.
static void produce(struct bare_ring *ring, uint32_t count) {
  uint64_t position = 0, limit = 0;
  for (uint32_t n = 0; n < count; n++) {
    while (position >= limit) limit = atomic_load_explicit(&ring->consumed, memory_order_acquire) + CAPACITY - 2 * FRAME;
    unsigned char *frame = ring->data + position % CAPACITY;
    const uint32_t length = FRAME - PREFIX;
    memcpy(frame, &length, PREFIX);
    FILL_QUOTE((struct quote *)(frame + PREFIX), n);
    memset(frame + PREFIX + sizeof(struct quote), 0, length - sizeof(struct quote));
    atomic_store_explicit(&ring->published, position += FRAME, memory_order_release);
  }
}

static void consume(struct bare_ring *ring, uint32_t count) {
  struct tally tally = {0};
  uint32_t timed_from = 0;
  for (uint64_t position = 0; tally.count < count;) {
    if (!timed_from && tally.count >= count / 4) timed_from = tally.count, tally.start = now_ns();
    const uint64_t published = atomic_load_explicit(&ring->published, memory_order_acquire);
    if (position == published) continue;
#ifdef PACED
    const int is_short = published - position >= 2 * FRAME && published - position <= 128 * FRAME;
#endif
    while (position < published) {
      const unsigned char *frame = ring->data + position % CAPACITY;
      uint32_t length = FRAME;
      memcpy(&length, frame, PREFIX);
      ADD_QUOTE(tally, (const struct quote *)(frame + PREFIX));
      position += (PREFIX + length + 7) & ~7u;
    }
    atomic_store_explicit(&ring->consumed, position, memory_order_release);
#ifdef PACED
    for (const double end = now_ns() + 2000; is_short && now_ns() < end;) continue;
#endif
  }
  print_tally(tally, timed_from);
}

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  const int producing = strcmp(argv[1], "produce") == 0;
  pin(producing ? 0 : 1);
  (producing ? produce : consume)(map_ring(argv[2]), atoi(argv[3]));
}
