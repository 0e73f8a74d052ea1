// Usage: camera NAME COUNT
//
// A camera that knows nothing of layoutgen. It creates a ring of eight frames, draws COUNT frames into it, and waits
// whenever the ring is full.
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WIDTH = 640, HEIGHT = 480, SLOTS = 8 };

struct frame {
  uint32_t number;
  uint8_t rgb[HEIGHT][WIDTH][3];
  float depth[HEIGHT][WIDTH];
};

struct ring {
  _Atomic uint32_t magic;
  _Alignas(64) _Atomic uint64_t published;
  _Alignas(64) _Atomic uint64_t consumed;
  _Alignas(64) struct frame frames[SLOTS];
};

static void draw(struct frame *frame, uint32_t number) {
  frame->number = number;
  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) {
      uint8_t *pixel = frame->rgb[y][x];
      pixel[0] = x, pixel[1] = y, pixel[2] = number;
      frame->depth[y][x] = x == 320 && y == 240 ? 1 + number / 4.0f : 100;
    }
  }
}

int main(int argc, char **argv) {
  if (argc != 3) return fputs("usage: camera NAME COUNT\n", stderr), 2;
  const int fd = shm_open(argv[1], O_RDWR | O_CREAT | O_EXCL, 0600);
  if (fd < 0 || ftruncate(fd, sizeof(struct ring)) != 0) return perror(argv[1]), 1;
  struct ring *ring = mmap(NULL, sizeof *ring, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (ring == MAP_FAILED) return perror(argv[1]), 1;
  ring->magic = 0x4D414343;

  const uint64_t count = strtoull(argv[2], NULL, 10);
  for (uint64_t number = 0; number < count; number++) {
    while (number - atomic_load_explicit(&ring->consumed, memory_order_acquire) == SLOTS) usleep(200);
    draw(&ring->frames[number % SLOTS], number);
    atomic_store_explicit(&ring->published, number + 1, memory_order_release);
  }
}
