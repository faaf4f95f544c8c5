// The merge formulas that are known, by calling context, and the test of a state against them.
//
// The tests go from cheap to expensive: a hash of a few pinned words, a hash of all pins, the
// guards under the state's current input, and only then the solver.
#pragma once

#include "interp/semantics/context/execution_context.h"
#include "merge/summary.h"

#include <deque>
#include <set>
#include <unordered_map>

namespace breakpath::merge {

class FormulaTable {
public:
  /// `found` is the checks whose bugs are known.
  FormulaTable(Vocabulary& vocabulary, const std::set<Check>& found)
      : vocabulary_(vocabulary), found_(found) {}

  /// `state` is at the decision, and all its paths have been explored.
  void add(const interp::State& state, const Summary& summary);

  /// A formula that the path implies, with cores from this path. Adds to `cost` about how many
  /// formulas it had to evaluate.
  std::optional<Summary> findImplied(interp::ExecutionContext& path, uint64_t& cost);

private:
  struct HashOfHash {
    size_t operator()(interp::Hash hash) const { return static_cast<size_t>(hash); }
  };
  struct Entry {
    interp::Hash pinned = 0;
    Summary summary;
  };
  /// The formulas that pin the same few words, by the values of those. Newest last.
  struct Shape {
    std::vector<ByteSet::Range> probes;
    std::unordered_map<interp::Hash, std::vector<Entry>, HashOfHash> buckets;
  };

  std::optional<Summary> ifImplied(interp::ExecutionContext& path, const Summary& summary,
                                   uint64_t& cost);

  Vocabulary& vocabulary_;
  const std::set<Check>& found_;
  /// The shape that was last added to comes first.
  std::unordered_map<interp::Hash, std::deque<Shape>, HashOfHash> contexts_;
  size_t size_ = 0;
};

} // namespace breakpath::merge
