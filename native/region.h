#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "truncation-guard.h"

namespace layoutgen {

// Part of a file, mapped shared. Threads that touch it hold it, so it is unmapped only after the last of them.
class Region {
 public:
  struct Options {
    bool writable, prefault, huge_pages;
  };

  // Null on failure, with errno set. The offset need not be a multiple of the page size.
  static std::shared_ptr<Region> Map(int fd, uint64_t offset, size_t length, Options options);

  Region(void* pages, size_t lead, size_t length);
  ~Region();

  template <typename T>
  T* At(size_t offset) const {
    return reinterpret_cast<T*>(static_cast<uint8_t*>(pages_) + lead_ + offset);
  }
  size_t length() const { return length_; }
  bool faulted() const { return guard_->faulted(); }

 private:
  void* pages_;
  size_t lead_, length_;
  std::optional<TruncationGuard> guard_;
};

}  // namespace layoutgen
