// Runs a ring's own init, push and pop for `layoutgen import`, and says what they do to the ring's memory.
// generator/import/watch/owner.ts is the other side.
//
// Usage: driver MEMORY RECORDS RECORD_SIZE RECORD_COUNT. RECORDS holds a 32-bit length for each record, a mask of the
// bits that matter, and the records. Descriptor 3 takes commands, one to a line:
//
//   init|push|pop|finish FIRST COUNT LENGTH IS_WATCHED PATIENCE_MS      a LENGTH of 0 means each record's own
//
// Each is answered by `done`, `refused`, `wrong` or `waiting`, and how many calls succeeded. A push that is waiting goes
// on meanwhile, and `finish` waits for it again. A watched call first gives `load AT` or `store AT` for each access, and
// after a store, `word AT BEFORE AFTER` for each 8 bytes that it changed.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#if (defined(__x86_64__) || defined(__i386__)) && !defined(LAYOUTGEN_WITHOUT_STEPS)
#define CAN_STEP 1
#define REGISTER(context, name) (((ucontext_t *)(context))->uc_mcontext.gregs[name])
#define IS_STORE(context) (REGISTER(context, REG_ERR) & 2)
#define STEP(context, on) (REGISTER(context, REG_EFL) = (REGISTER(context, REG_EFL) & ~0x100) | (on) << 8)
#else
#define CAN_STEP 0
#define IS_STORE(context) 1
#define STEP(context, on) (void)(context)
#endif

// The stub that is built from the user's expressions has these. The last two give 0 for a full or an empty ring.
void layoutgen_init(void *ring);
int layoutgen_push(void *ring, const void *record, size_t length);
int layoutgen_pop(void *ring, void *record, size_t length);

enum { CHANNEL = 3, MOST_OPEN = 4096, RECENT_LOADS = 16 };
static const size_t GUARD_SIZE = 64 << 20;

static unsigned char *ring;
static size_t mapped, page_size, record_size, record_count;
static const uint32_t *lengths;
static const unsigned char *mask, *records;
/** It rises for as long as a call is getting somewhere. */
static volatile unsigned long progress;

static char output[1 << 16];
static size_t output_size;

static void flush(void) {
  for (size_t done = 0; done < output_size;) {
    const ssize_t count = write(CHANNEL, output + done, output_size - done);
    if (count <= 0) _exit(1);
    done += count;
  }
  output_size = 0;
}

static void say(const char *format, ...) {
  if (output_size > sizeof output - 128) flush();
  va_list values;
  va_start(values, format);
  output_size += vsnprintf(output + output_size, 128, format, values);
  va_end(values);
}

// Watching. The ring's pages are closed, so each access faults. Its page is then opened for one instruction, which x86's
// trap flag ends. Other processors have no such flag, so there the page stays open until the call returns.

static struct { unsigned char *page, *before; } open_pages[MOST_OPEN];
static size_t open_count, store_at, run_start, run_end, recent_loads[RECENT_LOADS], load_count;
static int is_watching, is_storing, is_skipping;

static void note_load(size_t at) {
  // A call that spins loads the same few words for ever.
  for (size_t n = 0; n < load_count && n < RECENT_LOADS; n++) if (recent_loads[n] == at) return;
  recent_loads[load_count++ % RECENT_LOADS] = at;
  progress++;
  say("load %zu\n", at);
}

static void close_pages(void) {
  if (is_storing) say("store %zu\n", store_at);
  for (; open_count > 0; open_count--) {
    unsigned char *const page = open_pages[open_count - 1].page;
    for (size_t at = 0; is_storing && at < page_size; at += 8) {
      unsigned long long before, after;
      memcpy(&before, open_pages[open_count - 1].before + at, 8);
      memcpy(&after, page + at, 8);
      const size_t offset = page - ring + at;
      if (before != after) progress++, load_count = 0;
      if (before != after || (CAN_STEP && offset == store_at / 8 * 8)) say("word %zu %llu %llu\n", offset, before, after);
    }
    mprotect(page, page_size, PROT_NONE);
  }
  is_storing = is_skipping = 0;
}

static void die_of(int number) {
  flush();
  signal(number, SIG_DFL);
  raise(number);
}

static void on_fault(int number, siginfo_t *info, void *context) {
  const size_t at = (uintptr_t)info->si_addr - (uintptr_t)ring;
  if (!is_watching || at >= mapped || open_count == MOST_OPEN) {
    if (at >= mapped && at < mapped + GUARD_SIZE) say("outside %zu\n", at);
    die_of(number);
    return;
  }
  if (is_skipping) close_pages();
  // A copy that is in the middle of a long record has the whole page to itself, so that page is one step.
  if (at <= run_end || at > run_end + 64) run_start = at;
  run_end = at;
  is_skipping = CAN_STEP && at % page_size < 64 && at - run_start >= 256 && at - run_start + 2 * page_size < record_size;
  if (is_skipping) run_end += page_size - 32;
  unsigned char *const page = ring + at / page_size * page_size;
  mprotect(page, page_size, PROT_READ | PROT_WRITE);
  open_pages[open_count].page = page;
  memcpy(open_pages[open_count++].before, page, page_size);
  if (!IS_STORE(context)) note_load(at);
  else if (!is_storing) is_storing = 1, store_at = at;
  STEP(context, !is_skipping);
}

static void on_step(int number, siginfo_t *info, void *context) {
  (void)info;
  if (open_count == 0) die_of(number);
  close_pages();
  STEP(context, 0);
}

