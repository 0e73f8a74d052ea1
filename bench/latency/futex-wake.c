// Usage: futex-wake COUNT
//
// How long, in microseconds, a process that sleeps on a shared futex takes to wake. It is woken every 2 ms.
#include "../support/quote.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "percentiles.h"

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  const uint32_t count = atoi(argv[1]);
  struct {
    _Atomic uint32_t round;
    double sent;
  } *shared = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (fork() == 0) {
    for (uint32_t n = 0; n < count; n++) {
      usleep(2000);
      shared->sent = now_ns();
      shared->round++;
      syscall(SYS_futex, &shared->round, FUTEX_WAKE, 1, NULL, NULL, 0);
    }
    return 0;
  }
  double *times = malloc(count * sizeof *times);
  for (uint32_t n = 0; n < count; n++) {
    while (shared->round == n) syscall(SYS_futex, &shared->round, FUTEX_WAIT, n, NULL, NULL, 0);
    times[n] = (now_ns() - shared->sent) / 1000;
  }
  print_percentiles(times + count / 2, count / 2);
}
