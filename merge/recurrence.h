// Subsumes a turn of a loop by an earlier one.
//
// A loop that calls an input function can fork for ever, so its subtree is never finished and gives
// no merge formula. But if a turn starts in the same state as an earlier one, up to the names of
// the results taken, then all that can follow it can follow the earlier one too.
#pragma once

#include "interp/semantics/context/execution_context.h"
#include "merge/vocabulary.h"

#include <map>
#include <memory>
#include <set>

namespace breakpath::merge {

/// The states in which one path has started turns, latest first.
struct Turns {
  interp::Hash state = 0;
  std::shared_ptr<const Turns> earlier;
  uint32_t count = 0;
};

class Recurrences {
public:
  explicit Recurrences(Vocabulary& vocabulary) : vocabulary_(vocabulary) {}

  /// At a jump back to the head of a loop. Adds this turn to `turns` if it is new.
  bool hasOccurred(interp::ExecutionContext& path, std::shared_ptr<const Turns>& turns);

private:
  struct Loop {
    /// Once a path has met itself here, paths are held against each other too. Until then they are
    /// not, as a loop that ends is better served by merge formulas.
    bool isCyclic = false;
    uint64_t looks = 0;
    std::set<interp::Hash> seen;
  };

  std::optional<interp::Hash> hashUpToRenaming(interp::ExecutionContext& path);

  Vocabulary& vocabulary_;
  std::map<const ir::Node*, Loop> loops_;
};

} // namespace breakpath::merge
