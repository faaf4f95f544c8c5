#pragma once

#include "debugger/checkpoint.h"
#include "debugger/function_code.h"
#include "frontend/program.h"
#include "interp/state/value.h"

#include <boost/container/small_vector.hpp>

#include <optional>
#include <vector>

namespace breakpath::interp {

struct LibraryFunction;

/// What is worked out once about a function.
struct Routine {
  ir::FunctionId id = ir::none;
  const ir::Function* source = nullptr;
  /// Null if it has no source, or was inlined.
  const debugger::FunctionCode* code = nullptr;
  const LibraryFunction* library = nullptr;
  bool returnsInput = false;
  /// Every local that outlives a statement has a slot, so the interpreter can take over a frame
  /// that the process has run.
  bool isResumable = false;
  /// The variables of inner blocks that can be pointed to.
  std::vector<ir::LocalId> innerObjects;
  /// Of each local within a provisional frame.
  std::vector<uint64_t> localOffsets;
  uint64_t frameSize = 0;
  /// Visits of its calls are counted from this index on.
  size_t firstCallCounter = 0;
  /// For each node, whether it lies in a site that input may reach.
  std::vector<uint8_t> isSymbolic;

  const debugger::Anchor* anchorOf(ir::StatementId statement) const {
    if (!code) return nullptr;
    const auto& anchor = code->statements[statement - source->firstStatement].anchor;
    return anchor ? &*anchor : nullptr;
  }
};

/// One visit of a statement that has an anchor, counted from the end of a segment of the replay
/// log.
struct ExecutionPoint {
  ir::StatementId statement = ir::none;
  uint64_t visit = 0;
  uint64_t segment = 0;
};

/// Nodes of one function, the end excluded.
struct NodeRange {
  ir::NodeId begin{};
  ir::NodeId end{};
  static NodeRange allOf(const ir::Function& function) { return {{}, function.endNode()}; }
  bool contains(ir::NodeId node) const { return begin <= node && node < end; }
};

struct Frame {
  /// What must happen in the process before the interpreter runs this frame again.
  enum class Awaits : uint8_t {
    Nothing,
    /// The call at `pc` returns.
    CallResult,
    /// It reaches a statement outside `delegated`, or returns.
    Exit,
    /// It finishes the statement that it is in.
    NextStatement,
  };
  struct Loop {
    ir::NodeId head{};
    uint64_t workAtStart = 0;
    /// Zero until the loop has gone on for long enough to be worth looking up.
    uint64_t budget = 0;
    uint64_t turns = 0;
    /// Of input functions, by its last turn.
    uint64_t resultsTaken = 0;
    /// Of everything, some turns ago.
    std::optional<Hash> earlierState;
  };

  const Routine* routine = nullptr;
  uint64_t serial = 0;
  /// The node being interpreted; in a caller, the call.
  ir::NodeId pc{};
  ir::StatementId statement = ir::none;
  ExecutionPoint lastAnchor;
  /// The last Branch, and its side.
  ir::NodeId lastBranch = ir::none;
  bool lastSide = false;

  boost::container::small_vector<Value, 12> registers;
  /// Provisional until the local is found in the process.
  boost::container::small_vector<uint64_t, 12> localAddresses;
  /// By local, if the routine has inner objects.
  boost::container::small_vector<uint8_t, 16> lifetimes;
  std::vector<Value> variadicArguments;
  uint64_t provisionalBase = 0;
  /// The end of what it and its blocks take.
  uint64_t provisionalEnd = 0;

  /// Known once the process was seen with this frame.
  std::optional<debugger::NativeFrame> native;
  debugger::Address returnAddress;

  Awaits awaits = Awaits::Nothing;
  NodeRange delegated;
  /// The stack pointer at the call that it awaits, and where that call returns to.
  debugger::Address spAtCall;
  debugger::Address returnFromCall;
  /// How often that call has called the program back.
  uint32_t callbacks = 0;
  /// The model of that call has called the program back, and runs again when that returns.
  bool callsBack = false;
  /// A model has brought an exception to `pc`.
  bool hasLanded = false;
  /// That call is `exit`, which runs whatever was registered.
  bool isExiting = false;
  /// The rest of `statement` runs natively although input may reach it.
  bool statementIsUnwatched = false;
  /// The accesses of `delegated`, or of the rest of the statement, were checked or proved
  /// beforehand.
  bool isCleared = false;
  /// The process ran part of it, so a local without a slot may be out of date.
  bool ranNatively = false;
  /// The process ran some of its statements, and may have aimed a pointer at a local anew.
  bool wasDelegated = false;

  uint64_t workAtEntry = 0;
  uint32_t refusedNativeRuns = 0;
  /// Those that have turned, outermost first.
  boost::container::small_vector<Loop, 3> loops;

  const ir::Function& function() const { return *routine->source; }
  const ir::Node& node() const { return function().nodes[pc]; }
  /// Of a Call node.
  const ir::Call& call() const { return function().calls[node().call]; }
  /// The function that it is calling by name, if it is.
  const ir::Function* namedCallee(const ir::Program& program) const {
    return node().op == ir::Op::Call && call().callee != ir::none
               ? &program.functions[call().callee]
               : nullptr;
  }
  /// The index of a Call node in the replay log's counters.
  size_t callCounter() const { return routine->firstCallCounter + node().call; }
  std::vector<Value> arguments() const {
    std::vector<Value> values;
    for (const ir::Argument& argument : call().arguments)
      values.push_back(registers[argument.value]);
    return values;
  }
  const ir::Place& place() const { return function().places[node().place]; }
  ObjectId objectOf(ir::LocalId local) const {
    const ObjectId object(ObjectId::Local, serial, local);
    return lifetimes.empty() ? object : object.inLifetime(lifetimes[local]);
  }
  /// Whether that local of this frame belongs to an earlier run of its block.
  bool hasOutlived(ObjectId local) const {
    return local.lifetime() != 0 && local != objectOf(local.local()) && !wasDelegated;
  }
  bool isInScope(ir::LocalId local) const {
    const ir::Local& declared = function().locals[local];
    return NodeRange{declared.scopeBegin, declared.scopeEnd}.contains(pc);
  }
};

} // namespace breakpath::interp
