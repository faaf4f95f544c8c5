#include "support/text.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include <fmt/core.h>

namespace breakpath {
namespace {

constexpr std::string_view escapedCharacters = "\n\t\r\\\"?";
constexpr std::string_view escapeLetters = "ntr\\\"?";

bool isPrintableAscii(char c) { return c >= ' ' && c <= '~'; }

/// Whether the question mark at `at` is the second of one.
bool isInTrigraph(std::string_view bytes, size_t at) {
  return at > 0 && bytes[at - 1] == '?' && bytes.substr(at + 1, 1).find_first_of("=/'()!<>-") == 0;
}

/// The length of the UTF-8 character that starts `text`, or 0 if it is invalid or steers a display.
size_t printableCharacterLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return isPrintableAscii(text[0]) ? 1 : 0;
  const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (size_t i = 1; i < length; ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  const char32_t least = length == 2 ? 0xa0 : length == 3 ? 0x800 : 0x10000;
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  const bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  // XML forbids these.
  const bool isNoCharacter = code == 0xfffe || code == 0xffff || code > 0x10ffff;
  return code < least || isNoCharacter || surrogate || reorders ? 0 : length;
}

} // namespace

std::string escapeBytes(std::string_view bytes) {
  std::string text;
  for (size_t i = 0; i < bytes.size(); ++i) {
    const char c = bytes[i];
    const char next = i + 1 < bytes.size() ? bytes[i + 1] : ' ';
    const size_t at = c != '?' || isInTrigraph(bytes, i) ? escapedCharacters.find(c) : bytes.npos;
    if (at != std::string_view::npos)
      text += {'\\', escapeLetters[at]};
    else if (isPrintableAscii(c))
      text += c;
    else if (std::isxdigit(static_cast<unsigned char>(next)))
      // In C, `\x` takes all the digits that follow, and an octal escape only three.
      text += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    else
      text += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
  }
  return text;
}

std::optional<std::string> unescapeBytes(std::string_view text) {
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\') {
      bytes += text[i];
      continue;
    }
    if (++i == text.size()) return std::nullopt;
    if (const size_t at = escapeLetters.find(text[i]); at != std::string_view::npos) {
      bytes += escapedCharacters[at];
      continue;
    }
    if (i + 2 >= text.size()) return std::nullopt;
    const bool isHex = text[i] == 'x';
    unsigned char byte = 0;
    const char* end = &text[i + 2] + 1;
    const auto read = std::from_chars(&text[i + isHex], end, byte, isHex ? 16 : 8);
    if (read.ptr != end || read.ec != std::errc()) return std::nullopt;
    bytes += static_cast<char>(byte);
    i += 2;
  }
  return bytes;
}

std::string forTerminal(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const size_t length = printableCharacterLength(text);
    shown += length ? std::string(text.substr(0, length)) : escapeBytes(text.substr(0, 1));
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return shown;
}

std::string shellWord(std::string_view word) {
  const auto isPlain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) ||
           std::string_view("_-+./:=,@").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, isPlain)) return std::string(word);
  const bool needsEscapes = forTerminal(word) != word;
  std::string quoted = needsEscapes ? "$'" : "'";
  for (const char c : needsEscapes ? escapeBytes(word) : std::string(word)) {
    if (c == '\'')
      quoted += needsEscapes ? "\\'" : "'\\''";
    else
      quoted += c;
  }
  return quoted + "'";
}

} // namespace breakpath
