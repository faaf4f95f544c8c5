#include "analyzer/ledger.h"

#include "analyzer/survey/source_text.h"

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
  if (const auto source = SourceText::read(bug.location.file))
    bug.sourceLine = source->lineWithoutBlanks(bug.location.caret.line);
  return bug;
}

} // namespace

bool Ledger::wantsFinding(interp::BugKind kind, const ir::Place& place) {
  constexpr unsigned mostAttempts = 8;
  const BugKey key{kind, place.file, place.caret.line};
  return !confirmed_.contains(key) && attempts_[key]++ < mostAttempts;
}

bool Ledger::isNewPath(const interp::State& state, uint64_t ending) {
  return !state.forkedOutsideSource || splitPaths_.insert(state.decisions + ending).second;
}

void Ledger::countPath(const interp::State& state, uint64_t ending, SplitPath path) {
  ++results().statistics.paths;
  results().statistics.merged += path.isMerged;
  if (state.forkedOutsideSource)
    suite_.progress.splitPaths.emplace(state.decisions + ending, std::move(path));
}

std::string Ledger::addTest(debugger::Input input, Outcome outcome) {
  Test test = blank_;
  test.input = std::move(input);
  test.outcome = std::move(outcome);
  return suite_.add(std::move(test));
}

std::string Ledger::addExit(const interp::State& state, debugger::Input input,
                            std::optional<int> status) {
  if (!isNewPath(state, 0)) return "";
  std::string test = addTest(std::move(input), {status});
  countPath(state, 0, {test});
  return test;
}

std::string Ledger::addBug(const interp::State& state, debugger::Input input, interp::BugKind kind,
                           const ir::Place& place, std::optional<interp::Finding> finding,
                           bool isInRange, std::vector<Bug::Step> path) {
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
  Bug& bug = results().bugs.emplace_back(describe(program_, std::move(*finding)));
  bug.test = test;
  bug.path = std::move(path);
  observer_.found(bug);
  return test;
}

std::string Ledger::addMerge(const interp::State& state, std::optional<debugger::Input> input) {
  if (isNewPath(state, 1)) countPath(state, 1, {.isMerged = true});
  // A test that covers a new branch stays, even if another part has the same path.
  return input ? addTest(std::move(*input), {}) : "";
}

void Ledger::addGap(const interp::Gap& gap) {
  const bool isDivergence = gap.kind == interp::Gap::Divergence;
  results().statistics.divergences += isDivergence;
  const ir::Place place = gap.place.value_or(ir::Place{});
  if (!gaps_.emplace(gap.kind, isDivergence ? "" : gap.what, place.file, place.caret.line).second)
    return;
  results().shortfalls.push_back({gapNames.at(gap.kind), gap.what});
  if (gap.place) results().shortfalls.back().location = locate(program_, place);
}

void Ledger::addUnchecked(ir::StatementId statement) {
  const ir::Place& place = program_.statements[statement].place;
  if (uncheckedLines_.emplace(place.file, place.begin.line).second)
    results().unchecked.push_back(locate(program_, place));
}

} // namespace breakpath::analyzer
