// What the edits since an earlier run can affect.
//
// A function that this run never reached does not count. A path gets to it only after it has left
// the old paths, and so after it has run a changed function that was reached.
#pragma once

#include "analyzer/reuse/code_hashes.h"
#include "suite/suite.h"

namespace breakpath::analyzer {

class Impact {
public:
  /// The references must outlive it.
  Impact(const interp::LoadedProgram& image, CodeHashes& hashes, const suite::Suite& earlier);

  /// The functions that the earlier run reached and that are not as they were.
  const std::vector<ir::FunctionId>& changed() const { return changed_; }
  /// Counts among those the functions with a branch that the old tests took and none of these marks
  /// has. Its only other inputs may lie in a subtree that has no test for it.
  void addLostBranches(std::span<const interp::CoverageMarks* const> marks);

  /// Whether the rest of a path may run a changed function. The first call settles which they are.
  bool mayReachChange(const interp::State& state);

  /// Between the numbers of Coverage. `none` if the file is gone.
  uint32_t fileNow(uint32_t earlierFile) const;
  /// Nothing if it lies in a function that has changed.
  std::optional<uint32_t> lineNow(uint32_t earlierFile, uint32_t line) const;

private:
  struct Move {
    const suite::CodeRecord::Function* earlier = nullptr;
    std::optional<uint32_t> firstLineNow;
  };

  void findCallers();
  bool callsChange(ir::StatementId statement) const;
  bool leadsToChange(ir::StatementId statement);
  bool mayReachChange(const interp::Frame& frame, bool isInnermost);

  const interp::LoadedProgram& image_;
  CodeHashes& hashes_;
  const suite::Suite& earlier_;
  std::vector<ir::FunctionId> changed_;
  std::multimap<uint32_t, Move> moves_;
  /// By function: it has changed, or its calls may lead to one that has.
  std::vector<bool> isAffected_;
  /// Such a function may run at any time, as a handler does.
  bool affectsAll_ = false;
  std::unordered_map<uint32_t, bool> leadsToChange_;
};

} // namespace breakpath::analyzer
