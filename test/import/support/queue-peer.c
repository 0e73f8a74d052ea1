// The owner of a random queue, as a program. Usage: peer FILE init CAPACITY | push FROM TO | pop FROM TO
#include "queue.h"

#include <fcntl.h>
#include <sys/mman.h>

int main(int count, char **arguments) {
  const size_t size = sizeof(struct ring) + EXTRA;
  const int file = open(arguments[1], O_RDWR | O_CREAT, 0600);
  if (ftruncate(file, size) != 0) return 2;
  struct ring *const ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (count == 4) return init(ring, atoi(arguments[3])), 0;
  for (uint32_t id = atoi(arguments[3]); id < (uint32_t)atoi(arguments[4]); id++) {
    struct record record = record_of(id);
    if (strcmp(arguments[2], "push") == 0) {
      while (!try_push(ring, &record, sizeof record)) usleep(20);
      continue;
    }
    memset(&record, 0, sizeof record);
    while (!pop(ring, &record)) usleep(20);
    if (!is_record(record, id)) return 1;
  }
}
