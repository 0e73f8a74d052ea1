// The C side of tally.ts, and what else the C programs share.
#pragma once
#define _GNU_SOURCE

#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define CAPACITY (1 << 20)

struct bare_ring {
  _Atomic uint64_t published;
  _Alignas(128) _Atomic uint64_t consumed;
  _Alignas(4096) unsigned char data[CAPACITY];
};

struct __attribute__((packed, may_alias)) quote {
  uint32_t seq;
  uint64_t time;
  double price;
  uint32_t qty, venue;
};

#define FILL_QUOTE(q, n) ((q)->seq = (n), (q)->time = (n), (q)->price = (n) & 255, (q)->qty = (n) & 1023, (q)->venue = 7)

struct tally {
  uint32_t count;
  uint64_t sum;
  double prices, start;
};

static inline double now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

#define ADD_QUOTE(tally, q) \
  ((tally).count++, (tally).sum += (q)->seq + (q)->time + (q)->qty + (q)->venue, (tally).prices += (q)->price)

static inline void print_tally(struct tally tally, uint32_t timed_from) {
  double rate = (tally.count - timed_from) / (now_ns() - tally.start) * 1000;
  printf("{\"rate\":%f,\"count\":%u,\"sum\":%.0f,\"prices\":%.0f}\n", rate, tally.count, (double)tally.sum, tally.prices);
}

static inline void pin(int cpu) {
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(cpu, &set);
  if (sched_setaffinity(0, sizeof set, &set) != 0) perror("sched_setaffinity"), exit(1);
}

static inline struct bare_ring *map_ring(const char *path) {
  void *ring = mmap(NULL, sizeof(struct bare_ring), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, open(path, O_RDWR), 0);
  if (ring == MAP_FAILED) perror(path), exit(1);
  return ring;
}
