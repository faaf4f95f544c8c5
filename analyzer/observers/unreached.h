// What a run could reach and has not.
#pragma once

#include "analyzer/observers/source_index.h"
#include "interp/state/coverage_marks.h"
#include "interp/state/loaded_program.h"
#include "suite/results.h"

namespace breakpath::analyzer {

/// For each function, whether calls may lead to it from `main`, or from code without source.
std::vector<bool> reachableFunctions(const ir::Program& program, const taint::Analysis& analysis);

/// One side of a Branch, or one target of a Switch.
struct Way {
  ir::FunctionId function = ir::none;
  ir::NodeId decision = ir::none;
  ir::NodeId target = ir::none;
  interp::CoverageMarks::Way mark = interp::CoverageMarks::JumpedTo;

  static Way of(const ir::Function& source, ir::FunctionId function, ir::NodeId decision,
                SourceIndex::Labels labels, bool answer);
  bool isTakenIn(const interp::CoverageMarks& marks) const {
    return marks.waysIn(function)[mark == interp::CoverageMarks::JumpedTo ? target : decision] &
           mark;
  }
};

/// Those in the user's own functions that are reachable.
std::vector<Way> reachableWays(const interp::LoadedProgram& image);

/// The few that lead to the most statements which no marks have.
std::vector<suite::BlockingBranch>
blockingBranches(const interp::LoadedProgram& image,
                 std::span<const interp::CoverageMarks* const> marks);

} // namespace breakpath::analyzer
