#pragma once

#include <condition_variable>
#include <thread>

namespace breakpath {

/// A thread that calls `tick` once a period, holding `mutex`. It ends at once when it is destroyed.
template <typename Tick>
std::jthread periodically(std::chrono::milliseconds period, std::mutex& mutex, Tick tick) {
  return std::jthread([period, &mutex, tick](const std::stop_token& stop) {
    std::condition_variable_any stopping;
    std::unique_lock lock(mutex);
    while (!stopping.wait_for(lock, stop, period, [&] { return stop.stop_requested(); })) tick();
  });
}

} // namespace breakpath
