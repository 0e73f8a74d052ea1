// The commands that make and end processes. One process at a time reads the input, and all end when it is closed.
//
//   nest     goes on in a child, so that the process which the test started outlives the others
//   linger   forks a child that does nothing
//   session  the same, and the child starts a session of its own
//   child    goes on in a child, and once that has ended, in the parent again
//   heir     forks a child that goes on once the parent has ended
//   daemon   calls daemon()
//   twice    becomes a daemon by hand, with two forks
//   die      answers, and kills this process
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

static void await_hang_up(void) {
  poll(&(struct pollfd){.fd = 0}, 1, -1);
  _exit(0);
}

/* Gives false if it is no such command. */
static bool manage_processes(const char *command) {
  pid_t parent = getpid();
  if (!strstr("nest linger session child heir daemon twice die", command)) return false;
  if (!strcmp(command, "nest") && fork()) await_hang_up();
  if (!strcmp(command, "linger") && !fork()) await_hang_up();
  if (!strcmp(command, "session") && !fork()) setsid(), await_hang_up();
  if (!strcmp(command, "child")) {
    pid_t child = fork();
    if (child) return waitpid(child, NULL, 0) == child;
  }
  if (!strcmp(command, "heir") && !fork()) {
    while (getppid() == parent) usleep(1000);
    return true;
  }
  if (!strcmp(command, "daemon") && daemon(1, 1) != 0) exit(2);
  if (!strcmp(command, "twice") && (fork() || setsid() < 0 || fork())) _exit(0);
  puts("OK");
  fflush(stdout);
  if (!strcmp(command, "die")) raise(SIGKILL);
  return true;
}
