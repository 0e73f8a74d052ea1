/* ---- Linux ---- */

/*
 * -std=c11 hides these, and a header cannot change the feature macros once another has been included. So they are
 * declared under names of their own, with the values that x86-64 and arm64 give the constants.
 */
extern long layoutgen_syscall(long number, ...) __asm__("syscall");
extern int layoutgen_clock_gettime(int clock, struct timespec *time) __asm__("clock_gettime");
extern int layoutgen_fallocate(int file, off_t offset, off_t size) __asm__("posix_fallocate");
extern int layoutgen_sigmask(int how, const void *mask, void *previous) __asm__("pthread_sigmask");

enum {
#ifdef __x86_64__
  LAYOUTGEN_O_TMPFILE = 020200000,
#else
  LAYOUTGEN_O_TMPFILE = 020040000,
#endif
  LAYOUTGEN_O_CLOEXEC = 02000000,
  LAYOUTGEN_AT_FDCWD = -100,
  LAYOUTGEN_AT_SYMLINK_FOLLOW = 0x400,
  LAYOUTGEN_F_OFD_GETLK = 36,
  LAYOUTGEN_F_OFD_SETLK = 37,
  LAYOUTGEN_MAP_POPULATE = 0x8000,
  LAYOUTGEN_FUTEX_WAIT = 0,
  LAYOUTGEN_FUTEX_WAKE = 1,
  LAYOUTGEN_CLOCK_REALTIME = 0,
  LAYOUTGEN_CLOCK_MONOTONIC = 1,
  LAYOUTGEN_SIG_SETMASK = 2,
  LAYOUTGEN_PATH_MAX = 4096
};

/* ThreadSanitizer ends a child that starts a thread. */
#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define LAYOUTGEN_CHILD_MAY_START_THREADS false
#endif
#elif defined(__SANITIZE_THREAD__)
#define LAYOUTGEN_CHILD_MAY_START_THREADS false
#endif
#ifndef LAYOUTGEN_CHILD_MAY_START_THREADS
#define LAYOUTGEN_CHILD_MAY_START_THREADS true
#endif

static inline int64_t layoutgen_now_us(int clock) {
  struct timespec now;
  layoutgen_clock_gettime(clock, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Sleeps for less than a second, while the word holds the value. */
static inline void layoutgen_sleep_on(uint32_t *word, uint32_t value, int64_t microseconds) {
  struct timespec span = {0, microseconds * 1000};
  layoutgen_syscall(SYS_futex, word, (long)LAYOUTGEN_FUTEX_WAIT, (long)value, &span);
}

static inline void layoutgen_wake_all(uint32_t *word) {
  layoutgen_syscall(SYS_futex, word, (long)LAYOUTGEN_FUTEX_WAKE, (long)INT32_MAX);
}

static inline struct flock layoutgen_byte_lock(short type, uint64_t at) {
  struct flock range;
  memset(&range, 0, sizeof range);
  range.l_type = type;
  range.l_start = (off_t)at;
  range.l_len = 1;
  return range;
}

/* Takes or gives up the lock on one byte. It lasts no longer than the descriptor. */
static inline bool layoutgen_set_lock(int file, short type, uint64_t at) {
  struct flock range = layoutgen_byte_lock(type, at);
  return fcntl(file, LAYOUTGEN_F_OFD_SETLK, &range) == 0;
}

static inline bool layoutgen_is_locked(int file, uint64_t at) {
  struct flock range = layoutgen_byte_lock(F_WRLCK, at);
  return fcntl(file, LAYOUTGEN_F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

static inline void layoutgen_unlock_all(int file) {
  struct flock everything;
  memset(&everything, 0, sizeof everything);
  everything.l_type = F_UNLCK;
  fcntl(file, LAYOUTGEN_F_OFD_SETLK, &everything);
}

static inline pid_t layoutgen_session(void) { return (pid_t)layoutgen_syscall(SYS_getsid, 0L); }

static inline bool layoutgen_read_at(int file, void *bytes, size_t size, long offset) {
  return layoutgen_syscall(SYS_pread64, (long)file, bytes, size, offset) == (long)size;
}

static inline bool layoutgen_write_at(int file, const void *bytes, size_t size, long offset) {
  return layoutgen_syscall(SYS_pwrite64, (long)file, bytes, size, offset) == (long)size;
}

static inline bool layoutgen_link(const char *from, const char *to) {
  long here = LAYOUTGEN_AT_FDCWD;
  return layoutgen_syscall(SYS_linkat, here, from, here, to, (long)LAYOUTGEN_AT_SYMLINK_FOLLOW) == 0;
}

static inline void layoutgen_relax(void) {
#ifdef __x86_64__
  __builtin_ia32_pause();
#else
  __asm__ __volatile__("yield");
#endif
}
