#include "analyzer/commands/behaviours.h"

#include "suite/source_root.h"
#include "suite/trimming.h"
#include "support/error.h"
#include "support/signals.h"

#include <llvm/ADT/StringRef.h>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using Clock = Cancellation::Clock;
using namespace std::chrono_literals;

/// A program that prints its own name behaves the same wherever it was built.
std::string without(std::string_view output, std::string_view name) {
  std::string rest;
  for (size_t at = 0; (at = output.find(name)) != std::string::npos;
       output.remove_prefix(at + name.size()))
    rest += output.substr(0, at);
  return rest.append(output);
}

/// Those of the stack, the heap and the libraries, as `%p` prints them, differ between machines.
std::string withoutAddresses(std::string output) {
  constexpr size_t digits = 12;
  for (size_t at = 0; (at = output.find("0x", at)) != std::string::npos;) {
    at += 2;
    const size_t end = std::min(output.find_first_not_of("0123456789abcdef", at), output.size());
    if (end - at == digits && output[at] >= '5' && output[at] <= '7')
      output.replace(at, digits, "...");
  }
  return output;
}

std::chrono::milliseconds timeUntil(Clock::time_point end) {
  return std::chrono::ceil<std::chrono::milliseconds>(end - Clock::now());
}

/// What follows the exploration must leave time to write, within 2 s of the limit.
Clock::time_point lastMoment(const Cancellation& cancellation) {
  return cancellation.deadline() + 1400ms;
}

} // namespace

std::string describeExit(int status) { return fmt::format("exit status {}", status); }

bool BehaviourRecorder::Observed::isAs(const suite::Behaviour& recorded) const {
  return behaviour.ending == recorded.ending &&
         (behaviour.outputHash == recorded.outputHash || exactHash == recorded.outputHash);
}

BehaviourRecorder::BehaviourRecorder(const std::filesystem::path& binary,
                                     std::filesystem::path sourceRoot,
                                     const Cancellation& cancellation, suite::Warn warn)
    : binary_(std::filesystem::absolute(binary)), sourceRoot_(std::move(sourceRoot)),
      cancellation_(cancellation), warn_(std::move(warn)) {
  // A shorter value, such as "1" or "true", turns up in any output.
  constexpr size_t shortestSecret = 6;
  for (char** entry = environ; *entry; ++entry)
    if (const llvm::StringRef value = llvm::StringRef(*entry).split('=').second;
        value.size() >= shortestSecret)
      inheritedValues_.push_back(value.str());
}

std::optional<std::string> BehaviourRecorder::excerptOf(const std::string& output) const {
  if (std::ranges::any_of(inheritedValues_, [&](const std::string& value) {
        return std::string_view(output).substr(0, excerptSize + value.size()).find(value) !=
               std::string_view::npos;
      }))
    return std::nullopt;
  return output.substr(0, excerptSize);
}

std::optional<BehaviourRecorder::Observed> BehaviourRecorder::observe(const suite::Test& test,
                                                                      Deadline end) {
  const Stopwatch stopwatch(time_);
  const std::chrono::milliseconds left = timeUntil(end);
  if (left.count() <= 0 || hasFailed_ || cancellation_.interrupted()) return std::nullopt;
  if (!forkServer_ || launch_.arguments != test.arguments ||
      launch_.inputFunctions != test.inputFunctions) {
    launch_ = {binary_, test.arguments, test.inputFunctions};
    forkServer_.emplace(launch_);
  }
  std::optional<debugger::ForkServer::Run> run;
  try {
    run = forkServer_->run(test.input, std::min(left, launch_.hangLimit), cancellation_);
  } catch (const UserError& error) {
    // What the exploration finds is still worth writing.
    warn_(fmt::format("the tests cannot run natively: {}", error.what()));
    hasFailed_ = true;
    return std::nullopt;
  }
  if (!run && (left < launch_.hangLimit || cancellation_.interrupted())) return std::nullopt;
  if (!run) return Observed{{"a hang"}};
  // A failed assertion prints its line, which moves.
  if (run->signal != 0) return Observed{{nameOfSignal(run->signal)}};
  const std::string exact = without(run->output, binary_.native());
  const std::string output = withoutAddresses(suite::withoutRoot(exact, sourceRoot_));
  return Observed{{describeExit(run->exitStatus), suite::shortHash(output),
                   run->sawUsersFiles ? std::nullopt : excerptOf(output)},
                  run->exitStatus,
                  suite::shortHash(exact)};
}

bool BehaviourRecorder::isRepeatable(const suite::Test& test, const Observed& observed,
                                     Deadline end) {
  if (!observed.exitStatus) return true;
  forkServer_->restart();
  const std::optional<Observed> again = observe(test, end);
  return !again || again->isAs(observed.behaviour);
}

void BehaviourRecorder::recordMissing(suite::Suite& suite, const suite::RunOptions& options,
                                      Deadline end) {
  // Where the tests have no limit, running all would cost more than finding them.
  constexpr uint64_t mostOfUnlimited = 1000;
  const uint64_t most = suite::mostTests(options) ? suite.tests.size() : mostOfUnlimited;
  for (const bool hasPurpose : {true, false})
    for (const auto& [name, test] : suite.tests) {
      if (!hasPurpose && suite.behaviours.size() >= most) return;
      if (suite.purposes.contains(name) != hasPurpose || test.outcome.bug ||
          suite.behaviours.contains(name))
        continue;
      std::optional<Observed> observed = observe(test, end);
      if (!observed) return;
      suite.behaviours[name] = std::move(observed->behaviour);
    }
}

BehaviourRecorder::Deadline endOfRecording(Clock::time_point start, const suite::Results& results,
                                           const Cancellation& cancellation) {
  // Native work is no reason for more time, since each test would do it all again.
  const auto native = results.seconds.find("native");
  const double spent =
      inSeconds(Clock::now() - start) - (native == results.seconds.end() ? 0 : native->second);
  const std::chrono::duration<double> budget(std::clamp(spent / 2, 0.25, 10.0));
  return std::min(Clock::now() + std::chrono::duration_cast<Clock::duration>(budget),
                  lastMoment(cancellation));
}

void runFindingsOnUsersBinary(const Target& target, const Cancellation& cancellation,
                              suite::Suite& suite) {
  constexpr std::chrono::seconds patience{2};
  if (!target.build().isCopy()) return;
  for (suite::Finding& bug : suite.results.bugs) {
    const auto test = suite.tests.find(bug.test);
    if (test == suite.tests.end() || cancellation.interrupted() || !bug.inOwnBinary.empty())
      continue;
    const auto left =
        std::min<std::chrono::milliseconds>(patience, timeUntil(lastMoment(cancellation)));
    std::string ending;
    try {
      debugger::ForkServer server({std::filesystem::absolute(target.usersBinary()),
                                   test->second.arguments, test->second.inputFunctions});
      const auto run = server.run(test->second.input, std::max(left, 20ms), cancellation);
      if (!run && (left < patience || cancellation.interrupted())) continue;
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
