#include "analyzer/commands/count.h"

#include "analyzer/commands/input_space.h"
#include "analyzer/executor/exploration.h"
#include "analyzer/executor/limits.h"
#include "analyzer/executor/results_recorder.h"
#include "analyzer/executor/searcher.h"
#include "analyzer/target/subject.h"

#include <map>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using interp::Ending;
using interp::Incompleteness;
using interp::State;
using LineKey = std::pair<std::string, uint32_t>;

/// A path that has ended. Those that the interpreter split for its own reasons share `decisions`.
struct Leaf {
  std::vector<solver::Expr> conditions;
  uint64_t decisions = 0;
  Counts::Path path;
  std::optional<std::pair<interp::BugKind, ir::Place>> bug;
  interp::Counters statements;
  interp::Counters nativeStatements;
};

class Census final : private interp::Listener {
public:
  Census(const suite::RunOptions& options, Subject& subject, const Cancellation& cancellation)
      : options_(options), program_(subject.pass->sources.program), cancellation_(cancellation),
        recorder_(program_, blankTest(options), books_, silence_),
        solver_(terms_, options.solver, cancellation),
        interpreter_(subject.pass->sources, subject.pass->analysis, *subject.process, terms_,
                     solver_, options.interpreter, *this, cancellation) {}

  void explore();
  Counts tally();

private:
  void forked(State other, interp::Trace) override {
    searcher_.push({std::move(other)}), ++effort_;
  }
  bool mergesAtDecision(interp::ExecutionContext&) override { return false; }
  bool mergesAtLoop(interp::ExecutionContext&) override { return false; }
  bool isNew(interp::BugKind kind, const ir::Place& place) override {
    return recorder_.wantsFinding(kind, place);
  }
  void endedAtBug(const State& state, interp::BugKind kind, const ir::Place& place,
                  std::optional<interp::Finding> finding) override;
  void incomplete(const Incompleteness& reason) override { recorder_.addIncompleteness(reason); }
  void leftUnchecked(ir::StatementId) override {}

  void addLeaf(const State& state, std::string ending);
  void addLines(const Leaf& leaf, std::map<LineKey, Counts::Line>& lines) const;

  const suite::RunOptions& options_;
  const ir::Program& program_;
  const Cancellation& cancellation_;
  ProgressObserver silence_;
  suite::Suite books_;
  ResultsRecorder recorder_;
  solver::Context terms_;
  solver::Solver solver_;
  interp::Interpreter interpreter_;
  Searcher searcher_;
  uint64_t effort_ = 0;
  size_t firstConditions_ = 0;
  std::vector<Leaf> leaves_;
};

void Census::explore() {
  State first = interpreter_.start();
  firstConditions_ = first.condition.size();
  searcher_.push({std::move(first)});
  while (!searcher_.empty()) {
    auto limit = reachedLimit(options_.limits, cancellation_, leaves_.size());
    if (!limit) limit = reachedMemoryLimit(options_.limits);
    if (limit) return incomplete({Incompleteness::Limit, *limit});
    State state = searcher_.pop(effort_, 0).state;
    const Ending ending = interpreter_.follow(state, {options_.limits.depth}, nullptr);
    if (ending.reason == Ending::Exited)
      addLeaf(state, ending.exitStatus ? fmt::format("exit {}", *ending.exitStatus) : "exit");
    else if (ending.reason == Ending::Suspended)
      incomplete({Incompleteness::Limit, "a path has too many forks (--max-depth)"});
    else if (ending.reason == Ending::Cancelled)
      searcher_.push({std::move(state)});
  }
}

void Census::addLeaf(const State& state, std::string ending) {
  std::vector<solver::Expr> conditions = state.condition.conditions();
  conditions.erase(conditions.begin(), conditions.begin() + firstConditions_);
  leaves_.push_back({std::move(conditions),
                     state.decisions,
                     {{}, std::move(ending), interpreter_.inputOf(state)},
                     {},
                     state.statements,
                     state.nativeStatements});
}

