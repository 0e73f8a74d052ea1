/* ---- An end's lock and its thread, and what a fork does to them ---- */

/*
 * A child gets a copy of each end, but neither the lock nor the thread: the parent may go on, or die and be replaced.
 * The child takes an end over with its first call on it. A daemon may make no call for a long time, so a thread looks
 * on for a second after the fork, and takes the lock if the child starts a session and the parent exits.
 */

enum {
  /* Another file has the name. */
  LAYOUTGEN_ORPHANED = 1,
  /* This process got the end through a fork, and has yet to take it over. */
  LAYOUTGEN_INHERITED = 2,
  /* No file had the name at the last look. Only a ring's writer is told. */
  LAYOUTGEN_REMOVED = 4
};

/* It stays in place when the end is moved. */
typedef struct layoutgen_pulse {
  uint32_t alerts;
  uint32_t has_started, stop;
  bool wants_thread, has_thread;
  pthread_t thread;
  /* The descriptor for locks, or -1 and the reason; and the byte that this end's role locks, or -1. */
  int lock, lock_failure;
  int64_t lock_at;
  uint8_t *seat;
  int64_t *heartbeat;
  const char *path;
  uint64_t device, inode;
  int64_t next_look_us;
  /* The other side's heartbeat at the last look, and by the monotonic clock, that look and the heartbeat's time. */
  int64_t peer_heartbeat, peer_looked_ms, peer_heard_ms;
  bool minds_removal;
  /* No ring before this generation is left. */
  unsigned oldest_generation;
  /* For a reader that found a feed ended with nothing to read: where it ended, and its writer's last heartbeat or 0. */
  bool awaits_next_feed;
  uint64_t old_feed_end;
  int64_t old_feed_heartbeat;
  /* For a child: its parent, the session in which the end was last used, and how long it still waits. */
  pid_t parent, session;
  unsigned naps_left;
  struct layoutgen_pulses *list;
  struct layoutgen_pulse *next;
} layoutgen_pulse;

typedef struct layoutgen_pulses {
  pthread_mutex_t mutex;
  layoutgen_pulse *first;
  /* A child cannot ask for its parent, which may be gone already. */
  pid_t forker;
} layoutgen_pulses;

/* Those that were opened from this translation unit. */
static inline layoutgen_pulses *layoutgen_open_pulses(void) {
  static layoutgen_pulses list = {PTHREAD_MUTEX_INITIALIZER, NULL, 0};
  return &list;
}

static inline uint32_t layoutgen_alerts(const layoutgen_pulse *pulse) {
  return __atomic_load_n(&pulse->alerts, __ATOMIC_RELAXED);
}

static inline bool layoutgen_is_inherited(const layoutgen_pulse *pulse) {
  return LAYOUTGEN_RARELY(layoutgen_alerts(pulse) & LAYOUTGEN_INHERITED);
}

/* For an inherited end. */
static inline bool layoutgen_is_in_daemon(const layoutgen_pulse *pulse) {
  return layoutgen_session() != pulse->session;
}

/* Whether another file has the name. While the name is free, the ring or table may still be in use. */
static inline bool layoutgen_names_another(const layoutgen_pulse *pulse) {
  struct stat file;
  return stat(pulse->path, &file) == 0 && (file.st_ino != pulse->inode || file.st_dev != pulse->device);
}

