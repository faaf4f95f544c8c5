// Functions of the program that the front end could not read. The process runs them with no check,
// so a path that enters one makes the run incomplete. Native code can call them too, so it takes a
// breakpoint on each to know.
#pragma once

#include "interp/native/native_context.h"

namespace breakpath::interp {

/// For one run of the process.
class UnreadableWatch {
public:
  /// Adds to `breakpoints`, which must outlive it. The process is where the run starts.
  UnreadableWatch(NativeContext& path, std::vector<debugger::Address>& breakpoints);

  void arrivedAt(debugger::Address pc);

private:
  NativeContext& path_;
  std::vector<debugger::Address>& breakpoints_;
};

} // namespace breakpath::interp
