#include "analyzer/commands/count.h"

#include "analyzer/commands/input_space.h"
#include "analyzer/executor/executor.h"
#include "analyzer/executor/limits.h"
#include "analyzer/exploration.h"
#include "analyzer/searchers/phased.h"
#include "analyzer/target/subject.h"
#include "interp/interpreter.h"

#include <map>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using interp::Ending;
using interp::Incompleteness;
using interp::State;
using LineKey = std::pair<std::string, uint32_t>;

/// A path that has ended. Those that the interpreter split for its own reasons share `decisions`.
struct CountedPath {
  std::vector<solver::Expr> conditions;
  uint64_t decisions = 0;
  Counts::Path path;
  std::optional<std::pair<interp::BugKind, ir::Place>> bug;
  interp::Counters statements;
  interp::Counters nativeStatements;
};

class PathCounter final : private Observer {
public:
  PathCounter(const suite::RunOptions& options, Subject& subject, const Cancellation& cancellation)
      : options_(options), program_(subject.pass->sources.program), cancellation_(cancellation),
        solver_(terms_, options.solver, cancellation),
        interpreter_(subject.pass->sources, *subject.pass->analysis, *subject.process, terms_,
                     solver_, options.interpreter, cancellation) {}

  void explore();
  Counts tally();

private:
  void started(const Path& path) override { firstConditions_ = path.state.condition.size(); }
  void reachedBug(const Path&, BugLeaf& leaf) override;
  void ended(const Path& path, const Ending& ending, Leaf&) override {
    if (ending.reason == Ending::Exited)
      addLeaf(path.state, ending.exitStatus ? fmt::format("exit {}", *ending.exitStatus) : "exit");
  }
  void incomplete(const Path*, const Incompleteness& reason, bool isFirst) override {
    if (isFirst) incompleteBecause_.push_back(reason);
  }

  void addLeaf(const State& state, std::string ending);
  void addLines(const CountedPath& leaf, std::map<LineKey, Counts::Line>& lines) const;

  const suite::RunOptions& options_;
  const ir::Program& program_;
  const Cancellation& cancellation_;
  solver::Context terms_;
  solver::Solver solver_;
  interp::Interpreter interpreter_;
  size_t firstConditions_ = 0;
  std::vector<CountedPath> leaves_;
  std::vector<Incompleteness> incompleteBecause_;
};

void PathCounter::explore() {
  SeedMap noSeeds(terms_);
  PhasedSearcher searcher;
  Executor executor(interpreter_.environment(), noSeeds, searcher, {this},
                    {merge::Coverage::Path, options_.limits.depth});
  LimitWatch limits(options_.limits, cancellation_);
  std::optional<std::string> limit;
  executor.add(interpreter_.start());
  executor.run([&] { return !(limit = limits.reached(leaves_.size())); });
  if (limit) executor.giveUp(*limit);
}

void PathCounter::addLeaf(const State& state, std::string ending) {
  std::vector<solver::Expr> conditions = state.condition.conditions();
  conditions.erase(conditions.begin(), conditions.begin() + firstConditions_);
  leaves_.push_back({std::move(conditions),
                     state.decisions,
                     {{}, std::move(ending), interpreter_.inputOf(state)},
                     {},
                     state.statements,
                     state.nativeStatements});
}

void PathCounter::reachedBug(const Path&, BugLeaf& leaf) {
  if (!leaf.isConfirmed) return;
  addLeaf(leaf.state, fmt::format("{} at line {}", nameOf(leaf.kind), leaf.place.caret.line));
  leaves_.back().bug = {leaf.kind, leaf.place};
  leaves_.back().decisions += std::hash<std::string>()(leaves_.back().path.ending);
}

void PathCounter::addLines(const CountedPath& leaf, std::map<LineKey, Counts::Line>& lines) const {
  // For each line, whether the path surely reaches it. Of native code that is not known.
  std::map<LineKey, std::pair<bool, const ir::Place*>> reached;
  for (ir::StatementId id{}; id < program_.statements.size(); ++id) {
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
    line.location = locate(program_, *entry.second);
    line.inputs.add(entry.first ? leaf.path.inputs : Amount{0, false});
  }
}

Counts PathCounter::tally() {
  std::vector<std::vector<solver::Expr>> conditions;
  conditions.reserve(leaves_.size());
  for (const CountedPath& leaf : leaves_) conditions.push_back(leaf.conditions);
  // Counting gets as long again, or a run that used up its time would have nothing to show.
  Cancellation counting;
  counting.setDeadline(Cancellation::Clock::now() + std::chrono::milliseconds(static_cast<int64_t>(
                                                        options_.limits.seconds * 1000)));
  solver::Counter counter(terms_, options_.solver, counting);
  InputSpace space(terms_, interpreter_.environment().inputs, conditions, counter);

  Counts counts{std::get<solver::BigInteger>(space.count({}))};
  const Amount nothing{0, incompleteBecause_.empty()};
  std::map<uint64_t, size_t> paths;
  std::map<LineKey, Counts::Line> lines;
  std::map<std::pair<LineKey, std::string>, Counts::Bug> bugs;
  for (CountedPath& leaf : leaves_) {
    const bool isLate = counting.requested() || cancellation_.interrupted();
    const solver::Count count =
        isLate ? solver::Unknown{"time ran out"} : space.count(leaf.conditions);
    if (const auto* unknown = std::get_if<solver::Unknown>(&count)) {
      const std::string message = fmt::format("a path cannot be counted ({})", unknown->reason);
      incomplete(nullptr, {Incompleteness::SolverGaveUp, message},
                 std::ranges::count(incompleteBecause_, message, &Incompleteness::message) == 0);
      leaf.path.inputs.isExact = false;
    } else {
      leaf.path.inputs.known = std::get<solver::BigInteger>(count);
    }
    const auto [path, isNewPath] = paths.try_emplace(leaf.decisions, counts.paths.size());
    if (isNewPath) counts.paths.push_back({nothing, leaf.path.ending, leaf.path.example});
    counts.paths[path->second].inputs.add(leaf.path.inputs);
    addLines(leaf, lines);
    if (!leaf.bug) continue;
    const Counts::Bug bug{nothing, locate(program_, leaf.bug->second),
                          std::string(nameOf(leaf.bug->first))};
    bugs.try_emplace({{bug.location.file, bug.location.caret.line}, bug.kind}, bug)
        .first->second.inputs.add(leaf.path.inputs);
  }
  for (auto& [key, line] : lines) line.inputs.add(nothing), counts.lines.push_back(std::move(line));
  for (auto& [key, bug] : bugs) counts.bugs.push_back(std::move(bug));
  counts.incompleteBecause = incompleteBecause_;
  return counts;
}

} // namespace

Counts count(suite::RunOptions options, Cancellation& cancellation) {
  options.interpreter.notesStatements = true;
  const Target target = prepare(options, cancellation);
  Subject subject(target, options, cancellation);
  PathCounter counter(options, subject, cancellation);
  counter.explore();
  Counts counts = counter.tally();
  suite::Results ofBuild;
  subject.pass->describeBuild(ofBuild);
  std::ranges::move(ofBuild.incompleteBecause, std::back_inserter(counts.incompleteBecause));
  for (const debugger::BuildNote& note : ofBuild.buildNotes) options.warn(note.message);
  return counts;
}

} // namespace breakpath::analyzer
