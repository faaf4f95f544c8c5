// The ways in which the process can end a path: it exits, dies, hangs or is lost.
#pragma once

#include "interp/native/native_context.h"

namespace breakpath::interp {

/// Runs the path's input from before any was taken, for as long as the process goes on.
debugger::Stop runFromPristine(NativeContext& path);

/// For any stop but an arrival. A death is reported as a finding.
[[noreturn]] void endWithProcess(NativeContext& path, const debugger::Stop& stop);

/// Gives up interpreting for this reason, and sees how the current input ends natively.
[[noreturn]] void runToTheEnd(NativeContext& path, const std::string& reason);

/// After a native run. The interpreter returns from a frame whatever its return address holds, so
/// if that was overwritten, the process has to show what follows.
void endIfStackIsSmashed(NativeContext& path);

struct NativeCall {
  const ir::Function* function = nullptr;
  ir::Place place;
};
/// The calls with source on the process's stack, innermost first.
std::vector<NativeCall> nativeCallStack(NativeContext& path);

bool isDeath(const debugger::Stop& stop);
bool isStackOverflow(NativeContext& path, const debugger::Stop& stop);

} // namespace breakpath::interp
