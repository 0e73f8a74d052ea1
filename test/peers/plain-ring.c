// Usage: plain-ring produce|consume PATH COUNT
//
// The ring that most C programs start with: two byte indices below the capacity, then [u16 length][payload] with no
// alignment, wrapping wherever the end falls. Message n has n mod 61 bytes, and its byte i is (n + 7i) mod 256.
// Creates the file unless it is there, prints "ready", and exits after COUNT messages.
#include <stdatomic.h>
#include <stddef.h>

#include "peer.h"

enum { CAPACITY = 1001, LONGEST = 60 };

struct ring {
  _Atomic uint32_t head;
  _Atomic uint32_t tail;
  unsigned char data[CAPACITY];
};

static uint32_t used(struct ring *ring) { return (ring->head + CAPACITY - ring->tail) % CAPACITY; }

// Gives the frame's size.
static uint32_t make_frame(unsigned char *frame, uint64_t n) {
  const uint16_t length = n % (LONGEST + 1);
  memcpy(frame, &length, 2);
  for (uint32_t i = 0; i < length; i++) frame[2 + i] = (unsigned char)(n + 7 * i);
  return 2u + length;
}

static void push(struct ring *ring, const unsigned char *frame, uint32_t size) {
  while (CAPACITY - 1 - used(ring) < size) sched_yield();
  const uint32_t head = ring->head;
  for (uint32_t i = 0; i < size; i++) ring->data[(head + i) % CAPACITY] = frame[i];
  ring->head = (head + size) % CAPACITY;
}

static void pop_expecting(struct ring *ring, const unsigned char *frame, uint32_t size) {
  while (used(ring) == 0) sched_yield();
  if (used(ring) < size) FAIL("the head stopped inside a frame");
  const uint32_t tail = ring->tail;
  for (uint32_t i = 0; i < size; i++) {
    if (ring->data[(tail + i) % CAPACITY] != frame[i]) FAIL("byte %u of the frame at %u is wrong", i, tail);
  }
  ring->tail = (tail + size) % CAPACITY;
}

int main(int argc, char **argv) {
  if (argc != 4) FAIL("usage: plain-ring produce|consume PATH COUNT");
  const int producing = strcmp(argv[1], "produce") == 0;
  const uint64_t count = number(argv[3]);
  struct ring *ring = open_file(argv[2], offsetof(struct ring, data) + CAPACITY);
  SAY("ready");
  for (uint64_t n = 0; n < count; n++) {
    unsigned char frame[2 + LONGEST];
    (producing ? push : pop_expecting)(ring, frame, make_frame(frame, n));
  }
}
