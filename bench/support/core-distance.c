// Prints how many nanoseconds a cache line takes from CPU 0 to CPU 1 and back.
#include "quote.h"

#include <pthread.h>

#include "../latency/percentiles.h"

enum { TRIPS = 10000 };
static _Alignas(128) _Atomic uint32_t turn;

static void *echo(void *unused) {
  pin(1);
  for (uint32_t n = 0; n < TRIPS; n++) {
    while (turn != 2 * n + 1) continue;
    turn = 2 * n + 2;
  }
  return unused;
}

int main(void) {
  static double times[TRIPS];
  pthread_t thread;
  pthread_create(&thread, NULL, echo, NULL);
  pin(0);
  for (uint32_t n = 0; n < TRIPS; n++) {
    const double start = now_ns();
    turn = 2 * n + 1;
    while (turn != 2 * n + 2) continue;
    times[n] = now_ns() - start;
  }
  print_percentiles(times, TRIPS);
}
