#include "analyzer/commands/behaviours.h"

#include "support/error.h"
#include "support/signals.h"
#include "support/stopwatch.h"

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using Clock = Cancellation::Clock;

/// A program that prints its own name behaves the same wherever it was built.
std::string without(std::string_view output, std::string_view name) {
  std::string rest;
  for (size_t at = 0; (at = output.find(name)) != std::string::npos;
       output.remove_prefix(at + name.size()))
    rest += output.substr(0, at);
  return rest.append(output);
}

} // namespace

std::string describeExit(int status) { return fmt::format("exit status {}", status); }

BehaviourRecorder::BehaviourRecorder(const std::filesystem::path& binary,
                                     std::chrono::duration<double> budget,
                                     const Cancellation& cancellation, suite::Warn warn)
    : binary_(std::filesystem::absolute(binary)),
      end_(start_ + std::chrono::duration_cast<Clock::duration>(budget)),
      cancellation_(cancellation), warn_(std::move(warn)) {}

std::optional<BehaviourRecorder::Observed> BehaviourRecorder::observe(const suite::Test& test) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(end_ - Clock::now());
  if (left.count() <= 0 || cancellation_.interrupted()) return std::nullopt;
  if (!forkServer_ || launch_.arguments != test.arguments ||
      launch_.inputFunctions != test.inputFunctions) {
    launch_ = {binary_, test.arguments, test.inputFunctions};
    forkServer_.emplace(launch_);
  }
  std::optional<debugger::ForkServer::Run> run;
  try {
    run = forkServer_->run(test.input, std::min(left, launch_.hangLimit));
  } catch (const UserError& error) {
    // What the exploration found is still worth writing.
    warn_(fmt::format("the tests cannot run natively: {}", error.what()));
    end_ = Clock::now();
    return std::nullopt;
  }
  if (!run) return left < launch_.hangLimit ? std::nullopt : std::optional(Observed{{"a hang"}});
  // A failed assertion prints its line, which moves.
  if (run->signal != 0) return Observed{{nameOfSignal(run->signal)}};
  return Observed{
      {describeExit(run->exitStatus), suite::shortHash(without(run->output, binary_.native()))},
      run->exitStatus};
}

void BehaviourRecorder::recordMissing(suite::Suite& suite) {
  for (const auto& [name, test] : suite.tests) {
    if (test.outcome.bug || suite.behaviours.contains(name)) continue;
    std::optional<Observed> observed = observe(test);
    if (!observed) break;
    suite.behaviours[name] = std::move(observed->behaviour);
  }
  suite.results.seconds["native"] += inSeconds(Clock::now() - start_);
}

void runFindingsOnUsersBinary(const Target& target, const Cancellation& cancellation,
                              suite::Suite& suite) {
  constexpr std::chrono::seconds patience{2};
  if (!target.build().isCopy()) return;
  for (suite::Finding& bug : suite.results.bugs) {
    const auto test = suite.tests.find(bug.test);
    if (test == suite.tests.end() || cancellation.interrupted() || !bug.inOwnBinary.empty())
      continue;
    std::string ending;
    try {
      debugger::ForkServer server({std::filesystem::absolute(target.usersBinary()),
                                   test->second.arguments, test->second.inputFunctions});
      const auto run = server.run(test->second.input, patience);
      ending = !run ? fmt::format("has not ended after {} s", patience.count())
               : run->signal != 0
                   ? "is killed by " + nameOfSignal(run->signal)
                   : "does not crash, and ends with " + describeExit(run->exitStatus);
    } catch (const UserError& error) {
      ending = fmt::format("cannot be run: {}", error.what());
    }
    bug.inOwnBinary = fmt::format("{} itself {}", target.usersBinary().filename().string(), ending);
  }
}

} // namespace breakpath::analyzer
