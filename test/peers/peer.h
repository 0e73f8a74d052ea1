// What the C and C++ peers share: failing loudly, and mapping a file.
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define FAIL(...) (fprintf(stderr, __VA_ARGS__), fputc('\n', stderr), exit(1))
#define SAY(...) (printf(__VA_ARGS__), putchar('\n'), fflush(stdout))

static inline uint64_t number(const char *text) { return strtoull(text, NULL, 0); }

static inline void *map_descriptor(const char *path, int fd, size_t size, int protection) {
  void *memory = mmap(NULL, size, protection, MAP_SHARED, fd, 0);
  if (memory == MAP_FAILED) FAIL("cannot map %s: %s", path, strerror(errno));
  close(fd);
  return memory;
}

// Truncates a file that is already there, as many producers do when they restart.
static inline void *create_file(const char *path, size_t size) {
  int fd = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);
  if (fd < 0 || ftruncate(fd, (off_t)size) != 0) FAIL("cannot create %s: %s", path, strerror(errno));
  return map_descriptor(path, fd, size, PROT_READ | PROT_WRITE);
}

static inline void *attach_file(const char *path, int protection, size_t *size) {
  struct stat status;
  int fd = open(path, protection & PROT_WRITE ? O_RDWR : O_RDONLY);
  if (fd < 0 || fstat(fd, &status) != 0) FAIL("cannot open %s: %s", path, strerror(errno));
  *size = (size_t)status.st_size;
  return map_descriptor(path, fd, *size, protection);
}

// Attaches to a file of exactly this size, or creates it.
static inline void *open_file(const char *path, size_t size) {
  if (access(path, F_OK) != 0) return create_file(path, size);
  size_t found;
  void *memory = attach_file(path, PROT_READ | PROT_WRITE, &found);
  if (found != size) FAIL("%s has %zu bytes, not %zu", path, found, size);
  return memory;
}
