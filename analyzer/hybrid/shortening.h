// Makes an input that was found by luck fit to be read, by delta debugging.
#pragma once

#include "debugger/input.h"

#include <functional>

namespace breakpath::analyzer {

/// Drops what bytes it can, and then makes the others printable, while `stillFails` says so. That
/// is asked a few hundred times at most. The first `numberBytes` of standard input are no text,
/// and become zero where they can.
debugger::Input shorten(debugger::Input input, size_t numberBytes,
                        const std::function<bool(const debugger::Input&)>& stillFails);

/// Of all its strings and results.
size_t sizeOf(const debugger::Input& input);

} // namespace breakpath::analyzer
