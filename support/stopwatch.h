#pragma once

#include <chrono>

namespace breakpath {

inline double inSeconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double>(time).count();
}

/// Adds the time for which it lives to a total.
class Stopwatch {
public:
  explicit Stopwatch(std::chrono::nanoseconds& total) : total_(total) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { total_ += std::chrono::steady_clock::now() - start_; }

private:
  std::chrono::nanoseconds& total_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

} // namespace breakpath
