// A Cancellation ends one run for good. At a prompt, Ctrl-C and time limits end only one command.
#pragma once

#include "support/cancellation.h"

#include <algorithm>

namespace breakpath::step {

class Interruption {
public:
  using Clock = Cancellation::Clock;

  const Cancellation& cancellation() const { return cancellation_; }

  /// For a signal handler.
  void request() {
    isRequested_ = true;
    apply();
  }
  bool isRequested() const { return isRequested_; }
  /// Before each command.
  void forget() {
    isRequested_ = false;
    apply();
  }

  /// While it lives, work is cancelled after this long, if not sooner.
  class Limit {
  public:
    Limit(Interruption& owner, double seconds) : owner_(owner), outer_(owner.deadline_) {
      const std::chrono::duration<double> time(seconds);
      owner.deadline_ =
          std::min(outer_, Clock::now() + std::chrono::duration_cast<Clock::duration>(time));
      owner.apply();
    }
    ~Limit() {
      owner_.deadline_ = outer_;
      owner_.apply();
    }

  private:
    Interruption& owner_;
    Clock::time_point outer_;
  };

  /// While it lives, nothing is cancelled.
  class Hold {
  public:
    explicit Hold(Interruption& owner) : owner_(owner) { ++owner.holds_, owner.apply(); }
    ~Hold() { --owner_.holds_, owner_.apply(); }

  private:
    Interruption& owner_;
  };

private:
  void apply() {
    cancellation_.setDeadline(holds_ > 0 ? Clock::time_point::max() : deadline_.load());
    if (holds_ == 0 && isRequested_) cancellation_.setDeadline({});
  }

  Cancellation cancellation_;
  std::atomic<bool> isRequested_ = false;
  std::atomic<int> holds_ = 0;
  std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();
};

} // namespace breakpath::step
