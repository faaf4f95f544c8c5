#include "analyzer/observers/results_recorder.h"

#include "analyzer/observers/finding_details.h"
#include "solver/terms/walk.h"

namespace breakpath::analyzer {
namespace {

uint64_t bytesOfInputIn(solver::Expr formula) {
  std::unordered_set<uint32_t> seen;
  uint64_t bytes = 0;
  solver::walk(
      formula, [&](solver::Expr each) { return seen.contains(each.id()); },
      [&](solver::Expr each) {
        seen.insert(each.id());
        if (each.op() == solver::Op::Variable) bytes += (each.width() + 7) / 8;
      });
  return bytes;
}

} // namespace

bool ResultsRecorder::isNewPath(const interp::State& state, uint64_t ending) {
  return !state.forkedOutsideSource || splitPaths_.insert(state.decisions + ending).second;
}

void ResultsRecorder::countPath(const interp::State& state, uint64_t ending,
                                suite::SplitPath path) {
  ++suite_.results.statistics.paths;
  suite_.results.statistics.merged += path.isMerged;
  if (state.forkedOutsideSource)
    suite_.progress.splitPaths.emplace(state.decisions + ending, std::move(path));
}

void ResultsRecorder::addTest(Leaf& leaf, debugger::Input input, suite::Outcome outcome) {
  leaf.test = suite_.add(blank_.with(std::move(input), std::move(outcome)));
  if (leaf.state.coversNewBranch) suite_.keepFor(suite::Purpose::Branch, leaf.test);
  callbacks_.tested(leaf.test, suite_.tests.at(leaf.test));
}

/// That of the old test which ends at this leaf, if it is still a test that this run could write.
std::optional<debugger::Input> ResultsRecorder::oldInputOf(const Leaf& leaf) const {
  const suite::Test* old = leaf.seeds.test;
  if (old == nullptr) return std::nullopt;
  suite::Test test =
      blank_.with(environment_.inputs.valuesOf(*leaf.seeds.seed, leaf.state.input), old->outcome);
  // Results that no call takes do no harm, and those that are missing are zero.
  test.input.results = old->input.results;
  return test == *old ? std::optional(std::move(test.input)) : std::nullopt;
}

void ResultsRecorder::ended(const Path&, const interp::Ending& ending, Leaf& leaf) {
  if (ending.reason == interp::Ending::Merged) addMerge(leaf);
  if (ending.reason == interp::Ending::Exited && leaf.seeds.isWanted)
    addExit(leaf, ending.exitStatus);
  if (ending.reason == interp::Ending::Abandoned && leaf.state.coversNewBranch)
    suite_.addProvisional(blank_.with(inputOf(leaf)));
}

void ResultsRecorder::addExit(Leaf& leaf, std::optional<int> status) {
  if (!isNewPath(leaf.state, 0)) return;
  debugger::Input own = inputOf(leaf);
  std::optional<debugger::Input> old = oldInputOf(leaf);
  if (!old || *old == own)
    addTest(leaf, std::move(own), {status});
  else
    addTest(leaf, std::move(*old), {});
  countPath(leaf.state, 0, {leaf.test});
}

void ResultsRecorder::addMerge(Leaf& leaf) {
  // They only spare the solver after a change, so a suite need not keep all.
  constexpr uint64_t mostMergedValues = 200'000;
  constexpr size_t leastCounted = 20;
  std::optional<debugger::Input> input = oldInputOf(leaf);
  if (!input && leaf.state.coversNewBranch) input = inputOf(leaf);
  if (mergedValues_ <= mostMergedValues && !input) {
    suite::Assignment values =
        assignmentOf(environment_.terms, leaf.seeds.seed ? *leaf.seeds.seed : leaf.state.model);
    mergedValues_ += std::max(values.size(), leastCounted);
    suite_.mergedInputs.insert(std::move(values));
  }
  if (isNewPath(leaf.state, 1)) countPath(leaf.state, 1, {.isMerged = true});
  // A test that covers a new branch stays, even if another part has the same path.
  if (input) addTest(leaf, std::move(*input), {});
}

/// A path that lies outside the range is not counted, though its finding is kept.
void ResultsRecorder::reachedBug(const Path&, BugLeaf& leaf) {
  const uint64_t ending =
      uint64_t{leaf.place.caret.line} << 32 | leaf.place.caret.column << 8 | uint64_t(leaf.kind);
  const bool counts = leaf.seeds.isWanted && isNewPath(leaf.state, ending);
  // A finding is described and confirmed for its own input, so no old test can stand in.
  std::optional<debugger::Input> old = leaf.finding ? std::nullopt : oldInputOf(leaf);
  if (leaf.finding || (counts && leaf.isConfirmed))
    addTest(leaf, old ? std::move(*old) : inputOf(leaf), suite::outcomeAt(leaf.kind));
  if (counts) countPath(leaf.state, ending, {leaf.test});
  if (!leaf.finding) return;
  suite::Finding finding = *leaf.finding;
  finding.test = leaf.test;
  finding.sourceLine = sourceLineOf(finding);
  suite_.addFinding(finding);
  callbacks_.found(finding);
}

void ResultsRecorder::incomplete(const Path*, const interp::Incompleteness& reason, bool isFirst) {
  suite_.results.statistics.divergences += reason.kind == interp::Incompleteness::Divergence;
  if (isFirst) suite_.results.incompleteBecause.push_back(reason);
}

void ResultsRecorder::concretized(const Path& path, solver::Expr holds) {
  const ir::Function* callee =
      path.state.frames.empty() ? nullptr
                                : path.state.frames.back()->namedCallee(environment_.image.program);
  if (callee && !callee->hasSource())
    suite_.results.addConcretizedInput({callee->name, 1, bytesOfInputIn(holds)});
}

} // namespace breakpath::analyzer
