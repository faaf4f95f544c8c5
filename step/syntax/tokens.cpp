#include "step/syntax/tokens.h"

#include "step/syntax/command_error.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include <fmt/core.h>

namespace breakpath::step {
namespace {

constexpr std::string_view pairs[] = {
    "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--"};

bool isDigitAt(std::string_view text, size_t at) {
  return at < text.size() && std::isdigit(static_cast<unsigned char>(text[at]));
}

/// `text` starts behind the backslash.
char takeEscape(std::string_view& text) {
  constexpr std::string_view letters = "abefnrtv\\'\"?", meanings = "\a\b\x1b\f\n\r\t\v\\'\"?";
  if (const size_t known = letters.find(text.front()); known != letters.npos)
    return text.remove_prefix(1), meanings[known];
  // As we print them, `\x` takes two digits at most.
  const bool isHex = text.front() == 'x';
  const std::string_view digits = isHex ? text.substr(1, 2) : text.substr(0, 3);
  uint8_t byte = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), byte, isHex ? 16 : 8);
  if (error != std::errc())
    throw CommandError(fmt::format("`\\{}` is a bad escape", text.substr(0, 1)));
  text.remove_prefix(end - text.begin());
  return static_cast<char>(byte);
}

Token takeQuoted(std::string_view& text) {
  const char quote = text.front();
  Token token{Token::String};
  for (text.remove_prefix(1); !text.starts_with(quote);) {
    if (text.size() < 2) throw CommandError(fmt::format("the closing {} is missing", quote));
    const char next = text.front();
    text.remove_prefix(1);
    token.text += next == '\\' ? takeEscape(text) : next;
  }
  text.remove_prefix(1);
  if (quote == '"') return token;
  if (token.text.size() != 1) throw CommandError("a character literal holds one character");
  return {.kind = Token::Integer,
          .text = "'" + token.text + "'",
          .value = static_cast<uint64_t>(int64_t{static_cast<int8_t>(token.text[0])}),
          .bits = 8};
}

bool readInteger(std::string_view word, Token& token) {
  const int base = word.starts_with("0x")   ? 16
                   : word.starts_with("0b") ? 2
                   : word[0] == '0'         ? 8
                                            : 10;
  if (base == 16 || base == 2) word.remove_prefix(2);
  const auto [end, error] = std::from_chars(word.begin(), word.end(), token.value, base);
  if (error == std::errc::result_out_of_range)
    throw CommandError(fmt::format("{} is too large", token.text));
  const std::string_view suffix(end, word.end());
  constexpr std::string_view suffixes[] = {"", "u", "l", "ul", "lu", "ll", "ull", "llu"};
  if (error != std::errc() || std::ranges::count(suffixes, suffix) == 0) return false;
  const bool isUnsigned = suffix.find('u') != suffix.npos;
  const bool fits = token.value >> (isUnsigned || base != 10 ? 32 : 31) == 0;
  token.bits = fits && suffix.find('l') == suffix.npos ? 32 : 64;
  token.isSigned = !isUnsigned && token.value >> (token.bits - 1) == 0;
  return true;
}

Token takeNumber(std::string_view& text) {
  std::string word;
  for (const char each : text) {
    const char exponent = word.starts_with("0x") ? 'p' : 'e';
    if (!isNamePart(each) && each != '.' &&
        !((each == '+' || each == '-') && word.ends_with(exponent)))
      break;
    word += static_cast<char>(std::tolower(static_cast<unsigned char>(each)));
  }
  Token token{Token::Integer, std::string(text.substr(0, word.size()))};
  text.remove_prefix(word.size());
  if (readInteger(word, token)) return token;
  char* end = nullptr;
  token.kind = Token::Float;
  token.real = std::strtold(word.c_str(), &end);
  const std::string_view suffix = end;
  if (word.find_first_of(word.starts_with("0x") ? "p" : ".e") == word.npos ||
      (!suffix.empty() && suffix != "f" && suffix != "l"))
    throw CommandError(fmt::format("`{}` is not a number", token.text));
  token.bits = suffix == "f" ? 32 : suffix == "l" ? 80 : 64;
  // Rounding twice could be off by one bit.
  if (token.bits == 32) token.real = std::strtof(word.c_str(), nullptr);
  if (token.bits == 64) token.real = std::strtod(word.c_str(), nullptr);
  return token;
}

Token takeToken(std::string_view& text) {
  if (text.front() == '"' || text.front() == '\'') return takeQuoted(text);
  if (isDigitAt(text, 0) || (text.front() == '.' && isDigitAt(text, 1))) return takeNumber(text);
  size_t length = 0;
  // A qualified name of C++ is one word.
  while (length < text.size() &&
         (isNamePart(text[length]) || text.substr(length).starts_with("::")))
    length += text[length] == ':' ? 2 : 1;
  const Token::Kind kind = length > 0 ? Token::Name : Token::Symbol;
  if (length == 0) length = std::ranges::count(pairs, text.substr(0, 2)) > 0 ? 2 : 1;
  Token token{kind, std::string(text.substr(0, length))};
  text.remove_prefix(length);
  return token;
}

} // namespace

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  while (!text.empty()) {
    if (std::isspace(static_cast<unsigned char>(text.front())))
      text.remove_prefix(1);
    else
      tokens.push_back(takeToken(text));
  }
  tokens.emplace_back();
  return tokens;
}

} // namespace breakpath::step
