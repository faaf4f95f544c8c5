#include "analyzer/executor/results_recorder.h"

#include "suite/source_text.h"

#include <array>

namespace breakpath::analyzer {
namespace {

/// In the order of Incompleteness::Kind.
constexpr std::array reasonNames{
    "fixed-value",         "solver", "divergence",  "unconfirmed-finding",
    "uninitialized-value", "hang",   "unsupported", "limit"};

suite::Bug describe(const ir::Program& program, interp::Finding finding) {
  suite::Bug bug{std::string(nameOf(finding.kind)), finding.cwe,
                 suite::locate(program, finding.place), std::move(finding.message)};
  if (finding.object) {
    bug.object = {finding.object->name, finding.object->size};
    if (finding.object->declared)
      bug.object->declared = suite::locate(program, *finding.object->declared);
  }
  for (const interp::Finding::Call& call : finding.stack)
    bug.stack.push_back({call.function, suite::locate(program, call.place)});
  bug.input = std::move(finding.input);
  if (const auto source = suite::SourceText::read(bug.location.file))
    bug.sourceLine = source->lineWithoutBlanks(bug.location.caret.line);
  return bug;
}

} // namespace

bool ResultsRecorder::wantsFinding(interp::BugKind kind, const ir::Place& place) {
  constexpr unsigned mostAttempts = 8;
  const BugKey key{kind, place.file, place.caret.line};
  return !confirmed_.contains(key) && attempts_[key]++ < mostAttempts;
}

bool ResultsRecorder::isNewPath(const interp::State& state, uint64_t ending) {
  return !state.forkedOutsideSource || splitPaths_.insert(state.decisions + ending).second;
}

void ResultsRecorder::countPath(const interp::State& state, uint64_t ending,
                                suite::SplitPath path) {
  ++results().statistics.paths;
  results().statistics.merged += path.isMerged;
  if (state.forkedOutsideSource)
    suite_.progress.splitPaths.emplace(state.decisions + ending, std::move(path));
}

std::string ResultsRecorder::addTest(debugger::Input input, suite::Outcome outcome) {
  suite::Test test = blank_;
  test.input = std::move(input);
  test.outcome = std::move(outcome);
  return suite_.add(std::move(test));
}

std::string ResultsRecorder::addExit(const interp::State& state, debugger::Input input,
                                     std::optional<int> status) {
  if (!isNewPath(state, 0)) return "";
  std::string test = addTest(std::move(input), {status});
  countPath(state, 0, {test});
  return test;
}

std::string ResultsRecorder::addBug(const interp::State& state, debugger::Input input,
                                    interp::BugKind kind, const ir::Place& place,
                                    std::optional<interp::Finding> finding, bool isInRange,
                                    std::vector<suite::Bug::Step> path) {
  const BugKey key{kind, place.file, place.caret.line};
  const uint64_t ending =
      uint64_t{place.caret.line} << 32 | place.caret.column << 8 | uint64_t(kind);
  const bool counts = isInRange && isNewPath(state, ending);
  if (finding) confirmed_.insert(key);
  std::string test;
  if (finding || (counts && confirmed_.contains(key)))
    test = addTest(std::move(input), {.bug = std::string(nameOf(kind))});
  if (counts) countPath(state, ending, {test});
  if (!finding) return test;
  suite::Bug& bug = results().bugs.emplace_back(describe(program_, std::move(*finding)));
  bug.test = test;
  bug.path = std::move(path);
  observer_.found(bug);
  return test;
}

std::string ResultsRecorder::addMerge(const interp::State& state,
                                      std::optional<debugger::Input> input) {
  if (isNewPath(state, 1)) countPath(state, 1, {.isMerged = true});
  // A test that covers a new branch stays, even if another part has the same path.
  return input ? addTest(std::move(*input), {}) : "";
}

void ResultsRecorder::addIncompleteness(const interp::Incompleteness& reason) {
  const bool isDivergence = reason.kind == interp::Incompleteness::Divergence;
  results().statistics.divergences += isDivergence;
  const ir::Place place = reason.place.value_or(ir::Place{});
  if (!knownReasons_
           .emplace(reason.kind, isDivergence ? "" : reason.what, place.file, place.caret.line)
           .second)
    return;
  results().incompleteBecause.push_back({reasonNames.at(reason.kind), reason.what});
  if (reason.place) results().incompleteBecause.back().location = suite::locate(program_, place);
}

void ResultsRecorder::addUnchecked(ir::StatementId statement) {
  const ir::Place& place = program_.statements[statement].place;
  if (uncheckedLines_.emplace(place.file, place.begin.line).second)
    results().unchecked.push_back(suite::locate(program_, place));
}

} // namespace breakpath::analyzer
