#include "ticker.h"

#include <endian.h>

namespace layoutgen {

using namespace std::chrono;

Ticker::Ticker(uint64_t* word, bool big_endian, milliseconds period)
    : thread_([this, word, big_endian, period] {
        std::unique_lock lock(mutex_);
        while (!stop_.wait_for(lock, period, [this] { return stopping_; })) {
          const uint64_t now = duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
          __atomic_store_n(word, big_endian ? htobe64(now) : htole64(now), __ATOMIC_RELEASE);
        }
      }) {}

Ticker::~Ticker() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  stop_.notify_one();
  thread_.join();
}

}  // namespace layoutgen