void Census::endedAtBug(const State& state, interp::BugKind kind, const ir::Place& place,
                        std::optional<interp::Finding> finding) {
  recorder_.addBug(state, interpreter_.inputOf(state), kind, place, std::move(finding), false);
  if (!recorder_.isConfirmed(kind, place)) return;
  addLeaf(state, fmt::format("{} at line {}", nameOf(kind), place.caret.line));
  leaves_.back().bug = {kind, place};
  leaves_.back().decisions += std::hash<std::string>()(leaves_.back().path.ending);
}

void Census::addLines(const Leaf& leaf, std::map<LineKey, Counts::Line>& lines) const {
  // For each line, whether the path surely reaches it. Of native code that is not known.
  std::map<LineKey, std::pair<bool, const ir::Place*>> reached;
  for (ir::StatementId id = 0; id < program_.statements.size(); ++id) {
    const ir::Place& place = program_.statements[id].place;
    if ((!leaf.statements[id] && !leaf.nativeStatements[id]) || place.file == ir::none ||
        program_.files[place.file].isSystemHeader)
      continue;
    auto& [isSure, where] = reached[{program_.files[place.file].path, place.begin.line}];
    isSure |= leaf.statements[id] > 0;
    where = &place;
  }
  for (const auto& [key, entry] : reached) {
    Counts::Line& line = lines[key];
    line.location = suite::locate(program_, *entry.second);
    line.inputs.add(entry.first ? leaf.path.inputs : Amount{0, false});
  }
}

Counts Census::tally() {
  std::vector<std::vector<solver::Expr>> conditions;
  conditions.reserve(leaves_.size());
  for (const Leaf& leaf : leaves_) conditions.push_back(leaf.conditions);
  // Counting gets as long again, or a run that used up its time would have nothing to show.
  Cancellation counting;
  counting.setDeadline(Cancellation::Clock::now() + std::chrono::milliseconds(static_cast<int64_t>(
                                                        options_.limits.seconds * 1000)));
  solver::Counter counter(terms_, options_.solver, counting);
  InputSpace space(terms_, interpreter_.inputs(), conditions, counter);

  Counts counts{std::get<solver::BigInteger>(space.count({}))};
  const Amount nothing{0, recorder_.results().isComplete()};
  std::map<uint64_t, size_t> paths;
  std::map<LineKey, Counts::Line> lines;
  std::map<std::pair<LineKey, std::string>, Counts::Bug> bugs;
  for (Leaf& leaf : leaves_) {
    const bool isLate = counting.requested() || cancellation_.interrupted();
    const solver::Count count =
        isLate ? solver::Unknown{"time ran out"} : space.count(leaf.conditions);
    if (const auto* unknown = std::get_if<solver::Unknown>(&count)) {
      incomplete({Incompleteness::SolverGaveUp,
                  fmt::format("a path cannot be counted ({})", unknown->reason)});
      leaf.path.inputs.isExact = false;
    } else {
      leaf.path.inputs.known = std::get<solver::BigInteger>(count);
    }
    const auto [path, isNewPath] = paths.try_emplace(leaf.decisions, counts.paths.size());
    if (isNewPath) counts.paths.push_back({nothing, leaf.path.ending, leaf.path.example});
    counts.paths[path->second].inputs.add(leaf.path.inputs);
    addLines(leaf, lines);
    if (!leaf.bug) continue;
    const Counts::Bug bug{nothing, suite::locate(program_, leaf.bug->second),
                          std::string(nameOf(leaf.bug->first))};
    bugs.try_emplace({{bug.location.file, bug.location.caret.line}, bug.kind}, bug)
        .first->second.inputs.add(leaf.path.inputs);
  }
  for (auto& [key, line] : lines) line.inputs.add(nothing), counts.lines.push_back(std::move(line));
  for (auto& [key, bug] : bugs) counts.bugs.push_back(std::move(bug));
  counts.incompleteBecause = recorder_.results().incompleteBecause;
  return counts;
}

} // namespace

Counts count(suite::RunOptions options, Cancellation& cancellation) {
  options.interpreter.notesStatements = true;
  const Target target = prepare(options, cancellation);
  debugger::checkExecutable(target.binary());
  Subject subject(target.binary(), options, cancellation);
  Census census(options, subject, cancellation);
  census.explore();
  return census.tally();
}

} // namespace breakpath::analyzer
