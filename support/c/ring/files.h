/* ---- The files of rings and tables ---- */

static inline layoutgen_status layoutgen_find(layoutgen_subject subject, const char *name, const char *file,
                                              char path[LAYOUTGEN_PATH_MAX]) {
  if (!name == !file) return LAYOUTGEN_REPORT(subject, LAYOUTGEN_INVALID_ARGUMENT, "give either a `name` or a `path`");
  if (name) {
    file = name[0] == '/' ? name + 1 : name;
    if (!file[0] || strchr(file, '/') || !strcmp(file, ".") || !strcmp(file, "..")) {
      return LAYOUTGEN_REPORT(subject, LAYOUTGEN_INVALID_ARGUMENT, "expected a name such as /ticks, found \"%s\"",
                              name);
    }
  }
  /* An absolute path still names the file after the program has changed its directory. */
  char folder[LAYOUTGEN_PATH_MAX] = "/dev/shm";
  bool is_absolute = !name && file[0] == '/';
  if (!name && !is_absolute && !getcwd(folder, sizeof folder)) return layoutgen_report_errno(subject, "locate", file);
  int length = snprintf(path, LAYOUTGEN_PATH_MAX, "%s%s%s", is_absolute ? "" : folder, is_absolute ? "" : "/", file);
  /* This leaves room for the suffixes of the files beside it. */
  if (length < LAYOUTGEN_PATH_MAX - 32) return LAYOUTGEN_OK;
  return LAYOUTGEN_REPORT(subject, LAYOUTGEN_INVALID_ARGUMENT, "the path is too long");
}

/* Opens a new file beside `path`: unnamed, or where the file system cannot do that, under the name put in `draft`. */
static inline int layoutgen_open_draft(const char *path, char draft[LAYOUTGEN_PATH_MAX]) {
  size_t folder_length = (size_t)(strrchr(path, '/') - path) + 1;
  memcpy(draft, path, folder_length);
  draft[folder_length] = '\0';
  int file = open(draft, LAYOUTGEN_O_TMPFILE | O_RDWR | LAYOUTGEN_O_CLOEXEC, 0600);
  bool is_unsupported = file < 0 && (errno == EOPNOTSUPP || errno == EISDIR);
  if (!is_unsupported) return draft[0] = '\0', file;
  snprintf(draft + folder_length, 32, ".layoutgen-%x-%x", (unsigned)layoutgen_syscall(SYS_gettid),
           (unsigned)layoutgen_now_us(LAYOUTGEN_CLOCK_MONOTONIC));
  return open(draft, O_CREAT | O_EXCL | O_RDWR | LAYOUTGEN_O_CLOEXEC, 0600);
}

/* For a file of this process's own. */
static inline layoutgen_rights layoutgen_rights_of(unsigned mode) {
  layoutgen_rights rights = {mode, (uid_t)-1, (gid_t)-1};
  return rights;
}

/* Only root can give a file away. Its group is needed only if the mode tells that apart from everyone else. */
static inline bool layoutgen_grant(const char *path, layoutgen_rights rights) {
  bool is_given = rights.group == (gid_t)-1 || chown(path, rights.user, rights.group) == 0 ||
                  chown(path, (uid_t)-1, rights.group) == 0 || ((rights.mode >> 3 ^ rights.mode) & 7) == 0;
  return is_given && chmod(path, rights.mode) == 0;
}

/*
 * Builds a file and only then names it `path`, so that it appears whole. The schema follows the header. Losing the
 * name to another creator is no failure. A failure leaves its cause in `errno`.
 */
static inline bool layoutgen_create_whole(const char *path, uint64_t size, layoutgen_rights rights, const void *header,
                                          size_t header_size, const char *schema) {
  char draft[LAYOUTGEN_PATH_MAX], same_file[32];
  int file = layoutgen_open_draft(path, draft);
  if (file < 0) return false;
  snprintf(same_file, sizeof same_file, "/proc/self/fd/%d", file);
  /* Reserving the pages makes a full disk an error now, and not a SIGBUS later. */
  do errno = layoutgen_fallocate(file, 0, (off_t)size);
  while (errno == EINTR);
  bool made = errno == 0 && layoutgen_grant(same_file, rights) && layoutgen_write_at(file, header, header_size, 0) &&
              layoutgen_write_at(file, schema, strlen(schema), (long)header_size) && layoutgen_link(same_file, path);
  int cause = errno;
  if (draft[0]) unlink(draft);
  close(file);
  errno = cause;
  return made || cause == EEXIST;
}

/* Locks get a descriptor of their own, because a mapping would keep them alive. */
static inline int layoutgen_reopen(int file) {
  char same_file[32];
  snprintf(same_file, sizeof same_file, "/proc/self/fd/%d", file);
  return open(same_file, O_RDWR | LAYOUTGEN_O_CLOEXEC);
}
