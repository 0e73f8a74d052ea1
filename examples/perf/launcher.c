// Usage: launcher COMMAND...
//
// Starts a child that touches 40 new pages whenever it is asked, opens a perf event for that child's page faults, and
// becomes COMMAND. That finds the event's descriptor in EVENT_FD, the size to map in EVENT_BYTES, and in WORK_FD a
// socket on which each byte asks for a round. The answer is the round's first address.
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGES = 40 };

static void work(int socket, long page) {
  for (char asked; read(socket, &asked, 1) == 1;) {
    volatile char *memory = mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) exit(1);
    madvise((void *)memory, PAGES * page, MADV_NOHUGEPAGE);
    for (int n = 0; n < PAGES; n++) memory[n * page] = 1;
    if (write(socket, &memory, sizeof memory) < 0) exit(1);
  }
  exit(0);
}

static void pass_on(const char *name, long value) {
  char text[24];
  snprintf(text, sizeof text, "%ld", value);
  setenv(name, text, 1);
}

int main(int argc, char **argv) {
  const long page = sysconf(_SC_PAGESIZE);
  int sockets[2];
  if (argc < 2 || socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) != 0) return 2;
  const pid_t child = fork();
  if (child < 0) return perror("fork"), 1;
  close(sockets[child == 0 ? 0 : 1]);
  if (child == 0) work(sockets[1], page);

  struct perf_event_attr event = {
      .size = sizeof event,
      .type = PERF_TYPE_SOFTWARE,
      .config = PERF_COUNT_SW_PAGE_FAULTS,
      .sample_period = 1,
      .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
      .exclude_kernel = 1,
      .exclude_hv = 1,
  };
  const long fd = syscall(SYS_perf_event_open, &event, child, -1, -1, 0);
  if (fd < 0) return perror("perf_event_open (is kernel.perf_event_paranoid above 2, or does a sandbox forbid it?)"), 1;
  pass_on("EVENT_FD", fd);
  // One page of header and one of data, so that the ring soon wraps.
  pass_on("EVENT_BYTES", 2 * page);
  pass_on("WORK_FD", sockets[0]);
  execvp(argv[1], argv + 1);
  return perror(argv[1]), 1;
}