static void watch(int on) {
  close_pages();
  load_count = 0;
  is_watching = on;
  mprotect(ring, mapped, on ? PROT_NONE : PROT_READ | PROT_WRITE);
}

// Calling. Each command has a thread, so that a call which waits for room can be left waiting.

struct job {
  char name[8];
  unsigned long first, count, length, is_watched;
  volatile unsigned long succeeded;
  volatile int is_last_call;
  volatile long thread_id;
  pthread_t thread;
  const char *outcome;
  sem_t ended;
};

static const unsigned char *record_at(unsigned long n) { return records + n % record_count * record_size; }

static const char *call(const struct job *job, unsigned long n, unsigned char *popped) {
  const size_t length = job->length ? job->length : lengths[n % record_count];
  if (job->name[0] == 'i') return layoutgen_init(ring), NULL;
  if (job->name[1] == 'u') return layoutgen_push(ring, record_at(n), length) ? NULL : "refused";
  // It starts as another record, which is a valid value of its type.
  memcpy(popped, record_at(n + 1), record_size);
  if (!layoutgen_pop(ring, popped, length)) return "refused";
  const unsigned char *const expected = record_at(n);
  for (size_t at = 0; at < length; at++) if ((popped[at] ^ expected[at]) & mask[at]) return "wrong";
  return NULL;
}

static void *work(void *argument) {
  struct job *const job = argument;
  unsigned char *const popped = malloc(record_size);
  job->thread_id = syscall(SYS_gettid);
  if (job->is_watched) watch(1);
  while (job->succeeded < job->count && !(job->outcome = call(job, job->first + job->succeeded, popped))) {
    job->succeeded++, progress++;
    if (job->is_last_call) break;
  }
  if (job->is_watched) watch(0);
  free(popped);
  sem_post(&job->ended);
  return NULL;
}

static int is_asleep(const struct job *job) {
  char text[512];
  snprintf(text, sizeof text, "/proc/self/task/%ld/stat", job->thread_id);
  const int file = open(text, O_RDONLY);
  const ssize_t size = read(file, text, sizeof text - 1);
  close(file);
  text[size > 0 ? size : 0] = 0;
  const char *const name_end = strrchr(text, ')');
  return name_end && name_end[2] == 'S';
}

static double processor_ms(const struct job *job) {
  clockid_t clock;
  struct timespec time = {0, 0};
  if (pthread_getcpuclockid(job->thread, &clock) == 0) clock_gettime(clock, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

/** Only time in which it spins or sleeps counts, so that a busy machine does not make a call seem to wait. */
static int has_ended(struct job *job, unsigned long patience_ms) {
  double spinning_since = processor_ms(job), slept_ms = 0;
  for (unsigned long seen = progress; slept_ms + processor_ms(job) - spinning_since < patience_ms;) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += 1000000;
    if (until.tv_nsec >= 1000000000) until.tv_sec++, until.tv_nsec -= 1000000000;
    if (sem_timedwait(&job->ended, &until) == 0) return 1;
    if (seen == progress) slept_ms += is_asleep(job);
    else seen = progress, spinning_since = processor_ms(job), slept_ms = 0;
  }
  return 0;
}

/** Closed pages follow it, so that a call which runs past the end is caught. */
static void *map_file(const char *path, size_t *size) {
  struct stat status;
  const int file = open(path, O_RDWR);
  if (file < 0 || fstat(file, &status) != 0) perror(path), _exit(1);
  *size = (status.st_size + page_size - 1) / page_size * page_size;
  void *const where = mmap(NULL, *size + GUARD_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  void *const memory = mmap(where, *size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0);
  if (memory == MAP_FAILED) perror(path), _exit(1);
  close(file);
  return memory;
}

static void set_up(char **arguments) {
  size_t records_size;
  page_size = sysconf(_SC_PAGESIZE);
  ring = map_file(arguments[1], &mapped);
  lengths = map_file(arguments[2], &records_size);
  record_size = strtoul(arguments[3], NULL, 10);
  record_count = strtoul(arguments[4], NULL, 10);
  mask = (const unsigned char *)(lengths + record_count);
  records = mask + record_size;
  unsigned char *const copies = malloc(MOST_OPEN * page_size);
  for (size_t n = 0; n < MOST_OPEN; n++) open_pages[n].before = copies + n * page_size;
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
}

int main(int count, char **arguments) {
  if (count != 5) return 2;
  set_up(arguments);
  say("steps %d\n", CAN_STEP);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, (8 << 20) + 16 * record_size);
  FILE *const commands = fdopen(CHANNEL, "r");
  for (struct job *waiting = NULL;;) {
    struct job *job = calloc(1, sizeof *job);
    unsigned long patience_ms;
    if (fscanf(commands, "%7s %lu %lu %lu %lu %lu", job->name, &job->first, &job->count, &job->length, &job->is_watched,
               &patience_ms) != 6) {
      _exit(0);
    }
    if (job->name[0] == 'f') free(job), job = waiting;
    else if (sem_init(&job->ended, 0, 0) != 0 || pthread_create(&job->thread, &attributes, work, job) != 0) return 1;
    if (has_ended(job, patience_ms)) {
      pthread_join(job->thread, NULL);
      say("%s %lu\n", job->outcome ? job->outcome : "done", job->succeeded);
      free(job);
    } else {
      job->is_last_call = 1;
      say("waiting %lu\n", job->succeeded);
      waiting = job;
    }
    flush();
  }
}
