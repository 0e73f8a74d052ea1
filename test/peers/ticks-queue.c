// Usage: ticks-queue produce|consume PATH COUNT
//
// A lossless ring of ticks: two 64-bit byte cursors on cache lines of their own, then frames as in a ForeignRing.
// Creates the file unless it is there, prints "ready", and exits after COUNT ticks. The consumer checks every byte.
#include "foreign-ring.h"

enum { CAPACITY = 1000008 };

struct queue {
  _Alignas(64) _Atomic uint64_t head;
  _Alignas(64) _Atomic uint64_t tail;
  _Alignas(64) unsigned char data[];
};

static void produce(struct queue *queue, uint64_t count) {
  uint64_t head = 0, limit = 0;
  for (uint64_t n = 0; n < count;) {
    const uint32_t index = head % CAPACITY, is_pad = CAPACITY - index < TICK_STRIDE;
    const uint32_t length = is_pad ? PAD_LENGTH : sizeof(struct tick);
    head += is_pad ? CAPACITY - index : TICK_STRIDE;
    while (head > limit && head > (limit = queue->tail + CAPACITY)) sched_yield();
    memcpy(queue->data + index, &length, 4);
    if (!is_pad) {
      struct tick tick;
      make_tick(&tick, n++);
      memcpy(queue->data + index + 4, &tick, sizeof tick);
    }
    atomic_store_explicit(&queue->head, head, memory_order_release);
  }
}

static void consume(struct queue *queue, uint64_t count) {
  uint64_t tail = 0, head = 0;
  for (uint64_t n = 0; n < count;) {
    while (tail == head && tail == (head = queue->head)) sched_yield();
    const uint32_t index = tail % CAPACITY;
    uint32_t length;
    memcpy(&length, queue->data + index, 4);
    if (length == PAD_LENGTH) {
      tail += CAPACITY - index;
    } else {
      struct tick expected;
      make_tick(&expected, n++);
      if (length != sizeof expected || memcmp(queue->data + index + 4, &expected, length) != 0) {
        FAIL("tick %" PRIu64 " is wrong at %" PRIu64, n - 1, tail);
      }
      tail += TICK_STRIDE;
    }
    atomic_store_explicit(&queue->tail, tail, memory_order_release);
  }
}

int main(int argc, char **argv) {
  if (argc != 4) FAIL("usage: ticks-queue produce|consume PATH COUNT");
  struct queue *queue = open_file(argv[2], sizeof *queue + CAPACITY);
  SAY("ready");
  (strcmp(argv[1], "produce") == 0 ? produce : consume)(queue, number(argv[3]));
}
