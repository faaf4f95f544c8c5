#pragma once

// What a native call is told, which is no more than it reads.
#include "interp/native/native_context.h"

namespace breakpath::interp {

/// Concretizes what the innermost frame's call can read. It may fork. `name` is for messages.
void concretizeArguments(NativeContext& path, const Routine* callee, const std::string& name);

/// When that call has returned: input that it has written over is gone.
void forgetOverwritten(NativeContext& path);

} // namespace breakpath::interp
