// The native bridge to a process under the debugger. Each member passes on to the file of its
// subject.
#pragma once

#include "interp/native/native_context.h"

namespace breakpath::interp {

class ProcessBridge final : public NativeBridge {
public:
  /// All arguments must outlive it.
  ProcessBridge(debugger::Process& process, debugger::CodeMap& code, LoadedProgram& image,
                const Inputs& inputs, const Checks& checks)
      : process_(process), code_(code), replayer_(process, inputs), breakpoints_(image, checks) {}

  void run(ExecutionContext& context) override;
  void call(ExecutionContext& context, const Routine* callee) override;
  void returnFromFunction(ExecutionContext& context, const Value& result) override;
  void finishStatement(ExecutionContext& context, const NeedsNativeRun& need) override;
  bool takeHotRange(ExecutionContext& context) override;
  void loopTurned(ExecutionContext& context, Frame::Loop& loop) override;
  bool isHotRecursion(ExecutionContext& context, const Routine& callee) override;
  void synchronize(ExecutionContext& context) override;
  void inspect(ExecutionContext& context, ObjectId object) override;
  bool confirm(ExecutionContext& witness, BugKind kind, const std::optional<Touch>& touch) override;
  void noteForeignWrite(ExecutionContext& context) override;

  /// How often the process was started again only to confirm a finding.
  uint64_t confirmingLaunches() const { return replayer_.confirmingLaunches(); }

  // For the stepper.
  /// Native runs stop at these statements from now on, whatever is symbolic.
  void watch(std::vector<ir::StatementId> statements) { breakpoints_.watch(std::move(statements)); }
  void forgetLoopBudgets() { history_.loopBudgets.clear(); }
  /// Takes the process to the last anchor that the path has passed, and leaves it to the user
  /// there.
  bool bringProcess(ExecutionContext& context, bool isWorthManyStops);

private:
  /// Calls `function` with the path and the process.
  template <typename Function, typename... Arguments>
  auto pass(Function function, ExecutionContext& context, Arguments&&... arguments) {
    NativeContext native{context, process_, code_, replayer_, breakpoints_, history_};
    return function(native, arguments...);
  }

  debugger::Process& process_;
  debugger::CodeMap& code_;
  Replayer replayer_;
  Breakpoints breakpoints_;
  NativeHistory history_;
};

} // namespace breakpath::interp
