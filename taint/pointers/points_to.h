// An inclusion-based points-to solver: each variable is a set of targets, and each rule says that
// one set includes what can be reached from another.
//
// Only what is new in a set is passed on. Variables on a cycle of copies become one, and the rest
// are visited in topological order. Rules may be added at any time, even by a watcher while the
// solver runs, which is how calls through pointers find their callees.
//
// Exact sets can take cubic time. Once the solver has spent its budget it widens the largest: their
// objects escape, and one pointer to the outside stands for them all. That loses only precision.
#pragma once

#include "taint/pointers/memory.h"
#include "taint/pointers/sparse_set.h"

#include <deque>
#include <queue>
#include <unordered_map>

namespace breakpath::taint::flow {

using Variable = uint32_t;

class PointsTo {
public:
  /// Stays empty. Rules on it are dropped, which spares most arithmetic.
  static constexpr Variable nothing = 0;

  /// `memory` must outlive this.
  explicit PointsTo(Memory& memory);

  Variable addVariable();
  void include(Variable variable, TargetId target);
  void copy(Variable from, Variable to);
  void store(Variable address, Extent extent, Variable value);
  /// Calls `watcher` at least once for each object that `variable` points into.
  void watch(Variable variable, std::function<void(ObjectId)> watcher);

  // The results of these are shared among equal requests, so nothing may be added to them.
  Variable startOf(ObjectId object);
  Variable moved(Variable pointer, Move move);
  Variable either(Variable left, Variable right);
  Variable load(Variable address, Extent extent);

  /// What was handed to code without source, or stored where that can see it.
  Variable escaping() const { return escaping_; }
  /// What `object` holds escapes, and it may hold pointers from outside.
  void expose(ObjectId object);

  /// Calls `action` when the first set may be widened, or now if that time has come.
  void onWidening(std::function<void()> action);

  /// `budget` is in steps, each about one target handled by one rule.
  void solve(uint64_t budget, const std::function<void()>& poll);
  const SparseSet& targetsOf(Variable variable) { return states_[leaderOf(variable)].targets; }

private:
  struct Rule {
    enum Kind : uint8_t { Moves, Loads, Stores, Watches };
    Kind kind = Moves;
    /// The result, the stored value, or the watcher.
    uint32_t other = none;
    Move move;
    Extent extent;
    bool operator==(const Rule&) const = default;
  };
  using Request = std::pair<Variable, Rule>;
  struct RequestHash {
    size_t operator()(const Request& request) const;
  };
  struct State {
    SparseSet targets;
    /// Those of `targets` that have not been passed on. The variable is queued if there are any.
    SparseSet fresh;
    std::vector<Variable> copies;
    std::vector<uint32_t> rules;
    /// Points only to the outside, and what is added to it escapes.
    bool isWidened = false;
  };

  Variable leaderOf(Variable variable);
  Variable resultOf(Variable variable, Rule rule);
  Variable contentsOf(CellId cell);
  void connectNewCells();
  void addRule(Variable variable, const Rule& rule);
  void apply(Rule rule, const SparseSet& targets);
  void includeAll(Variable variable, const SparseSet& targets);
  void enqueue(Variable variable);
  void passOn(Variable variable);
  void keepToBudget();
  void widenIfLarge(Variable variable);
  void widen(Variable variable);
  void collapseCycles();
  void merge(Variable into, Variable from);

  Memory& memory_;
  /// A deque, as rules add variables while a state is in use.
  std::deque<State> states_;
  std::vector<Variable> leaders_;
  std::vector<uint32_t> ranks_;
  std::vector<bool> isAnywhere_;
  std::vector<Variable> starts_;
  std::vector<Variable> contents_;
  Variable escaping_ = none;
  size_t connectedOverlaps_ = 0;

  std::vector<Rule> rules_;
  std::vector<std::pair<Variable, uint32_t>> newRules_;
  std::unordered_map<Request, Variable, RequestHash> results_;
  std::deque<std::function<void(ObjectId)>> watchers_;

  /// Ranks and variables. What is behind the sweep waits for the next one.
  std::priority_queue<std::pair<uint32_t, Variable>> sweep_;
  std::vector<std::pair<uint32_t, Variable>> nextSweep_;
  uint32_t currentRank_ = 0;
  size_t copyCount_ = 0;

  uint64_t work_ = 0;
  uint64_t workAtCollapse_ = 0;
  uint64_t budget_ = 0;
  /// The most targets that a set may have.
  uint32_t limit_ = none;
  std::vector<std::function<void()>> wideningActions_;
};

} // namespace breakpath::taint::flow
