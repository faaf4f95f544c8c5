// libFuzzer at work on an instrumented copy of the program, in a process that runs only during its
// turns and is started again when it dies.
//
//     Fuzzer fuzzer({launch, copy.library(), folder, parts});
//     fuzzer.give(solved);
//     for (const Input& input : fuzzer.runFor(50ms).suspects) ...
//
// Nothing that it says is believed: its inputs are only worth running.
#pragma once

#include "debugger/launch/options.h"
#include "debugger/runtime/fuzzing.h"
#include "support/cancellation.h"

#include <deque>
#include <memory>
#include <optional>
#include <set>

namespace breakpath::debugger {

class Launch;

/// One part of the input that the fuzzer may change.
struct FuzzedPart {
  /// A string's bytes do not count. With neither, it is standard input.
  std::optional<InputString> string;
  std::string function;
  /// Of each result of the function.
  unsigned bits = 8;
  bool isOptional = false;
  /// In bytes.
  uint64_t least = 0, greatest = 0;
  unsigned weight = 1;

  bool operator==(const FuzzedPart&) const = default;
};

class Fuzzer {
public:
  struct Options {
    /// `program` is only the name that the program sees. The strings are not used.
    LaunchOptions launch;
    std::filesystem::path library;
    /// The fuzzers that share this folder, and have the same parts, share their corpus.
    std::filesystem::path folder;
    /// Strings come in the order of their sources.
    std::vector<FuzzedPart> parts;
    /// Constants of the program, for mutations to use.
    std::vector<std::string> dictionary;
  };
  struct Harvest {
    /// They crash, hang or fail a check of the sanitizer.
    std::vector<Input> suspects;
    /// They took an edge that no input took before.
    std::vector<Input> pioneers;
    /// They did something else that was new, such as more turns of a loop.
    std::vector<Input> corpus;
    uint64_t runs = 0;
  };

  /// Throws UserError if the input cannot be packed.
  explicit Fuzzer(Options options);
  ~Fuzzer();

  void give(const Input& input);
  /// Returns early with a suspect. Throws UserError if the program does not start.
  Harvest runFor(std::chrono::milliseconds turn);

private:
  using Clock = Cancellation::Clock;

  std::string pack(const Input& input) const;
  Input unpack(std::string_view packed) const;
  void start();
  void handOver();
  /// False if it has ended, or must be ended.
  bool watch(std::chrono::nanoseconds elapsed, Harvest& harvest);
  void collect(Harvest& harvest);
  void collectCorpus(Harvest& harvest);

  Options options_;
  std::filesystem::path corpus_, mailboxFile_;
  runtime::Layout layout_{};
  std::shared_ptr<runtime::Mailbox> mailbox_;
  std::unique_ptr<Launch> launch_;
  std::deque<std::string> toGive_;
  /// The inputs that were given or collected, by their names in the corpus.
  std::set<std::string> known_;

  uint64_t runsAtStart_ = 0, runsSeen_ = 0, interruptions_ = 0, turnsSinceListing_ = 0;
  uint64_t corpusAtStart_ = 0;
  /// In a row, in which it did not get past its corpus.
  unsigned futileStarts_ = 0;
  /// How long the current input has run, and after how long one is given up.
  std::chrono::nanoseconds stalled_{0}, patience_ = std::chrono::milliseconds(20);
};

} // namespace breakpath::debugger
