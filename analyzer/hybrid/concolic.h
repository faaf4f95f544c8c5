// Asks the solver about the path of one input: first whether each access can go wrong, then for the
// branches that no input has taken, then for the other sides of the rest.
//
// Its answers are only inputs, which a run then judges. So it may simplify a query or drop it, and
// it has no part in whether a run is complete.
#pragma once

#include "analyzer/hybrid/input_runner.h"
#include "analyzer/observers/unreached.h"

#include <deque>

namespace breakpath::analyzer {

class ConcolicSearch {
public:
  /// `explored` are the marks of the exploration. Both must outlive it.
  ConcolicSearch(InputRunner& runner, const interp::CoverageMarks& explored)
      : runner_(runner), explored_(explored) {}

  /// An input that did something new.
  void add(const InputRunner::Run& run);
  bool hasWork() const { return !toTrace_.empty() || !queries_.empty() || !retries_.empty(); }
  /// Traces one input, or asks until it has an answer or a hard query is behind it.
  std::optional<debugger::Input> step();

private:
  /// In the order in which they are asked.
  enum Kind : uint8_t { Check, UncoveredBranch, Other };
  struct Query {
    Kind kind = Other;
    solver::PathCondition path;
    solver::Expr condition;
    solver::Model model;
    /// The question in its calling context.
    uint64_t site = 0;
    std::optional<Way> way;
    std::pair<ir::FileId, uint32_t> line;
    unsigned attempt = 0;
  };
  /// A question that keeps coming is asked less and less often.
  struct Site {
    uint64_t met = 0, askedAgainAt = 0, asked = 0;
  };

  void trace(const debugger::Input& input);
  bool isCovered(const Way& way) const;
  bool isDue(const Query& query);
  std::optional<debugger::Input> ask(Query query);
  std::optional<debugger::Input> retry();

  InputRunner& runner_;
  const interp::CoverageMarks& explored_;
  /// Those that run an edited function first, then those with a new branch, and then the short
  /// ones.
  std::multimap<std::tuple<bool, bool, size_t>, debugger::Input> toTrace_;
  std::deque<Query> queries_;
  std::vector<Query> retries_;
  std::unordered_map<uint64_t, Site> sites_;
  /// The effort that ran out on each line, and on all; and the work of all else, in the same unit.
  std::map<std::pair<ir::FileId, uint32_t>, uint64_t> charged_;
  uint64_t retried_ = 0;
  double earned_ = 0;
};

} // namespace breakpath::analyzer
