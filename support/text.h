// Users' text stays text: nothing from a source file, a path or an input reaches a terminal or a
// printed command without passing through one of these.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace breakpath {

inline constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";

constexpr std::string_view withoutByteOrderMark(std::string_view text) {
  return text.substr(text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
}

/// Bytes as the inside of a C string literal, in printable ASCII. `\x` always has two digits, and
/// an octal escape takes its place where another digit follows.
std::string escapeBytes(std::string_view bytes);

/// The inverse of escapeBytes. Nothing if an escape is malformed.
std::optional<std::string> unescapeBytes(std::string_view text);

/// Keeps printable UTF-8, and escapes control characters and invalid bytes.
std::string forTerminal(std::string_view text);

/// One word of a shell command, quoted if it needs to be.
std::string shellWord(std::string_view word);

} // namespace breakpath
