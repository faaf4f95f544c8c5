// Someone who steps through a path, and is told of each point at which it can pause.
//
// To pause, throw an Ending. The state can be followed on from there, and is then told of the same
// Statement node again.
#pragma once

#include "interp/state/value.h"

namespace breakpath::interp {

class ExecutionContext;

class Watcher {
public:
  virtual ~Watcher() = default;

  /// The innermost frame is at a Statement node.
  virtual void reaches(ExecutionContext& context) = 0;
  /// The process has stopped at a statement, and the innermost frame is past its Statement node; or
  /// it has come back from a call.
  virtual void tookOver(ExecutionContext& context) = 0;
  /// The innermost frame is about to return this. The path must not pause here.
  virtual void returns(ExecutionContext& context, const Value& result) = 0;
  /// After each call that was entered or modelled, and after each return.
  virtual void calledOrReturned(ExecutionContext& context) = 0;
};

} // namespace breakpath::interp
