// How input came to be where it is, on the path that the user walks.
//
// Formulas cannot tell: `y = x + 1` leaves no trace of `x` in them. So the path's trace is read as
// it is made, and each byte and register that holds input keeps the last hop that brought it there.
// Every change is journaled, so that going back can undo it.
#pragma once

#include "interp/semantics/context/execution_context.h"
#include "solver/print/c_syntax.h"

#include <array>
#include <deque>
#include <unordered_map>

namespace breakpath::step {

using HopId = uint32_t;

struct Hop {
  enum Kind : uint8_t { Join, Reads, Computes, Stores, Passes, Returns };
  Kind kind = Join;
  /// Of `value`.
  ir::Type type;
  /// Earlier hops, or zero.
  std::array<HopId, 2> from{};
  const ir::Place* place = nullptr;
  /// If it is one number.
  solver::Expr value;

  solver::Reading reading() const {
    return type.kind == ir::Type::Float ? solver::Reading::Float
           : type.isSigned              ? solver::Reading::Signed
                                        : solver::Reading::Unsigned;
  }
};

class Dataflow {
public:
  struct Mark {
    size_t hops = 1;
    size_t changes = 0;
  };
  Mark mark() const { return {hops_.size(), journal_.size()}; }
  void rollBack(Mark mark);

  /// Takes in and clears the trace, which is of the frame that was last entered.
  void read(interp::ExecutionContext& path, interp::Trace& trace);
  /// The innermost frame is the one that the next trace is of.
  void enter(const interp::ExecutionContext& path);

  /// The hops that lead to the bytes that `reads` has read, oldest first, and without Joins.
  std::vector<const Hop*> explain(const interp::Trace& reads);
  /// The library call that first gave this very formula, if any.
  const Hop* callThatGave(solver::Expr result) const {
    const auto found = calls_.find(result);
    return found == calls_.end() ? nullptr : &found->second;
  }

private:
  static constexpr uint64_t lineSize = 64;
  struct Change {
    uint64_t address = 0;
    HopId before = 0;
    uint32_t size = 0;
  };
  struct Bytes {
    uint64_t address = 0;
    uint64_t size = 0;
  };

  HopId join(HopId left, HopId right);
  HopId add(Hop::Kind kind, HopId from, const ir::Node* node, solver::Expr value = {},
            ir::Type type = {});
  HopId of(Bytes bytes);
  void set(Bytes bytes, HopId hop);
  void copy(uint64_t to, Bytes from);
  static Bytes registerAt(uint32_t depth, ir::Register index);
  void readNode(const interp::TraceEvent& event);
  void readEvent(const interp::TraceEvent& event);
  void finishCall(interp::ExecutionContext& path);
  void forgetNode();

  std::deque<Hop> hops_{1};
  std::unordered_map<uint64_t, std::array<HopId, lineSize>> lines_;
  std::deque<Change> journal_;
  std::unordered_map<solver::Expr, Hop> calls_;

  const ir::Function* function_ = nullptr;
  /// Stands in for the places of a function in a system header.
  const ir::Place* callersPlace_ = nullptr;
  uint64_t serial_ = 0;
  /// The last values in the frame's registers that held input.
  std::vector<solver::Expr> values_;

  // Of the node under way.
  HopId sources_ = 0;
  bool takesInput_ = false;
  std::vector<Bytes> writes_;
  std::optional<Bytes> copied_;
  std::optional<interp::TraceEvent> result_;
};

} // namespace breakpath::step
