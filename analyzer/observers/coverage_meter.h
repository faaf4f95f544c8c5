// Reads coverage off the marks that the interpreter keeps anyway, so that paths pay nothing for it.
#pragma once

#include "analyzer/observers/source_index.h"
#include "interp/semantics/context/execution_context.h"
#include "suite/coverage.h"

#include <set>

namespace breakpath::analyzer {

class CoverageMeter {
public:
  /// Both must outlive it.
  CoverageMeter(const interp::Environment& environment, SourceIndex& sources);

  /// The decision at `node` had only this answer on some path. A Switch asked about `labels`.
  void refute(ir::FunctionId function, ir::NodeId node, SourceIndex::Labels labels,
              bool onlyAnswer);
  /// The first time all of it, and later the functions that have changed.
  suite::Coverage take();

private:
  uint64_t countMarks(ir::FunctionId function) const;
  void addFunction(ir::FunctionId function, suite::Coverage& coverage) const;
  suite::Coverage::Decision decisionAt(ir::FunctionId function, ir::NodeId node,
                                       uint8_t statementMarks) const;

  const interp::LoadedProgram& image_;
  const interp::CoverageMarks& marks_;
  SourceIndex& sources_;
  std::vector<bool> isReachable_;
  /// For each function, decisions with a side of a Branch or a target of a Switch.
  std::vector<std::set<std::pair<ir::NodeId, uint32_t>>> refuted_;
  /// For each function, countMarks() when it was last taken. Empty before the first time.
  std::vector<uint64_t> taken_;
};

} // namespace breakpath::analyzer
