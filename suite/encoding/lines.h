// What the suite's text files need of strings.
#pragma once

#include <charconv>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace breakpath::suite {

using Lines = std::vector<std::string>;
/// Is given the lines of one file in order. False if one is malformed.
using LineReader = std::function<bool(std::string_view)>;

/// Without a byte-order mark, and with `\n` for `\r\n` and `\r`.
std::string withPlainLineEnds(std::string_view text);

/// At least one.
std::vector<std::string_view> fieldsOf(std::string_view text, char separator);

/// False unless all of `text` is a number that fits.
template <typename Number>
bool readNumber(std::string_view text, Number& number, int base = 10) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  return error == std::errc() && end == text.end();
}
/// Of what escapeBytes() wrote. False if it is malformed.
bool readEscaped(std::string_view text, std::string& bytes);

/// Sixteen hexadecimal digits. It guards against accidents only.
std::string shortHash(std::string_view bytes);

} // namespace breakpath::suite
