// Usage: consumer futex|semaphore|mailbox|spinning PATH COUNT [send]
//
// How long, in microseconds, a command takes to reach a consumer that sleeps, when one comes every 2 ms. One that is
// `spinning` never sleeps, and gets the next as soon as it has answered. With `send` it forks a sender of its own.
#include "../support/quote.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../latency/percentiles.h"

union shared {
  struct {
    _Atomic uint32_t published, consumed;
    sem_t posts;
    _Alignas(64) double slots[8];
  };
  struct {
    _Atomic uint32_t ready, done;
    double sent, joints[32];
  };
};

int main(int argc, char **argv) {
  if (argc < 4) return 2;
  const uint32_t count = atoi(argv[3]);
  const int by_semaphore = !strcmp(argv[1], "semaphore"), spins = !strcmp(argv[1], "spinning");
  const int is_mailbox = spins || !strcmp(argv[1], "mailbox");
  // The sender must not find it before its semaphore is made.
  char draft[4096];
  snprintf(draft, sizeof draft, "%s.draft", argv[2]);
  const int fd = open(draft, O_RDWR | O_CREAT, 0600);
  if (ftruncate(fd, is_mailbox ? 272 : 128) != 0) return 1;
  union shared *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (by_semaphore) sem_init(&shared->posts, 1, 0);
  rename(draft, argv[2]);

  if (argc > 4 && fork() == 0) {
    for (uint32_t n = 1; n <= count; n++) {
      if (!spins) usleep(2000);
      while (shared->done != n - 1) continue;
      *(is_mailbox ? &shared->sent : &shared->slots[(n - 1) % 8]) = spins ? 0 : now_ns();
      for (int joint = 0; is_mailbox && joint < 32; joint++) shared->joints[joint] = n;
      shared->ready = n;
      if (by_semaphore) sem_post(&shared->posts);
      else if (!spins) syscall(SYS_futex, &shared->ready, FUTEX_WAKE, 1, NULL, NULL, 0);
    }
    return 0;
  }
  double *times = malloc(count * sizeof *times), start = 0;
  long stale = 0;
  for (uint32_t n = 1; n <= count; n++) {
    if (by_semaphore) sem_wait(&shared->posts);
    while (shared->ready == n - 1) {
      if (!spins) syscall(SYS_futex, &shared->ready, FUTEX_WAIT, n - 1, NULL, NULL, 0);
    }
    if (!spins) times[n - 1] = (now_ns() - (is_mailbox ? shared->sent : shared->slots[(n - 1) % 8])) / 1000;
    for (int joint = 0; is_mailbox && joint < 32; joint++) stale += shared->joints[joint] != n;
    if (n == 1) start = now_ns();
    shared->done = n;
  }
  if (spins) printf("{\"ns\":%f,\"stale\":%ld}\n", (now_ns() - start) / count, stale);
  else print_percentiles(times + count / 2, count / 2);
  return !spins && stale > 0;
}
