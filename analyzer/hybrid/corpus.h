// Judges inputs by running them. One that takes a new branch becomes a provisional test, and one
// with a new bug is shortened, confirmed and reported.
#pragma once

#include "analyzer/hybrid/input_runner.h"
#include "suite/suite.h"

namespace breakpath::analyzer {

class Corpus {
public:
  /// `blank` is what all tests of this run have in common. The references must outlive it.
  Corpus(InputRunner& runner, suite::Test blank, size_t numberBytes, suite::Suite& suite,
         std::function<void(const suite::Finding&)> found)
      : runner_(runner), blank_(std::move(blank)), numberBytes_(numberBytes), suite_(suite),
        found_(std::move(found)) {}

  /// Runs it for at most `work` nodes. An input that a finding once had is short already.
  InputRunner::Run judge(const debugger::Input& input, uint64_t work, bool isShort = false);
  /// Makes its input a provisional test, unless it has a bug that is not confirmed.
  void keep(const InputRunner::Run& run);
  bool isConfirmed(const BugKey& bug) const { return confirmed_.contains(bug); }
  /// The inputs that did something new on the way to a shorter one.
  std::vector<InputRunner::Run> takeByProducts() { return std::exchange(byProducts_, {}); }

  uint64_t runs() const { return runs_; }

private:
  debugger::Input shortest(const InputRunner::Run& failing);
  void report(const debugger::Input& input, uint64_t work);
  std::string addTest(const debugger::Input& input, suite::Outcome outcome);

  InputRunner& runner_;
  suite::Test blank_;
  /// At the start of standard input, from which a driver takes its numbers.
  size_t numberBytes_;
  suite::Suite& suite_;
  std::function<void(const suite::Finding&)> found_;
  std::map<BugKey, unsigned> attempts_;
  std::set<BugKey> confirmed_;
  std::vector<InputRunner::Run> byProducts_;
  uint64_t runs_ = 0;
};

} // namespace breakpath::analyzer
