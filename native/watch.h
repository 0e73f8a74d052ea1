#pragma once

#include <memory>

#include "pages.h"
#include "threads.h"

namespace layoutgen {

// A wait for a word of shared memory to change.
struct Watch {
  std::shared_ptr<Pages> pages;
  int32_t* word;
  int32_t seen;
  // A word to raise and sleep on, which whoever changes `word` clears and wakes. Without it, the pages' events are
  // waited for, and without those `word` is polled.
  int32_t* flag;
  int32_t raised;
  // The flag is another program's futex, which has that value already.
  bool is_raised;
  Clock::time_point start = Clock::now();

  void Begin() const;
  bool IsOver() const;
  // How long one may sleep now before looking again.
  nanoseconds LongestNap(Clock::time_point now) const;
};

// Blocks this thread. It may return early.
void Sleep(const Watch& watch, nanoseconds timeout);

}  // namespace layoutgen
