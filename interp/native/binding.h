// Giving provisional objects the addresses that they have in the process.
#pragma once

#include "interp/native/native_context.h"

namespace breakpath::interp {

/// The process must be inside the innermost frame that has code, past its prologue. False if its
/// stack is not the path's.
[[nodiscard]] bool bindFrames(NativeContext& path);
void bindFrame(NativeContext& path, Frame& frame, const debugger::NativeFrame& native);
/// For a temporary or a stack block, which debug info does not locate.
void bindObject(NativeContext& path, ObjectId object, uint64_t address);

/// Binds the temporaries that references and hidden parameters lead to. The process may lag behind,
/// as those never change.
void bindThroughConstantLocals(NativeContext& path);

/// For a frame that the process has only just made: all but its parameters are uninitialised.
void markLocalsUndefined(NativeContext& path, const Frame& frame);
/// Forgets what lies in locals that are out of scope, as the compiler may reuse their space.
void retireDeadLocals(NativeContext& path);

} // namespace breakpath::interp
