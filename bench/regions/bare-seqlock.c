// Usage: bare-seqlock read|update
//
// What calls.ts does, with a seqlock in each record and no checks.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { COUNT = 1024, STRETCHES = 500, PASSES = 20 };

static _Alignas(64) struct book {
  uint32_t seq, count;
  double bid, ask, last, high, low, open, volume;
} books[COUNT];

static void update(struct book *book, uint32_t n) {
  const uint32_t seq = book->seq;
  __atomic_store_n(&book->seq, seq + 1, __ATOMIC_RELAXED);
  __atomic_thread_fence(__ATOMIC_RELEASE);
  book->count = n;
  book->bid = book->ask = book->last = book->high = book->low = book->open = book->volume = n + 0.5;
  __atomic_store_n(&book->seq, seq + 2, __ATOMIC_RELEASE);
}

static double read(const struct book *book) {
  for (;;) {
    const uint32_t seq = __atomic_load_n(&book->seq, __ATOMIC_ACQUIRE);
    const struct book copy = *book;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    if (seq % 2 == 1 || __atomic_load_n(&book->seq, __ATOMIC_RELAXED) != seq) continue;
    return copy.count + copy.bid + copy.ask + copy.last + copy.high + copy.low + copy.open + copy.volume;
  }
}

static double sum_of_all(void) {
  double sum = 0;
  for (int n = 0; n < COUNT; n++) sum += read(&books[n]);
  return sum;
}

static double now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

static void update_all(void) {
  for (int n = 0; n < COUNT; n++) update(&books[n], n);
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
  const int reads = argc > 1 && strcmp(argv[1], "read") == 0;
  const double expected = 4.0 * COUNT * (COUNT - 1) + 3.5 * COUNT;
  double times[STRETCHES];
  update_all();
  for (int stretch = 0; stretch < STRETCHES; stretch++) {
    const double start = now_ns();
    for (int pass = 0; pass < PASSES; pass++) {
      if (!reads) update_all();
      else if (sum_of_all() != expected) return 1;
    }
    times[stretch] = (now_ns() - start) / PASSES / COUNT;
  }
  qsort(times, STRETCHES, sizeof *times, ascending);
  printf("{\"ns\": %f}\n", times[STRETCHES / 2]);
  return sum_of_all() != expected;
}
