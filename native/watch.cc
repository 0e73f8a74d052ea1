#include "watch.h"

#include <algorithm>

namespace layoutgen {

// A waker pays for no fence, so it can miss a flag that is just being raised. The first nap is short to cover that.
constexpr nanoseconds kFirstNap = 200us;
constexpr nanoseconds kShortestPoll = 50us;
constexpr nanoseconds kLongestPoll = 1ms;
constexpr nanoseconds kLongestNap = 1s;

void Watch::Begin() const {
  if (flag != nullptr && !is_raised) __atomic_store_n(flag, raised, __ATOMIC_SEQ_CST);
  // The kernel decides by this thread's cursor whether to send an event.
  else std::atomic_thread_fence(std::memory_order_seq_cst);
}

bool Watch::IsOver() const {
  return Load(word) != seen || (flag != nullptr && Load(flag) != raised) || pages->faulted();
}

nanoseconds Watch::LongestNap(Clock::time_point now) const {
  const nanoseconds elapsed = now - start;
  if (flag != nullptr) return elapsed < kFirstNap ? kFirstNap : kLongestNap;
  return pages->events() >= 0 ? kLongestNap : std::clamp(elapsed / 4, kShortestPoll, kLongestPoll);
}

void Sleep(const Watch& watch, nanoseconds timeout) {
  watch.Begin();
  while (!watch.IsOver()) {
    const auto now = Clock::now();
    const nanoseconds nap = std::min(watch.LongestNap(now), timeout - (now - watch.start));
    if (nap <= 0ns) return;
    if (watch.flag != nullptr) FutexWait(watch.flag, watch.raised, nap);
    else if (watch.pages->events() < 0) Nap(nap);
    else if (watch.pages->TakeEvent(std::chrono::ceil<std::chrono::milliseconds>(nap).count())) return;
  }
}

}  // namespace layoutgen
