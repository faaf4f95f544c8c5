#include "analyzer/commands/comparison.h"

#include <algorithm>

namespace breakpath::analyzer {

void OldTests::runNatively(BehaviourRecorder::Deadline end) {
  // If so many changes are real, the program's addresses are not what differs.
  constexpr unsigned mostRepeats = 20;
  unsigned repeats = 0;
  for (const auto& [name, recorded] : old_.behaviours) {
    const auto test = old_.tests.find(name);
    if (test == old_.tests.end() || test->second.outcome.bug || runs_.contains(name)) continue;
    const std::optional<BehaviourRecorder::Observed> observed =
        recorder_.observe(test->second, end);
    if (!observed) return;
    NativeRun& run = runs_[name] = {*observed};
    if (run.isAs(recorded) || repeats == mostRepeats) continue;
    run.isRepeatable = recorder_.isRepeatable(test->second, run, end);
    repeats = run.isRepeatable ? repeats + 1 : 0;
  }
}

std::pair<suite::Outcome, std::optional<suite::Behaviour>>
OldTests::judge(const std::string& name, const suite::Outcome* checked,
                Comparison& comparison) const {
  const suite::Outcome& old = old_.tests.at(name).outcome;
  const auto record = old_.behaviours.find(name);
  std::optional<suite::Behaviour> before;
  if (record != old_.behaviours.end() && !old.bug) before = record->second;
  const auto run = runs_.find(name);
  if (!checked || (before && run == runs_.end() && !checked->bug))
    comparison.notRun.push_back(name);

  // What a run does after a bug means nothing. But a merged path's test, which has no outcome, may
  // always have gone on to one.
  if (checked && checked->bug && old != suite::Outcome{}) {
    if (old.exitStatus)
      comparison.changes.push_back({name, {describeExit(*old.exitStatus)}, {*checked->bug}});
    return {*checked, std::nullopt};
  }
  if (old.bug) return {checked && checked->exitStatus ? *checked : old, std::nullopt};
  if (run != runs_.end()) {
    const NativeRun& now = run->second;
    comparison.unrepeatable += !now.isRepeatable;
    if (now.isAs(*before) || !now.isRepeatable) return {old, before};
    comparison.changes.push_back({name, *before, now.behaviour});
    return {{old.exitStatus ? now.exitStatus : std::nullopt}, now.behaviour};
  }
  comparison.withoutRecord += !before;
  if (!checked || !checked->exitStatus || !old.exitStatus || *checked == old) return {old, before};
  comparison.changes.push_back(
      {name, {describeExit(*old.exitStatus)}, {describeExit(*checked->exitStatus)}});
  return {*checked, std::nullopt};
}

Comparison OldTests::compare(suite::Suite& suite) const {
  Comparison comparison;
  const auto& replayed = suite.progress.replayed;
  for (const auto& [name, test] : old_.tests) {
    const auto checked = replayed.find(name);
    auto [outcome, behaviour] =
        judge(name, checked == replayed.end() ? nullptr : &checked->second, comparison);
    const auto kept = suite.tests.find(name);
    // The exploration sees a few bugs that a single run does not.
    if (kept == suite.tests.end() || suite.results.isTestOfBug(name)) continue;
    kept->second.outcome = std::move(outcome);
    if (behaviour) suite.behaviours[name] = std::move(*behaviour);
  }
  return comparison;
}

} // namespace breakpath::analyzer
