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

  void run(ExecutionContext& path) override;
  void call(ExecutionContext& path, const Routine* callee) override;
  void returnFromFunction(ExecutionContext& path, const Value& result) override;
  void finishStatement(ExecutionContext& path, const NeedsNativeRun& need) override;
  bool takeHotRange(ExecutionContext& path) override;
  void loopTurned(ExecutionContext& path, Frame::Loop& loop) override;
  bool isHotRecursion(ExecutionContext& path, const Routine& callee) override;
  void synchronize(ExecutionContext& path) override;
  void inspect(ExecutionContext& path, ObjectId object) override;
  bool confirm(ExecutionContext& witness, BugKind kind, const std::optional<Touch>& touch) override;
  void noteForeignWrite(ExecutionContext& path) override;

  /// How often the process was started again only to confirm a finding.
  uint64_t confirmingLaunches() const { return replayer_.confirmingLaunches(); }

  /// Another bridge has used the process.
  void forgetProcess() { replayer_.forgetProcess(); }

  // For the stepper.
  /// Native runs stop at these statements from now on, whatever is symbolic.
  void watch(std::vector<ir::StatementId> statements) { breakpoints_.watch(std::move(statements)); }
  void forgetLoopBudgets() {
    history_.loopBudgets.clear();
    history_.uncheckedRanges.clear();
  }
  /// Takes the process to the last anchor that the path has passed, and leaves it to the user
  /// there.
  bool bringProcess(ExecutionContext& path, bool isWorthManyStops);

private:
  NativeContext withProcess(const ExecutionContext& path) {
    return {path.undeferrable(), process_, code_, replayer_, breakpoints_, history_};
  }

  debugger::Process& process_;
  debugger::CodeMap& code_;
  Replayer replayer_;
  Breakpoints breakpoints_;
  NativeHistory history_;
};

} // namespace breakpath::interp
