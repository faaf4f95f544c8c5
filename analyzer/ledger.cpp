#include "analyzer/ledger.h"

#include <array>

namespace breakpath::analyzer {
namespace {

/// In the order of Gap::Kind.
constexpr std::array gapNames{"fixed-value",         "solver", "divergence",  "unconfirmed-finding",
                              "uninitialized-value", "hang",   "unsupported", "limit"};

Bug describe(const ir::Program& program, interp::Finding finding) {
  Bug bug{std::string(nameOf(finding.kind)), finding.cwe, locate(program, finding.place),
          std::move(finding.message)};
  if (finding.object) {
    bug.object = {finding.object->name, finding.object->size};
    if (finding.object->declared) bug.object->declared = locate(program, *finding.object->declared);
  }
  for (const interp::Finding::Call& call : finding.stack)
    bug.stack.push_back({call.function, locate(program, call.place)});
  bug.input = std::move(finding.input);
  return bug;
}

} // namespace

bool Ledger::wantsFinding(interp::BugKind kind, const ir::Place& place) {
  constexpr unsigned mostAttempts = 8;
  const BugKey key{kind, place.file, place.caret.line};
  return !confirmed_.contains(key) && attempts_[key]++ < mostAttempts;
}

bool Ledger::countPath(const interp::State& state, uint64_t ending) {
  if (state.forkedOutsideSource && !splitPaths_.insert(state.decisions + ending).second)
    return false;
  ++results_.statistics.paths;
  return true;
}

std::string Ledger::addTest(debugger::Input input, Outcome outcome) {
  Test test = blank_;
  test.input = std::move(input);
  test.outcome = std::move(outcome);
  std::string name = suite_.add(test);
  results_.statistics.tests = results_.statistics.testsAdded = suite_.size();
  return name;
}

void Ledger::addExit(const interp::State& state, debugger::Input input, std::optional<int> status) {
  if (countPath(state, 0)) addTest(std::move(input), {status});
}

void Ledger::addBug(const interp::State& state, debugger::Input input, interp::BugKind kind,
                    const ir::Place& place, std::optional<interp::Finding> finding) {
  const BugKey key{kind, place.file, place.caret.line};
  const bool isNewPath =
      countPath(state, uint64_t{place.caret.line} << 32 | place.caret.column << 8 | uint64_t(kind));
  if (finding) confirmed_.insert(key);
  if (!finding && (!isNewPath || !confirmed_.contains(key))) return;
  std::string test = addTest(std::move(input), {.bug = std::string(nameOf(kind))});
  if (!finding) return;
  results_.bugs.push_back(describe(program_, std::move(*finding)));
  results_.bugs.back().test = std::move(test);
  observer_.found(results_.bugs.back());
}

void Ledger::addMerge(const interp::State& state, std::optional<debugger::Input> input) {
  results_.statistics.merged += countPath(state, 1);
  if (input) addTest(std::move(*input), {});
}

void Ledger::addGap(const interp::Gap& gap) {
  const bool isDivergence = gap.kind == interp::Gap::Divergence;
  results_.statistics.divergences += isDivergence;
  const ir::Place place = gap.place.value_or(ir::Place{});
  if (!gaps_.emplace(gap.kind, isDivergence ? "" : gap.what, place.file, place.caret.line).second)
    return;
  results_.shortfalls.push_back({gapNames.at(gap.kind), gap.what});
  if (gap.place) results_.shortfalls.back().location = locate(program_, place);
}

void Ledger::addUnchecked(ir::StatementId statement) {
  const ir::Place& place = program_.statements[statement].place;
  if (uncheckedLines_.emplace(place.file, place.begin.line).second)
    results_.unchecked.push_back(locate(program_, place));
}

} // namespace breakpath::analyzer
