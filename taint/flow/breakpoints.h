// Which statements must not run natively while some memory is symbolic? The answer rests on what
// each statement may access, not on what it computes, so that no symbolic byte is read or lost.
#pragma once

#include "taint/flow/flows.h"

namespace breakpath::taint::flow {

class Breakpoints {
public:
  /// `input` is the search from Flows::input along data. All three must outlive this.
  Breakpoints(const ir::Program& program, const Flows& flows, const SearchTree& input);

  /// See Analysis::breakpointsFor.
  std::vector<bool> select(const SymbolicMemory& memory) const;

private:
  bool isInputSite(ir::StatementId statement) const {
    return input_.reaches(Flows::vertexOfStatement(statement));
  }
  bool hasSource(const Object& object) const;
  void markMakers();

  std::vector<bool> symbolicObjects(const SymbolicMemory& memory) const;
  void markAccesses(const std::vector<bool>& objects, std::vector<bool>& marks) const;
  void markLocals(const SymbolicMemory& memory, const std::vector<bool>& objects,
                  std::vector<bool>& marks) const;
  void markFrame(const ir::Function& function, const std::vector<bool>& locals,
                 std::vector<bool>& marks) const;
  void markCallers(std::vector<bool>& marks) const;

  const ir::Program& program_;
  const Flows& flows_;
  const SearchTree& input_;
  /// By statement: needs a breakpoint whatever is symbolic.
  std::vector<bool> always_;
  /// By object.
  std::vector<bool> mayHoldInput_;
  /// By function: the statements that may call it.
  std::vector<std::vector<ir::StatementId>> callers_;
  std::vector<ir::StatementId> unknownCallers_;
};

} // namespace breakpath::taint::flow
