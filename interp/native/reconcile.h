// Holding what the interpreter predicted against the process. Where they differ, the process wins.
#pragma once

#include "interp/native/native_context.h"

namespace breakpath::interp {

/// Whether the process has only done what the interpreter did, or gone on by itself.
enum class After : bool { Synchronizing, NativeRun };

/// Takes a checkpoint, finds the temporaries and blocks that the path's pointers lead to, and lays
/// the path's memory over it. After a synchronization, gives the first thing that was mispredicted.
std::optional<std::string> reconcile(NativeContext& path, After after);

/// The process is at the innermost frame's call instruction. Gives the first argument that differs.
std::optional<std::string> reconcileArguments(NativeContext& path);

/// The same, but it learns nothing from them, as this may be another call.
bool hasPredictedArguments(NativeContext& path);

/// Makes the checkpoint of the last reconcile() one that the path and its forks can resume from.
void keepResumePoint(NativeContext& path);

} // namespace breakpath::interp
