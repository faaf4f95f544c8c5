// The words of a C expression.
#pragma once

#include <cctype>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace breakpath::step {

struct Token {
  enum Kind : uint8_t { End, Name, Symbol, Integer, Float, String };
  Kind kind = End;
  /// As typed, but a string's bytes.
  std::string text;
  /// Of an integer or a character, extended by its sign.
  uint64_t value = 0;
  long double real = 0;
  /// The type of a number. A character has 8 bits.
  unsigned bits = 32;
  bool isSigned = true;

  bool is(std::string_view word) const { return (kind == Name || kind == Symbol) && text == word; }
};

/// The last is End. Throws CommandError.
std::vector<Token> tokenize(std::string_view text);

inline bool isNameStart(unsigned char each) {
  return std::isalpha(each) || each == '_' || each == '$' || each >= 0x80;
}
inline bool isNamePart(unsigned char each) { return isNameStart(each) || std::isdigit(each); }

} // namespace breakpath::step
