#pragma once

namespace breakpath::debugger {

/// LLDB cannot start without a Python, but takes one that is running. breakpath runs no scripts, so
/// this one reads nothing of the user's and does not load LLDB's module, which takes 100 ms.
void startBarePython();

} // namespace breakpath::debugger
