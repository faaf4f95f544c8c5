// A merge formula in the program's own words, for reports.
#pragma once

#include "interp/semantics/context/execution_context.h"
#include "merge/summary.h"

namespace breakpath::merge {

struct Explanation {
  /// In a guard, this stands for the value that the decision asks about.
  static constexpr char subject = '@';

  /// The one whose formula the path meets. Nothing if it repeats an earlier turn of a loop.
  std::optional<uint64_t> fork;
  /// In C, over the names of variables. Of many, the last is "...".
  std::vector<std::string> guards;
  /// Such as "`count`".
  std::vector<std::string> pins;
};

/// `original` is at the decision, and stays as it is.
Explanation explain(const Summary& summary, const Vocabulary& vocabulary,
                    const interp::ExecutionContext& original);

} // namespace breakpath::merge
