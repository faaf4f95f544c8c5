// Runs one build of the program on many inputs, natively and with its output kept.
//
// The program is started once and forked for each input, which costs a fraction of a replay.
#pragma once

#include "debugger/launch/options.h"
#include "support/cancellation.h"

#include <memory>
#include <optional>

namespace breakpath::debugger {

class Launch;

class ForkServer {
public:
  struct Run {
    /// Not zero if a signal ended the program.
    int signal = 0;
    int exitStatus = 0;
    /// Standard output and standard error, interleaved.
    std::string output;
    /// Whether it looked at a file that is neither input nor its own.
    bool sawUsersFiles = false;
  };

  explicit ForkServer(LaunchOptions options);
  ~ForkServer();

  /// Nothing if the program has not ended after `patience`, or by the time that the user
  /// interrupts. Throws UserError if it cannot start.
  std::optional<Run> run(const Input& input, std::chrono::milliseconds patience,
                         const Cancellation& cancellation = {});
  /// The next run has a new start, and so other addresses where those are random.
  void restart();

private:
  LaunchOptions options_;
  std::unique_ptr<Launch> launch_;
};

} // namespace breakpath::debugger
