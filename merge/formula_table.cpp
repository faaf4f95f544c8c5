#include "merge/formula_table.h"

#include "interp/semantics/memory/digest.h"

#include <algorithm>

namespace breakpath::merge {
namespace {

using interp::Digest;
using interp::Hash;
using interp::State;

constexpr size_t mostProbes = 12;
constexpr size_t mostShapes = 64;
constexpr size_t mostCandidates = 96;
/// In guards, pinned ranges and formulas. At this size, the table starts afresh.
constexpr size_t largestSize = 4'000'000;

Hash contextOf(const State& state) {
  Digest digest(state);
  digest.addContext();
  return digest.finish();
}

Hash hashOf(const State& state, std::span<const ByteSet::Range> ranges,
            const Pins* rest = nullptr) {
  Digest digest(state);
  for (const ByteSet::Range range : ranges) digest.addMemory(range.begin, range.end - range.begin);
  if (!rest) return digest.finish();
  for (const RegisterName name : rest->registers)
    digest.add(state.frames[name.depth]->registers[name.index]);
  if (rest->input) digest.addInput();
  if (rest->library) digest.addLibraryState();
  return digest.finish();
}

Hash hashOf(const State& state, const Pins& pins) {
  return hashOf(state, pins.memory.ranges(), &pins);
}

bool areSet(const State& state, const ByteSet& bytes) {
  return std::ranges::all_of(bytes.ranges(), [&](ByteSet::Range range) {
    return state.memory.unsetWithin(range.begin, range.end - range.begin).empty();
  });
}

/// Counters and flags tell states apart best, and their places are the same from turn to turn.
std::vector<ByteSet::Range> probesFor(const State& state, const Pins& pins) {
  constexpr uint64_t longest = 32;
  std::vector<ByteSet::Range> probes;
  for (const ByteSet::Range range : pins.memory.ranges()) {
    const uint64_t size = range.end - range.begin;
    if (probes.size() < mostProbes && size <= longest &&
        !state.memory.holdsInput(range.begin, size))
      probes.push_back(range);
  }
  return probes;
}

} // namespace

void FormulaTable::add(const State& state, const Summary& summary) {
  size_ += 4 + summary.guards.size() + summary.pins.memory.ranges().size();
  if (size_ > largestSize) contexts_.clear(), size_ = 0;
  std::deque<Shape>& shapes = contexts_[contextOf(state)];
  std::vector<ByteSet::Range> probes = probesFor(state, summary.pins);
  const auto known = std::ranges::find(shapes, probes, &Shape::probes);
  if (known == shapes.end())
    shapes.push_front({std::move(probes)});
  else
    std::rotate(shapes.begin(), known, known + 1);
  if (shapes.size() > mostShapes) shapes.pop_back();

  std::vector<Entry>& bucket = shapes.front().buckets[hashOf(state, shapes.front().probes)];
  bucket.push_back({hashOf(state, summary.pins), summary});
  for (Guard& guard : bucket.back().summary.guards) guard.core = {};
  // What was unset here has been seen to do no harm.
  for (const ByteSet::Range range : summary.pins.loaded.ranges())
    for (const auto& [begin, end] : state.memory.unsetWithin(range.begin, range.end - range.begin))
      bucket.back().summary.pins.loaded.remove({begin, end});
}

std::optional<Summary> FormulaTable::findImplied(interp::ExecutionContext& path, uint64_t& cost) {
  const State& state = path.state;
  cost += state.frames.size() / 8;
  const auto known = contexts_.find(contextOf(state));
  if (known == contexts_.end()) return std::nullopt;
  size_t candidates = 0;
  for (Shape& shape : known->second) {
    ++cost;
    const auto bucket = shape.buckets.find(hashOf(state, shape.probes));
    if (bucket == shape.buckets.end()) continue;
    for (auto entry = bucket->second.rbegin(); entry != bucket->second.rend(); ++entry) {
      if (++candidates > mostCandidates) return std::nullopt;
      cost += 1 + entry->summary.pins.memory.size() / 256;
      if (hashOf(state, entry->summary.pins) != entry->pinned ||
          !areSet(state, entry->summary.pins.loaded))
        continue;
      if (auto implied = ifImplied(path, entry->summary, cost)) return implied;
    }
  }
  return std::nullopt;
}

std::optional<Summary> FormulaTable::ifImplied(interp::ExecutionContext& path,
                                               const Summary& summary, uint64_t& cost) {
  constexpr uint64_t costOfQuery = 4;
  constexpr uint64_t costOfHardQuery = 50;
  std::vector<std::pair<const Guard*, interp::Term>> instances;
  for (const Guard& guard : summary.guards) {
    if (guard.check && found_.contains(*guard.check)) continue;
    ++cost;
    const Expr instance = vocabulary_.instanceFor(path.state, guard.formula);
    if (!instance || !path.evaluate(path.term(instance))) return std::nullopt;
    instances.emplace_back(&guard, path.term(instance));
  }

  Summary implied{summary.pins, {}, summary.fork};
  solver::Solver& solver = path.solver();
  for (const auto& [guard, instance] : instances) {
    implied.guards.push_back(*guard);
    if (instance.isTrue()) continue;
    const uint64_t hardBefore = solver.statistics().hardQueries;
    solver::Answer answer =
        solver.check(path.state.condition, (!instance).expr(), path.state.model, effortOfMerging);
    cost += costOfQuery + costOfHardQuery * (solver.statistics().hardQueries - hardBefore);
    auto* refuted = std::get_if<solver::Unsat>(&answer);
    if (!refuted) return std::nullopt;
    implied.guards.back().core = std::move(refuted->core);
  }
  return implied;
}

} // namespace breakpath::merge
