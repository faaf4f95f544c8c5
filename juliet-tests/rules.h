// How findings become verdicts. All that breakpath knows of Juliet's flaws is here, and none of it
// reaches the analysis.
#pragma once

#include "juliet-tests/outcome.h"

#include <string>
#include <string_view>

namespace breakpath::juliet {

bool isScored(int cwe);
/// "121, 122, ..."
std::string scoredCwes();

/// Why the case's flaw does no harm on x86-64 Linux. Empty if it does.
std::string_view whyNotReal(const Case& flawed);

Verdicts judge(const Case& judged, const Outcome& outcome);

/// What is wrong with one program of a case, with the evidence. Empty if nothing is.
std::string complaintOf(const Score& score, Side side);

} // namespace breakpath::juliet
