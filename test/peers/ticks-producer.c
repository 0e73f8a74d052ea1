// Usage: ticks-producer PATH CAPACITY [START]
//
// Creates a ForeignRing whose cursor is at START and prints "ready". For each number on standard input it publishes
// that many ticks at full speed. When the input ends it prints "wrote TICKS up to POSITION".
#include "foreign-ring.h"

static void publish(struct ring *ring, uint64_t position) {
  atomic_store_explicit(&ring->published, position, memory_order_release);
  // Readers judge from the cursor what is being overwritten, so no later write may overtake it.
  atomic_thread_fence(memory_order_release);
}

int main(int argc, char **argv) {
  if (argc < 3) FAIL("usage: ticks-producer PATH CAPACITY [START]");
  const uint32_t capacity = (uint32_t)number(argv[2]);
  uint64_t position = argc > 3 ? number(argv[3]) : 0;

  struct ring *ring = create_file(argv[1], sizeof *ring + capacity);
  ring->version = 1;
  ring->capacity = capacity;
  publish(ring, position);
  atomic_store_explicit(&ring->magic, RING_MAGIC, memory_order_release);
  SAY("ready");

  const uint32_t length = sizeof(struct tick), pad = PAD_LENGTH;
  uint32_t index = position % capacity;
  uint64_t written = 0, asked;
  while (scanf("%" SCNu64, &asked) == 1) {
    for (; asked > 0; asked--) {
      if (capacity - index < TICK_STRIDE) {
        memcpy(ring->data + index, &pad, 4);
        publish(ring, position += capacity - index);
        index = 0;
      }
      struct tick tick;
      make_tick(&tick, written++);
      memcpy(ring->data + index, &length, 4);
      memcpy(ring->data + index + 4, &tick, sizeof tick);
      publish(ring, position += TICK_STRIDE);
      index += TICK_STRIDE;
      if (index == capacity) index = 0;
    }
  }
  SAY("wrote %" PRIu64 " up to %" PRIu64, written, position);
}
