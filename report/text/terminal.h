// Printing for people. Colour goes only to a terminal, and not if NO_COLOR is set.
#pragma once

#include "suite/results.h"

#include <cstdio>
#include <functional>
#include <string>
#include <string_view>

#include <fmt/core.h>

namespace breakpath::report {

enum class Style : uint8_t { Bold, Error, Warning, Good, Faint };

/// A null stream stands for a file.
bool isTerminal(std::FILE* stream);
std::string styled(std::FILE* stream, Style style, std::string_view text);

/// A run goes on although nobody reads its output, so this ignores errors.
void write(std::FILE* stream, std::string_view text);
template <typename... Arguments>
void print(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  write(stdout, fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// These make their arguments safe to print.
void printError(std::string_view cause, std::string_view remedy);
void printWarning(const std::string& message);

/// Gives a function that shows how far slow work is, and takes that back when it is given "". Where
/// standard error is no terminal, it writes a line every few seconds.
std::function<void(const std::string&)> progressPrinter();

/// Relative to the working folder if it lies below it, and safe to print.
std::string shownPath(const std::string& path);
/// "file:line:column"
std::string shownLocation(const suite::Location& location);

} // namespace breakpath::report