static inline bool layoutgen_is_unnamed(const layoutgen_pulse *pulse) {
  struct stat file;
  return stat(pulse->path, &file) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

static inline void layoutgen_beat(layoutgen_pulse *pulse) {
  int64_t unix_ms = layoutgen_now_us(LAYOUTGEN_CLOCK_REALTIME) / 1000,
          now = layoutgen_now_us(LAYOUTGEN_CLOCK_MONOTONIC);
  if (pulse->heartbeat) __atomic_store_n(pulse->heartbeat, unix_ms, __ATOMIC_RELEASE);
  if (now < __atomic_load_n(&pulse->next_look_us, __ATOMIC_RELAXED)) return;
  __atomic_store_n(&pulse->next_look_us, now + 400000, __ATOMIC_RELAXED);
  if (layoutgen_names_another(pulse)) __atomic_fetch_or(&pulse->alerts, LAYOUTGEN_ORPHANED, __ATOMIC_RELEASE);
  if (pulse->minds_removal && layoutgen_is_unnamed(pulse))
    __atomic_fetch_or(&pulse->alerts, LAYOUTGEN_REMOVED, __ATOMIC_RELEASE);
}

/* Takes the lock of this end's role. A failure leaves its cause in `errno`. */
static inline bool layoutgen_lock_role(layoutgen_pulse *pulse, int64_t at) {
  if (at < 0) return true;
  if (pulse->lock < 0) return errno = pulse->lock_failure, false;
  if (!layoutgen_set_lock(pulse->lock, F_WRLCK, (uint64_t)at)) return false;
  pulse->lock_at = at;
  return true;
}

/* A moment of the second for which a child waits for its parent to go. It gives false once that is over. */
static inline bool layoutgen_await_parent(layoutgen_pulse *pulse) {
  if (pulse->naps_left == 0) return false;
  pulse->naps_left--;
  layoutgen_sleep_on(&pulse->stop, 0, 2000);
  return true;
}

static inline bool layoutgen_succeed_parent(layoutgen_pulse *pulse) {
  while (!(layoutgen_is_in_daemon(pulse) && getppid() != pulse->parent && layoutgen_lock_role(pulse, pulse->lock_at))) {
    if (__atomic_load_n(&pulse->stop, __ATOMIC_ACQUIRE) || !layoutgen_await_parent(pulse)) return false;
  }
  if (!pulse->seat) return true;
  /* Others can clear the parent's open claim only while its lock is free. */
  if (LAYOUTGEN_ACQUIRE(uint64_t, pulse->seat, SEAT_FROM) < LAYOUTGEN_ACQUIRE(uint64_t, pulse->seat, SEAT_TO)) {
    return layoutgen_unlock_all(pulse->lock), false;
  }
  LAYOUTGEN_RELEASE(uint32_t, pulse->seat, SEAT_PID, (uint32_t)getpid());
  return true;
}

static inline void *layoutgen_keep_beating(void *argument) {
  layoutgen_pulse *pulse = (layoutgen_pulse *)argument;
  __atomic_store_n(&pulse->has_started, 1, __ATOMIC_RELEASE);
  layoutgen_wake_all(&pulse->has_started);
  if (layoutgen_is_inherited(pulse) && !layoutgen_succeed_parent(pulse)) return NULL;
  while (!__atomic_load_n(&pulse->stop, __ATOMIC_ACQUIRE)) {
    layoutgen_beat(pulse);
    layoutgen_sleep_on(&pulse->stop, 0, 100000);
  }
  return NULL;
}

/* A thread keeps the clock off the hot path, and keeps a side alive while it waits for something else. */
static inline bool layoutgen_start_thread(layoutgen_pulse *pulse) {
  /* The program's signals must not land on this thread. */
  uint64_t all[16], previous[16];
  memset(all, 0xFF, sizeof all);
  pulse->wants_thread = true;
  pulse->has_started = 0;
  layoutgen_sigmask(LAYOUTGEN_SIG_SETMASK, all, previous);
  int failure = pthread_create(&pulse->thread, NULL, layoutgen_keep_beating, pulse);
  layoutgen_sigmask(LAYOUTGEN_SIG_SETMASK, previous, NULL);
  /* A thread that is starting holds locks of AddressSanitizer's, which a fork would leave held in the child. */
  while (failure == 0 && !__atomic_load_n(&pulse->has_started, __ATOMIC_ACQUIRE))
    layoutgen_sleep_on(&pulse->has_started, 0, 100000);
  errno = failure;
  return pulse->has_thread = failure == 0;
}

static inline void layoutgen_stop_thread(layoutgen_pulse *pulse) {
  if (!pulse->has_thread) return;
  __atomic_store_n(&pulse->stop, 1, __ATOMIC_RELEASE);
  layoutgen_wake_all(&pulse->stop);
  pthread_join(pulse->thread, NULL);
  pulse->stop = 0;
  pulse->has_thread = false;
}

/* The first step in taking an end over. A failure leaves its cause in `errno`. */
static inline bool layoutgen_regain_lock(layoutgen_pulse *pulse, bool may_wait) {
  layoutgen_stop_thread(pulse);
  while (!layoutgen_lock_role(pulse, pulse->lock_at)) {
    if (pulse->lock < 0 || !may_wait || !layoutgen_await_parent(pulse)) return false;
  }
  return true;
}

/* The last step. */
static inline bool layoutgen_resume_pulse(layoutgen_pulse *pulse) {
  __atomic_fetch_and(&pulse->alerts, ~(uint32_t)LAYOUTGEN_INHERITED, __ATOMIC_RELAXED);
  pulse->next_look_us = 0;
  layoutgen_beat(pulse);
  return !pulse->wants_thread || layoutgen_start_thread(pulse);
}

static inline void layoutgen_before_fork(void) {
  pthread_mutex_lock(&layoutgen_open_pulses()->mutex);
  layoutgen_open_pulses()->forker = getpid();
  for (layoutgen_pulse *pulse = layoutgen_open_pulses()->first; pulse; pulse = pulse->next) {
    if (!layoutgen_is_inherited(pulse)) pulse->session = layoutgen_session();
  }
}

static inline void layoutgen_after_fork(void) { pthread_mutex_unlock(&layoutgen_open_pulses()->mutex); }

static inline void layoutgen_inherit(layoutgen_pulse *pulse) {
  pulse->alerts |= LAYOUTGEN_INHERITED;
  pulse->stop = 0;
  pulse->has_thread = false;
  pulse->parent = pulse->list->forker;
  pulse->naps_left = 500;
  if (pulse->lock >= 0) {
    /* A lock lasts while any copy of its descriptor does. The child needs another now, before it gives up its rights.
     */
    int shared = pulse->lock;
    pulse->lock = layoutgen_reopen(shared);
    pulse->lock_failure = errno;
    close(shared);
  }
  if (LAYOUTGEN_CHILD_MAY_START_THREADS && pulse->wants_thread && (pulse->heartbeat || pulse->lock_at >= 0)) {
    layoutgen_start_thread(pulse);
  }
}

static inline void layoutgen_in_child(void) {
  for (layoutgen_pulse *pulse = layoutgen_open_pulses()->first; pulse; pulse = pulse->next) layoutgen_inherit(pulse);
  layoutgen_after_fork();
}

static inline void layoutgen_watch_forks(void) {
  pthread_atfork(layoutgen_before_fork, layoutgen_after_fork, layoutgen_in_child);
}

static inline void layoutgen_free_pulse(layoutgen_pulse *pulse) {
  layoutgen_stop_thread(pulse);
  pthread_mutex_lock(&pulse->list->mutex);
  layoutgen_pulse **link = &pulse->list->first;
  while (*link != pulse) link = &(*link)->next;
  *link = pulse->next;
  if (pulse->lock >= 0) {
    /* A child that has only just been made still has a copy of the descriptor. */
    layoutgen_unlock_all(pulse->lock);
    close(pulse->lock);
  }
  pthread_mutex_unlock(&pulse->list->mutex);
  free(pulse);
}

/* For the file at `path`, which must outlive it. If the end is to take locks, `lockable` is that file, and else -1. */
static inline layoutgen_pulse *layoutgen_new_pulse(const char *path, const struct stat *about, int lockable) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, layoutgen_watch_forks);
  layoutgen_pulse *pulse = (layoutgen_pulse *)calloc(1, sizeof *pulse);
  if (!pulse) return NULL;
  pulse->path = path;
  pulse->device = about->st_dev;
  pulse->inode = about->st_ino;
  pulse->lock_at = -1;
  pulse->list = layoutgen_open_pulses();
  pthread_mutex_lock(&pulse->list->mutex);
  pulse->lock = lockable < 0 ? -1 : layoutgen_reopen(lockable);
  pulse->lock_failure = errno;
  pulse->next = pulse->list->first;
  pulse->list->first = pulse;
  pthread_mutex_unlock(&pulse->list->mutex);
  return pulse;
}

/* For a lock that could not be taken. */
static inline layoutgen_status layoutgen_report_lock(layoutgen_subject subject, const layoutgen_pulse *pulse,
                                                     const char *holder, const char *name) {
  if (pulse->lock < 0 || (errno != EAGAIN && errno != EACCES))
    return layoutgen_report_errno(subject, "lock", pulse->path);
  const char *advice = layoutgen_is_inherited(pulse) ? "; after a fork, the parent must close the end or exit" : "";
  return LAYOUTGEN_REPORT(subject, LAYOUTGEN_RING_BUSY, "%s already has %s%s%s", pulse->path, holder, name, advice);
}

LAYOUTGEN_OUT_OF_LINE layoutgen_status layoutgen_take_over(layoutgen_ring *ring);

/* Whatever changes the ring for this end calls this first. */
static inline layoutgen_status layoutgen_own(layoutgen_ring *ring) {
  if (!ring->header) return layoutgen_closed(ring);
  return layoutgen_is_inherited(ring->pulse) ? layoutgen_take_over(ring) : LAYOUTGEN_OK;
}
