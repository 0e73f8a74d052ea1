#include "pages.h"

#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include <cerrno>

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#endif

namespace layoutgen {

static size_t PageSize() { return sysconf(_SC_PAGESIZE); }

// Not std::make_shared, which would need a newer libstdc++ than Node does.
std::shared_ptr<Pages> Pages::OfFile(int fd, uint64_t offset, size_t length, bool writable) {
  const size_t lead = offset % PageSize();
  void* start = mmap(nullptr, lead + length, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, fd, offset - lead);
  return start == MAP_FAILED ? nullptr : std::shared_ptr<Pages>(new Pages(start, lead, length, false));
}

std::shared_ptr<Pages> Pages::OfSegment(int id, uint64_t offset, size_t length, bool writable) {
  void* start = shmat(id, nullptr, writable ? 0 : SHM_RDONLY);
  return start == MAP_FAILED ? nullptr : std::shared_ptr<Pages>(new Pages(start, offset, length, true));
}

Pages::Pages(void* start, size_t lead, size_t length, bool is_segment)
    : start_(static_cast<uint8_t*>(start)), lead_(lead), length_(length), is_segment_(is_segment) {
  guard_.emplace(start, lead + length);
}

Pages::~Pages() {
  if (events_ >= 0) close(events_);
  const bool was_replaced = is_blank_ || faulted();
  // Before the unmapping, after which the addresses may be someone else's.
  guard_.reset();
  if (is_segment_) shmdt(start_);
  if (!is_segment_ || was_replaced) munmap(start_, lead_ + length_);
}

void Pages::AskForHugePages() const { madvise(start_, lead_ + length_, MADV_HUGEPAGE); }

void Pages::Prefault(size_t offset, size_t length) const {
  const size_t page = PageSize();
  uint8_t* const first = start_ + (lead_ + offset) / page * page;
  uint8_t* const end = At<uint8_t>(offset + length);
  // Before Linux 5.14 there is no such advice, and advice for no bytes tells that from a mapping that declines it.
  if (madvise(first, end - first, MADV_POPULATE_READ) == 0 || madvise(first, 0, MADV_POPULATE_READ) == 0) return;
  for (const volatile uint8_t* byte = first; byte < end && !faulted(); byte += page) static_cast<void>(*byte);
}

bool Pages::MakeHeadWritable(int fd, size_t length) const {
  return mmap(start_, length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0) != MAP_FAILED;
}

void Pages::Blank() {
  const int flags = MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  is_blank_ = mmap(start_, lead_ + length_, PROT_READ | PROT_WRITE, flags, -1, 0) != MAP_FAILED;
}

bool Pages::ListenTo(int fd) {
  // By edge, since a descriptor stays readable while its next record is still being written. The mapping keeps the file
  // open, and so in the set, after the descriptor is closed.
  epoll_event event = {EPOLLIN | EPOLLET, {}};
  events_ = epoll_create1(EPOLL_CLOEXEC);
  return events_ >= 0 && epoll_ctl(events_, EPOLL_CTL_ADD, fd, &event) == 0;
}

bool Pages::TakeEvent(int timeout_ms) const {
  epoll_event event;
  return events_ >= 0 && epoll_wait(events_, &event, 1, timeout_ms) > 0;
}

}  // namespace layoutgen
