#pragma once

#include "debugger/sources/code_map.h"
#include "interp/native/breakpoints.h"
#include "interp/native/replayer.h"
#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// What the process and its breakpoints have been through, on all paths.
struct NativeHistory {
  /// How many nodes each loop, by function and head, is worth after what it cost so far.
  std::map<std::pair<ir::FunctionId, ir::NodeId>, uint64_t> loopBudgets;
  /// Those that have run natively.
  std::set<std::pair<ir::FunctionId, ir::NodeId>> hotRanges;
  /// Those whose accesses were checked for a whole budget, and which then ran on unchecked.
  std::set<std::pair<ir::FunctionId, ir::NodeId>> uncheckedRanges;
  /// Input had a say in the arguments of the latest native call.
  bool callSawInput = false;
  /// The runs of bytes that were unset before it, and the memory at that time.
  std::vector<std::pair<uint64_t, uint64_t>> unsetBeforeCall;
  std::shared_ptr<const debugger::Checkpoint> beforeCall;
  /// For a path whose libraries are in a state that no other path's are.
  uint64_t lastUniqueState = 0;
  /// See unreadable.h.
  std::optional<std::map<debugger::Address, const ir::Function*>> unreadableEntries;
};

/// A path together with the process. Only the bridge makes one, so a function that takes a plain
/// ExecutionContext cannot reach the process.
struct NativeContext : ExecutionContext {
  debugger::Process& process;
  debugger::CodeMap& code;
  Replayer& replayer;
  Breakpoints& breakpoints;
  NativeHistory& history;

  /// An address within the frame's code. A call that never returns may be the last thing there.
  debugger::Address codeOf(const debugger::NativeFrame& frame) const {
    return {frame.pc.value - (frame.sp != process.registers().sp())};
  }

  /// Nothing if it is not mapped.
  template <typename Plain = uint64_t>
  std::optional<Plain> read(uint64_t address) const {
    Plain value{};
    return process.read({address}, {reinterpret_cast<uint8_t*>(&value), sizeof value})
               ? std::optional(value)
               : std::nullopt;
  }
};

} // namespace breakpath::interp
