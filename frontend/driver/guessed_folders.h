// Include folders that were only guessed are given by `-idirafter`, so as to be searched last. But
// Clang takes those for the system's, whose code is not the user's.
#pragma once

#include <filesystem>

namespace clang {
class HeaderSearch;
class HeaderSearchOptions;
} // namespace clang

namespace breakpath::frontend {

/// Drops each guess at a folder that a flag names too, or else it would take that flag's place.
/// Relative paths count from `base`.
void dropRepeatedGuesses(clang::HeaderSearchOptions& options, const std::filesystem::path& base);

/// Marks the guessed folders as the user's, except the system's and that of our own headers.
void takeGuessesForOwn(clang::HeaderSearch& search);

} // namespace breakpath::frontend
