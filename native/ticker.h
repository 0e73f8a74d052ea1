#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>

namespace layoutgen {

// Keeps Unix time in milliseconds in a word, from a thread of its own, however busy JavaScript is.
class Ticker {
 public:
  Ticker(uint64_t* word, bool big_endian, std::chrono::milliseconds period);
  ~Ticker();

 private:
  std::mutex mutex_;
  std::condition_variable stop_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace layoutgen
