// All that the semantics need of the real process, which they cannot reach in any other way.
// interp/native implements it with the debugger, and the tests with a fake.
#pragma once

#include "interp/state/state.h"

namespace breakpath::interp {

class ExecutionContext;

/// Thrown where the interpreter cannot go on with a statement. The rest of it runs natively.
struct NeedsNativeRun {
  /// Such as "inline assembly".
  std::string what;
  std::vector<Value> operands;
  /// The current node, and the library code that it lies in, make no access that could fail.
  bool isChecked = false;
};

/// Bytes that a node touches and must not. Of a leak, the block.
struct Touch {
  Value pointer;
  uint64_t size = 0;
};

/// Each member may end the path by throwing its Ending.
class NativeBridge {
public:
  virtual ~NativeBridge() = default;

  /// Runs the process until the interpreter has something to do: a site is reached, or what the
  /// innermost frame awaits has happened. With no frame, that is before or after `main`.
  virtual void run(ExecutionContext& path) = 0;

  // These have the innermost frame await the process.
  /// For its Call node. `callee` is null if no source declares it.
  virtual void call(ExecutionContext& path, const Routine* callee) = 0;
  /// For its Return node, if the process called it.
  virtual void returnFromFunction(ExecutionContext& path, const Value& result) = 0;
  virtual void finishStatement(ExecutionContext& path, const NeedsNativeRun& need) = 0;
  /// At a statement with an anchor, for the state's `hotRange`. False if it cannot be done here.
  virtual bool takeHotRange(ExecutionContext& path) = 0;

  /// At a jump back to the head of the innermost loop. It sets `hotRange` if the loop has gone on
  /// for long without input.
  virtual void loopTurned(ExecutionContext& path, Frame::Loop& loop) = 0;
  /// The same question about a call from the innermost frame.
  virtual bool isHotRecursion(ExecutionContext& path, const Routine& callee) = 0;

  /// Takes the process to the statement that has just begun, and compares it with the state.
  virtual void synchronize(ExecutionContext& path) = 0;
  /// Learns the real addresses of all frames, and of `object` if it can, and what their
  /// uninitialised bytes hold.
  virtual void inspect(ExecutionContext& path, ObjectId object) = 0;
  /// Whether the process shows the bug, for the input of `witness`, whose state is used up.
  virtual bool confirm(ExecutionContext& witness, BugKind kind,
                       const std::optional<Touch>& touch) = 0;
  /// The program changes memory that a library may use behind our back.
  virtual void noteForeignWrite(ExecutionContext& path) = 0;
};

} // namespace breakpath::interp
