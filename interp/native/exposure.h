// Native code computes with one input only. Whatever input it may see is concretized first, so that
// its results are true of the whole path, and a gap says so.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// The C library follows the pointers that it is given and, with few exceptions, forgets them.
/// Other code may keep them, and may use the program's globals.
enum class Reach : uint8_t {
  Arguments,
  /// The same, but not confined to array members.
  WholeObjects,
  Everything,
};

/// Gives `visitBytes` the address and size of all that can be reached from `roots`, for as long as
/// it says to go on, and `visitValue` the variadic arguments.
void forEachReachable(ExecutionContext& context, std::vector<Value> roots, Reach reach,
                      const std::function<bool(uint64_t, uint64_t)>& visitBytes,
                      const std::function<void(const Value&)>& visitValue);

void concretizeReachable(ExecutionContext& context, std::span<const Value> operands, Reach reach,
                         std::string_view what);
/// Concretizes the memory that these statements may touch.
void concretizeTouched(ExecutionContext& context, std::span<const ir::StatementId> statements,
                       std::string_view what);

/// Values that the frame has computed before its current node and still needs after it.
std::vector<Value> pendingValues(const ExecutionContext& context, const Frame& frame);

taint::SymbolicMemory symbolicMemory(ExecutionContext& context);

/// Before native code reads standard input.
void concretizeInputPosition(ExecutionContext& context, std::string_view what);
/// After native code has taken input.
void adoptInputProgress(ExecutionContext& context, const debugger::InputProgress& progress);

} // namespace breakpath::interp
