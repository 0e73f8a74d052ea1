// Usage: producer NAME COUNT
//
// A feed handler that knows nothing of layoutgen. It creates a ring, waits for a line on standard input, and publishes
// COUNT ticks at 20 million a second, overwriting the oldest.
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

struct tick {
  uint64_t id;
  double price;
  uint32_t qty;
  uint8_t side;
  char symbol[8];
};

enum { CAPACITY = 32 << 20, STRIDE = (4 + sizeof(struct tick) + 7) / 8 * 8, NS_PER_TICK = 50 };

struct ring {
  _Atomic uint32_t magic;
  uint32_t capacity;
  _Alignas(64) _Atomic uint64_t published;
  _Alignas(64) unsigned char data[CAPACITY];
};

static void publish(struct ring *ring, uint64_t position) {
  atomic_store_explicit(&ring->published, position, memory_order_release);
  atomic_thread_fence(memory_order_release);
}

static void push(struct ring *ring, const struct tick *tick) {
  const uint32_t length = sizeof *tick, pad = UINT32_MAX;
  uint64_t position = atomic_load_explicit(&ring->published, memory_order_relaxed);
  if (CAPACITY - position % CAPACITY < STRIDE) {
    memcpy(ring->data + position % CAPACITY, &pad, 4);
    publish(ring, position += CAPACITY - position % CAPACITY);
  }
  memcpy(ring->data + position % CAPACITY, &length, 4);
  memcpy(ring->data + position % CAPACITY + 4, tick, sizeof *tick);
  publish(ring, position + STRIDE);
}

static uint64_t now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

int main(int argc, char **argv) {
  if (argc != 3) return fputs("usage: producer NAME COUNT\n", stderr), 2;
  const int fd = shm_open(argv[1], O_RDWR | O_CREAT | O_EXCL, 0600);
  if (fd < 0 || ftruncate(fd, sizeof(struct ring)) != 0) return perror(argv[1]), 1;
  struct ring *ring = mmap(NULL, sizeof *ring, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0);
  if (ring == MAP_FAILED) return perror(argv[1]), 1;
  ring->capacity = CAPACITY;
  ring->magic = 0x44454546;
  if (getchar() == EOF) return 1;

  static const char symbols[3][8] = {"AAPL", "MSFT", "NVDA"};
  const uint64_t count = strtoull(argv[2], NULL, 10), start = now_ns();
  for (uint64_t id = 0; id < count; id++) {
    while (id % 256 == 0 && now_ns() - start < id * NS_PER_TICK) continue;
    struct tick tick = {id, 100 + id % 400 / 4.0, 1 + id % 500, id % 2, ""};
    memcpy(tick.symbol, symbols[id % 3], 8);
    push(ring, &tick);
  }
}
