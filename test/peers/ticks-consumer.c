// Usage: ticks-consumer PATH COUNT [REPORT_EVERY]
//
// Joins a ForeignRing at its cursor, prints "ready", and reads ticks 0 to COUNT - 1, checking every byte. It prints
// how many it has after each REPORT_EVERY, and at last "read TICKS up to POSITION". Being lapped is a failure.
#include "foreign-ring.h"

int main(int argc, char **argv) {
  if (argc < 3) FAIL("usage: ticks-consumer PATH COUNT [REPORT_EVERY]");
  const uint64_t count = number(argv[2]), report_every = argc > 3 ? number(argv[3]) : UINT64_MAX;

  size_t size;
  struct ring *ring = attach_file(argv[1], PROT_READ, &size);
  if (size < sizeof *ring || ring->magic != RING_MAGIC || ring->version != 1) FAIL("not a ForeignRing");
  const uint32_t capacity = ring->capacity;
  if (size < sizeof *ring + capacity) FAIL("the file is shorter than its header says");
  uint64_t position = atomic_load_explicit(&ring->published, memory_order_acquire), published = position;
  SAY("ready");

  for (uint64_t n = 0; n < count;) {
    if (position == published) {
      published = atomic_load_explicit(&ring->published, memory_order_acquire);
      if (position == published) sched_yield();
      continue;
    }
    const uint32_t index = position % capacity;
    uint32_t length;
    struct tick found = {0}, expected;
    memcpy(&length, ring->data + index, 4);
    const int fits = capacity - index >= TICK_STRIDE;
    if (fits) memcpy(&found, ring->data + index + 4, sizeof found);

    atomic_thread_fence(memory_order_acquire);
    const uint64_t reach = atomic_load_explicit(&ring->published, memory_order_relaxed) + TICK_STRIDE;
    if (reach > position + capacity) FAIL("lapped at %" PRIu64, position);

    if (length == PAD_LENGTH) {
      if (fits) FAIL("a needless pad at %" PRIu64, position);
      position += capacity - index;
    } else {
      make_tick(&expected, n);
      if (!fits || length != sizeof found) FAIL("a length of %" PRIu32 " at %" PRIu64, length, position);
      if (memcmp(&found, &expected, sizeof found) != 0) FAIL("tick %" PRIu64 " is wrong at %" PRIu64, n, position);
      position += TICK_STRIDE;
      if (++n % report_every == 0) SAY("%" PRIu64, n);
    }
    if (position > published) FAIL("the cursor stopped inside a frame, at %" PRIu64, published);
  }
  SAY("read %" PRIu64 " up to %" PRIu64, count, position);
}
