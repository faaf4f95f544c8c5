// What the user can do about a reason for incompleteness. Every report takes its advice from here.
#pragma once

#include "suite/results.h"

#include <string_view>

namespace breakpath::suite {

/// Whole sentences, and never empty. It is chosen by the reason's kind and message, which are all
/// that a stored report holds.
std::string_view remedyFor(const Incompleteness& reason);

} // namespace breakpath::suite
