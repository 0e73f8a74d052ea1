#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include "truncation-guard.h"

namespace layoutgen {

// Part of a file or of a System V segment, mapped shared. Threads that touch it hold it, so it is unmapped only after
// the last of them.
class Pages {
 public:
  // Both give null on failure, with errno set. The offset need not be a multiple of the page size.
  static std::shared_ptr<Pages> OfFile(int fd, uint64_t offset, size_t length, bool writable);
  static std::shared_ptr<Pages> OfSegment(int id, uint64_t offset, size_t length, bool writable);

  Pages(void* start, size_t lead, size_t length, bool is_segment);
  ~Pages();

  template <typename T>
  T* At(size_t offset) const {
    return reinterpret_cast<T*>(start_ + lead_ + offset);
  }
  size_t length() const { return length_; }
  bool faulted() const { return guard_->faulted(); }

  // A hint, which a kernel may decline. It must come before any page is touched.
  void AskForHugePages() const;
  // Maps the pages of this stretch now, so that no later access waits for one.
  void Prefault(size_t offset, size_t length) const;
  // For pages whose device lets only the first few be written. False on failure, with errno set, as below.
  bool MakeHeadWritable(int fd, size_t length) const;
  // Lets go of the file, and leaves zeros at its addresses.
  void Blank();

  // From now on, a sleeper waits for the descriptor to announce input, instead of polling.
  bool ListenTo(int fd);
  // A descriptor that is readable while an announcement waits, or -1.
  int events() const { return events_; }
  bool TakeEvent(int timeout_ms) const;

 private:
  uint8_t* start_;
  size_t lead_, length_;
  bool is_segment_;
  bool is_blank_ = false;
  int events_ = -1;
  std::optional<TruncationGuard> guard_;
};

}  // namespace layoutgen
