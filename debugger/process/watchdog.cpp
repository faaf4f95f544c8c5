#include "debugger/process/watchdog.h"

#include "debugger/launch/proc_files.h"
#include "support/periodic.h"

#include <csignal>
#include <utility>

#include <fmt/core.h>

namespace breakpath::debugger {
namespace {

constexpr std::chrono::milliseconds period{10};
/// Its sleeps are over at once and nothing reaches it from outside, so such a wait has no end.
constexpr unsigned looksUntilBlocked = 100;

} // namespace

Watchdog::Watchdog(const LaunchOptions& options, const Cancellation& cancellation)
    : hangLimit_(options.hangLimit), memoryLimit_(options.memoryLimit), cancellation_(cancellation),
      thread_(periodically(period, mutex_, [this] { patrol(); })) {}

std::chrono::milliseconds Watchdog::exchangeHangLimit(std::chrono::milliseconds limit) {
  const std::lock_guard lock(mutex_);
  return std::exchange(hangLimit_, limit);
}

void Watchdog::patrol() {
  if (pid_ == 0) return;
  noteWhetherAsleep();
  if (judge()) kill(pid_, SIGSTOP);
}

void Watchdog::noteWhetherAsleep() {
  if (looksAsleep_ >= looksUntilBlocked) return;
  const std::string status = readProcFile(pid_, "status");
  const uint64_t waits = numberAfter(status, "voluntary_ctxt_switches:", 10);
  const bool isSameWait = std::exchange(waits_, waits) == waits;
  looksAsleep_ =
      isSameWait && status.find("\nState:\tS") != std::string::npos ? looksAsleep_ + 1 : 0;
}

std::optional<Stop> Watchdog::judge() const {
  if (cancellation_.requested()) return Stop{Stop::Cancelled};
  if (numberAfter(readProcFile(pid_, "status"), "RssAnon:", 10) > memoryLimit_ >> 10)
    return Stop{.reason = Stop::Lost,
                .detail = fmt::format("the program uses more than {} MiB", memoryLimit_ >> 20)};
  if (Cancellation::Clock::now() - start_ >= hangLimit_ || looksAsleep_ >= looksUntilBlocked)
    return Stop{Stop::Hung};
  return std::nullopt;
}

Watchdog::Watch::Watch(Watchdog& watchdog, int pid) : watchdog_(watchdog) {
  const std::lock_guard lock(watchdog.mutex_);
  watchdog.pid_ = pid;
  watchdog.looksAsleep_ = 0;
  watchdog.start_ = Cancellation::Clock::now();
}

Watchdog::Watch::~Watch() {
  const std::lock_guard lock(watchdog_.mutex_);
  watchdog_.pid_ = 0;
}

std::optional<Stop> Watchdog::Watch::verdict() const { return watchdog_.judge(); }

} // namespace breakpath::debugger
