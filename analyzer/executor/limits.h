#pragma once

#include "suite/options.h"
#include "support/cancellation.h"

#include <optional>
#include <string>

namespace breakpath::analyzer {

/// Why a run that has followed this many paths must stop, memory aside. It stops early enough to
/// write that many tests within its time.
std::optional<std::string> reachedLimit(const suite::Limits& limits,
                                        const Cancellation& cancellation, uint64_t paths,
                                        uint64_t tests = 0);
/// Takes a system call.
std::optional<std::string> reachedMemoryLimit(const suite::Limits& limits);

} // namespace breakpath::analyzer
