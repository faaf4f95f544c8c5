#include "merge/merger.h"

#include "merge/interpolant.h"
#include "merge/remainder/remainder.h"

#include <algorithm>

namespace breakpath::merge {

/// A fork with a side that is still open.
struct Junction {
  std::shared_ptr<Junction> parent;
  /// From the parent to here.
  interp::Trace trace;
  std::optional<size_t> decisionStart;
  interp::State state;
  uint64_t number = 0;
  /// Of the sides that have ended.
  Summary summary;
  unsigned openSides = 2;

  ~Junction() {
    while (parent && parent.use_count() == 1) parent = std::move(parent->parent);
  }
};

namespace {

// Costs are counted, not timed, so that runs repeat. The unit is about one formula evaluated.
constexpr uint64_t eventsPerUnit = 16;
constexpr int64_t firstCredit = 100'000;
constexpr int64_t mostCredit = 2'000'000;
constexpr int64_t rewardForMerge = 2'000;
constexpr int64_t firstCreditOfPlace = 20'000;
/// A place that is out of credit is still tried this often, and after a rest credit is this much.
constexpr uint64_t triesOneIn = 32;
constexpr int64_t creditAfterRest = firstCredit / 4;
/// That takes time, and room in the suite.
constexpr uint64_t mostExplained = 1000;

/// After so many proofs have failed at a loop, a new branch or bug is no reason for another.
constexpr uint64_t manyFailures = 32;

bool isCheap(const interp::ExecutionContext& path) {
  return path.solver().statistics().queryCost == 0 && path.state.input.position.isConstant();
}

} // namespace

Merger::Merger(Coverage coverage, solver::Context& terms, solver::Solver& solver,
               const interp::SubObjects& subObjects)
    : coverage_(coverage), subObjects_(subObjects), vocabulary_(terms),
      tidier_(vocabulary_, solver, found_), table_(vocabulary_, found_), recurrences_(vocabulary_),
      credit_(firstCredit) {}

Trail Merger::fork(Trail& trail, bool isTraced, const interp::State& other,
                   interp::Trace otherTrace) {
  if (restingForks_ > 0)
    --restingForks_;
  else
    ++forksSinceRest_;
  if (!isTraced) {
    trail.junction.reset();
    return {.turns = trail.turns, .isSafe = trail.isSafe};
  }
  trail.junction =
      std::make_shared<Junction>(std::move(trail.junction), std::move(trail.trace),
                                 trail.decisionStart, other, trail.fork = junctions_++);
  trail.trace = {};
  trail.decisionStart.reset();
  return {.junction = trail.junction,
          .trace = std::move(otherTrace),
          .turns = trail.turns,
          .fork = trail.fork,
          .isSafe = trail.isSafe};
}

bool Merger::mergesAtDecision(Trail& trail, interp::ExecutionContext& path) {
  if (coverage_ == Coverage::Path) return false;
  if (path.trace && path.trace->isRecording) trail.decisionStart = trail.trace.events.size();
  const auto place = accounts_.find(&path.frame().node());
  // What a model has predicted cannot be relied on before its check.
  if (place == accounts_.end() || path.state.modelToCheck) return false;
  Account& account = place->second;
  if ((account.credit < 0 || restingForks_ > 0) && ++account.skipped % triesOneIn != 0)
    return false;

  uint64_t cost = 1;
  std::optional<Summary> implied = table_.findImplied(path, cost);
  account.credit = std::max(account.credit - static_cast<int64_t>(cost), -rewardForMerge / 2);
  charge(cost);
  if (!implied) return false;
  account.credit = std::min(account.credit + rewardForMerge, mostCredit);
  credit_ = std::min(credit_ + rewardForMerge, mostCredit);
  if (merges_++ < mostExplained)
    trail.explanation = std::make_shared<Explanation>(explain(*implied, vocabulary_, path));
  if (path.trace) finish(trail, path.state, std::move(*implied));
  return true;
}

bool Merger::mergesAtLoop(Trail& trail, interp::ExecutionContext& path) {
  // What follows the earlier turn is not known yet, so this path gives no formula.
  if (coverage_ == Coverage::Path || !recurrences_.hasOccurred(path, trail.turns)) return false;
  trail.explanation = std::make_shared<Explanation>();
  return true;
}

bool Merger::wantsProof(const interp::ExecutionContext& path, uint64_t turns, bool isAudit) {
  // A few turns with easy queries are quickly followed, and give more general formulas that way.
  constexpr uint64_t fewTurns = 2;
  if (coverage_ != Coverage::Error && coverage_ != Coverage::Branch) return false;
  const ir::Node* head = &path.state.frames.back()->node();
  if (turns == 0 && !proofs_[isAudit].contains(head)) return false;
  Proofs& proofs = proofs_[isAudit][head];
  if (turns <= (isCheap(path) ? fewTurns : 0) && !proofs.haveSucceeded) return false;
  const bool hasNews = proofs.known != path.coverage().waysTaken() + found_.size();
  if (proofs.turnsToSkip > 0) --proofs.turnsToSkip;
  return proofs.turnsToSkip == 0 || (hasNews && proofs.failures < manyFailures);
}

std::optional<interp::Ending::Reason> Merger::prove(Trail& trail, interp::ExecutionContext& path,
                                                    bool isAudit) {
  constexpr uint64_t freeFailures = 4;
  constexpr uint64_t stepsPerTurn = 64;
  constexpr uint64_t turnsForFormulas = 256;
  Proofs& proofs = proofs_[isAudit][&path.frame().node()];
  proofs.known = path.coverage().waysTaken() + found_.size();
  const size_t events = trail.trace.events.size();
  const remainder::Outcome outcome =
      remainder::prove(path, [&](const ir::Node& node, interp::BugKind kind) {
        return found_.contains({&node, kind});
      });
  if (outcome.kind == remainder::Outcome::Proved) {
    proofs = {.haveSucceeded = true, .known = proofs.known};
    // A few paths are quicker followed than proved. A long loop still gets its proof.
    if (!outcome.meetsInput || (!outcome.generalizes && isCheap(path)))
      proofs.turnsToSkip = outcome.steps;
    if (path.trace) finish(trail, path.state);
    return interp::Ending::Merged;
  }
  if (outcome.kind == remainder::Outcome::CounterOverflows) {
    // Nothing else is left to find, and no path could be followed through so many turns.
    proofs = {.haveSucceeded = true, .known = proofs.known};
    path.controller.incomplete(
        {interp::Incompleteness::Hang,
         "input may choose a bound so great that this counter overflows, and its loop never ends",
         locate(path.program, outcome.place)});
    return interp::Ending::Abandoned;
  }
  // What a proof that failed has read does not matter.
  if (trail.trace.events.size() < interp::Trace::mostEvents) trail.trace.events.resize(events);
  proofs.turnsToSkip = ++proofs.failures / freeFailures * (1 + outcome.steps / stepsPerTurn);
  // A proof from the last turns alone would keep the formulas of the earlier ones from
  // generalizing.
  if (outcome.kind != remainder::Outcome::NeedsCoverage && !proofs.haveSucceeded &&
      proofs.failures < manyFailures && isCheap(path))
    proofs = {.failures = manyFailures, .turnsToSkip = turnsForFormulas};
  if (outcome.kind != remainder::Outcome::NeedsCoverage) return std::nullopt;
  trail.isSafe = true;
  // The path comes back to this very statement, and must get past it if nothing is new by then.
  proofs.turnsToSkip = std::max<uint64_t>(proofs.turnsToSkip, 2);
  return interp::Ending::Suspended;
}

void Merger::bugFound(const interp::Frame& frame, interp::BugKind kind) {
  found_.insert({&frame.node(), kind});
  const bool alwaysFails = kind == interp::BugKind::Assertion || kind == interp::BugKind::Abort;
  if (!alwaysFails || frame.lastBranch == ir::none) return;
  const ir::Node* branch = &frame.function().nodes[frame.lastBranch];
  if (callStraightAfter(branch, frame.lastBranch, frame.lastSide) == &frame.node())
    found_.insert({branch, {}, frame.lastSide});
}

void Merger::finish(Trail& trail, const interp::State& state, Summary after) {
  std::shared_ptr<Junction> junction = std::move(trail.junction);
  if (!junction) return;
  std::optional<Summary> summary =
      carry(std::move(after), trail.trace, 0, trail.trace.events.size(), state);
  // A side without a formula leaves its junction open for good.
  while (summary) {
    junction->summary.join(std::move(*summary));
    if (--junction->openSides > 0) return;
    summary = close(*junction);
    junction = std::move(junction->parent);
  }
}

std::optional<Summary> Merger::close(Junction& junction) {
  const size_t end = junction.trace.events.size();
  const auto isQuestion = [&](const interp::TraceEvent& event) {
    return event.kind == interp::TraceEvent::Decision &&
           event.node == &junction.state.frames.back()->node();
  };
  // A Switch may have ruled out some labels before it forked.
  const bool isAtDecision =
      junction.decisionStart && std::all_of(junction.trace.events.begin() + *junction.decisionStart,
                                            junction.trace.events.end(), isQuestion);
  const size_t start = isAtDecision ? *junction.decisionStart : end;
  std::optional<Summary> summary =
      carry(std::move(junction.summary), junction.trace, start, end, junction.state);
  if (!summary || !tidier_.tidy(*summary, junction.state)) return std::nullopt;
  if (isAtDecision) {
    if (coverage_ == Coverage::Context) addLiveConditions(*summary, junction);
    summary->fork = junction.number;
    table_.add(junction.state, *summary);
    accounts_.try_emplace(&junction.state.frames.back()->node(), Account{firstCreditOfPlace});
    charge(4 + summary->pins.memory.size() / 256);
  }
  if (!junction.parent) return std::nullopt;
  return carry(std::move(*summary), junction.trace, 0, start, junction.state);
}

std::optional<Summary> Merger::carry(Summary after, const interp::Trace& trace, size_t begin,
                                     size_t end, const interp::State& state) {
  if (begin == end) return after;
  charge(1 + (end - begin) / eventsPerUnit + after.guards.size());
  return carryBack(std::move(after),
                   {std::span(trace.events).subspan(begin, end - begin), trace.facts, state},
                   coverage_, vocabulary_, subObjects_);
}

/// A live value is in the same context only if input can give it nothing that it could not before.
void Merger::addLiveConditions(Summary& summary, const Junction& junction) {
  const interp::State& state = junction.state;
  std::set<uint32_t> live;
  const auto addVariablesOf = [&](Expr expr) {
    if (expr)
      for (const Expr variable : vocabulary_.variablesIn(expr)) live.insert(variable.id());
  };
  for (const ByteSet::Range range : summary.pins.memory.ranges())
    for (const interp::Shadow& shadow : state.memory.shadows(range.begin, range.end - range.begin))
      if (const Expr whole = shadow.value.expr)
        addVariablesOf(shadow.value.object
                           ? whole
                           : vocabulary_.terms().extract(whole, 8 * shadow.first, 8 * shadow.size));
  for (const RegisterName name : summary.pins.registers)
    addVariablesOf(state.frames[name.depth]->registers[name.index].expr);

  std::vector<Expr> left = state.condition.conditions();
  // The last is that of the side which the junction's state was copied from.
  left.pop_back();
  const auto take = [&](Expr condition) {
    const auto isLive = [&](Expr variable) { return live.contains(variable.id()); };
    if (std::ranges::none_of(vocabulary_.variablesIn(condition), isLive)) return false;
    addVariablesOf(condition);
    summary.guards.push_back({condition, {condition}});
    return true;
  };
  while (std::erase_if(left, take) > 0) continue;
}

void Merger::charge(uint64_t cost) {
  if (restingForks_ > 0) return;
  credit_ -= static_cast<int64_t>(cost);
  if (credit_ >= 0) return;
  // Each rest is longer, so that the share of the time that merging takes in vain goes to zero.
  restingForks_ = std::exchange(forksSinceRest_, 0) * std::min<uint64_t>(++rests_ * 4, 32);
  credit_ = creditAfterRest;
}

} // namespace breakpath::merge
