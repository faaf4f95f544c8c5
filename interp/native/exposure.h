// Native code computes with one input only. Whatever input it may see is concretized first, so that
// its results are true of the whole path, and the run is incomplete.
#pragma once

#include "interp/native/native_context.h"
#include "interp/semantics/memory/reachability.h"

namespace breakpath::interp {

/// Also memory that is no known object, which a library may use at any time. True if any of it held
/// input.
bool concretizeReachable(NativeContext& path, std::span<const Value> operands, Reach reach,
                         std::string_view what);
/// Concretizes the memory that these statements may touch.
void concretizeTouched(NativeContext& path, std::span<const ir::StatementId> statements,
                       std::string_view what);

/// Values that the frame has computed before its current node and still needs after it.
std::vector<Value> pendingValues(const NativeContext& path, const Frame& frame);

taint::SymbolicMemory symbolicMemory(NativeContext& path);

/// After native code has taken input.
void adoptInputProgress(NativeContext& path, const debugger::InputProgress& progress);

/// After native code has run.
void adoptSourceProgress(NativeContext& path, bool hasExited);

} // namespace breakpath::interp
