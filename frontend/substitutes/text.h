// What lives inside libstdc++ has no source in the user's headers. The C files of this folder say
// what those functions do, under their mangled names. The interpreter runs them like any other
// library code, while the process runs the real ones, so they must leave the same bytes and make
// the same allocations.
#pragma once

namespace breakpath::frontend {

/// All of those files, after prelude.inc.
extern const char* const substitutesText;

} // namespace breakpath::frontend
