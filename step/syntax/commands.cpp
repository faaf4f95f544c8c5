#include "step/syntax/commands.h"

#include "step/syntax/command_error.h"
#include "step/syntax/tokens.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include <fmt/format.h>

namespace breakpath::step {
namespace {

constexpr std::string_view blanks = " \t\r\n";

bool isAliasOf(const CommandRow& row, std::string_view word) {
  for (std::string_view aliases = row.aliases; !aliases.empty();)
    if (takeWord(aliases) == word) return true;
  return false;
}

[[noreturn]] void refuseUnknown(std::string_view word) {
  if (word == "set")
    throw CommandError("variables cannot be set; `assume` finds an input that gives the value");
  const auto distanceTo = [&](const CommandRow& row) {
    return llvm::StringRef(word).edit_distance(row.name, true, 3);
  };
  const CommandRow& nearest = *std::ranges::min_element(commandRows(), {}, distanceTo);
  if (word.size() > 2 && distanceTo(nearest) <= 2)
    throw CommandError(fmt::format("unknown command `{}`; did you mean `{}`?", word, nearest.name));
  throw CommandError(fmt::format("unknown command `{}`; `help` lists the commands", word));
}

/// From the options of LLDB's `breakpoint set`.
std::string locationFrom(std::string_view options) {
  std::string file, place;
  while (!options.empty()) {
    const std::string_view option = takeWord(options);
    if (option == "-f" || option == "--file")
      file = std::string(takeWord(options)) + ":";
    else if (option == "-l" || option == "--line" || option == "-n" || option == "--name")
      place = takeWord(options);
    else
      throw CommandError("usage: break [LOCATION] [if EXPR]");
  }
  return file + place;
}

/// LLDB's users type two words for some commands.
void respell(Request& request, std::string_view typed) {
  std::string_view rest = request.argument;
  const std::string_view word = takeWord(rest);
  if (request.verb == Verb::Frame && (word == "variable" || word == "var" || word == "v"))
    request = {rest.empty() ? Verb::Locals : Verb::Print, "", std::string(rest)};
  else if (request.verb == Verb::Frame && (word == "select" || word == "info"))
    request.argument = std::string(rest);
  else if (request.verb == Verb::Break && word == "set" && rest.starts_with('-'))
    request.argument = locationFrom(rest);
  else if ((typed == "br" || typed == "breakpoint") && (word == "list" || word == "delete"))
    request = word == "list" ? Request{Verb::Info, "", "breakpoints"}
                             : Request{Verb::Delete, "", std::string(rest)};
  else if (request.verb == Verb::Locals && !word.empty())
    request.verb = Verb::Print;
}

} // namespace

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view takeWord(std::string_view& text) {
  text = trimmed(text);
  const std::string_view word = text.substr(0, text.find_first_of(blanks));
  text = trimmed(text.substr(word.size()));
  return word;
}

const CommandRow& findCommand(std::string_view word) {
  std::vector<std::string_view> names;
  const CommandRow* found = nullptr;
  for (const CommandRow& row : commandRows()) {
    if (row.name == word || isAliasOf(row, word)) return row;
    if (!row.name.starts_with(word)) continue;
    found = &row;
    names.push_back(row.name);
  }
  if (names.empty()) refuseUnknown(word);
  if (names.size() > 1)
    throw CommandError(fmt::format("`{}` could be {}", word, fmt::join(names, ", ")));
  return *found;
}

std::optional<Request> parseRequest(std::string_view line) {
  line = trimmed(line);
  if (line.empty() || line.starts_with('#')) return std::nullopt;
  // As in `p*q`, the name may run into what follows.
  const auto length =
      std::find_if(line.begin() + 1, line.end(),
                   [](unsigned char each) {
                     return !std::isalnum(each) && each != '-' && each != '_' && each < 0x80;
                   }) -
      line.begin();
  const std::string_view typed = line.substr(0, length);
  const CommandRow& row = findCommand(typed);
  Request request{row.verb};
  line = trimmed(line.substr(length));
  if (row.verb == Verb::Examine && line.starts_with('/')) {
    request.format = takeWord(line).substr(1);
  } else if ((row.verb == Verb::Print || row.verb == Verb::Display) && line.starts_with('/')) {
    request.format = takeWord(line).substr(1);
    if (request.format.empty() || request.format.find_first_not_of("xdctl") != std::string::npos)
      throw CommandError("the formats are /x, /d, /c, /t and /l");
  }
  request.argument = line;
  respell(request, typed);
  if (request.verb == row.verb && row.takes == CommandRow::Nothing && !line.empty())
    throw CommandError(fmt::format("`{}` takes no argument", row.name));
  if (line.empty() && !row.usage.empty() && !row.usage.starts_with('['))
    throw CommandError(fmt::format("usage: {} {}", row.name, row.usage));
  return request;
}

std::optional<uint64_t> parseCount(std::string_view text) {
  text = trimmed(text);
  if (text.empty()) return std::nullopt;
  uint32_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error == std::errc::result_out_of_range)
    throw CommandError(fmt::format("{} is too large", text));
  if (error != std::errc() || end != text.end())
    throw CommandError(fmt::format("`{}` is not a number", text));
  return count;
}

Spot parseSpot(std::string_view text) {
  Spot spot;
  const std::string padded = fmt::format(" {} ", text);
  const size_t test = std::min(padded.find(" if "), padded.find(" if("));
  if (test != std::string::npos) {
    spot.condition = trimmed(std::string_view(padded).substr(test + 3));
    if (spot.condition.empty()) throw CommandError("a condition must follow `if`");
  }
  std::string_view rest = trimmed(std::string_view(padded).substr(0, test));
  // Two colons are part of a C++ name.
  if (const size_t colon = rest.find(':');
      colon != rest.npos && !rest.substr(colon).starts_with("::")) {
    spot.file = trimmed(rest.substr(0, colon));
    rest = trimmed(rest.substr(colon + 1));
    if (rest.empty()) throw CommandError("a line or a function must follow the file");
  }
  if (rest.empty() || !std::isdigit(static_cast<unsigned char>(rest.front()))) {
    spot.function = rest;
    return spot;
  }
  spot.line = *parseCount(rest);
  if (spot.line == 0) throw CommandError("lines are counted from 1");
  return spot;
}

MemoryFormat parseMemoryFormat(std::string_view text) {
  constexpr std::string_view letters = "xdutcs", units = "bhwg";
  constexpr uint64_t mostUnits = 4096;
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  MemoryFormat format{parseCount(text.substr(0, digits)).value_or(1)};
  if (format.count == 0 || format.count > mostUnits)
    throw CommandError(fmt::format("`x` shows 1 to {} units", mostUnits));
  // As in GDB.
  format.unitSize = text.find_first_of("cs") == text.npos ? 4 : 1;
  for (const char each : text.substr(digits))
    if (const size_t unit = units.find(each); unit != units.npos)
      format.unitSize = 1U << unit;
    else if (letters.find(each) != letters.npos)
      format.letter = each;
    else
      throw CommandError("the formats are x, d, u, t, c and s, and the units b, h, w and g");
  if (format.letter == 'c' || format.letter == 's') format.unitSize = 1;
  return format;
}

InputChange parseInputChange(std::string_view text) {
  InputChange change;
  text = trimmed(text);
  if (!text.empty() && isNameStart(text.front())) {
    change.name = text.substr(0, text.find_first_of(" \t=<\""));
    text = trimmed(text.substr(change.name.size()));
    if (text.starts_with('=')) text = trimmed(text.substr(1));
  }
  if (text.starts_with('<')) {
    change.file = trimmed(text.substr(1));
    if (change.file.empty()) throw CommandError("a file must follow `<`");
    return change;
  }
  const char* usage = R"(give bytes in quotes, as in `input "12\n"`; see `help input`)";
  bool isNegative = false;
  for (const Token& token : tokenize(text)) {
    if (token.kind == Token::String && change.numbers.empty())
      change.bytes = change.bytes.value_or("") + token.text;
    else if (token.kind == Token::Integer && !change.bytes && !change.name.empty())
      change.numbers.push_back(isNegative ? -token.value : token.value);
    else if (!token.is(",") && !token.is("-") && token.kind != Token::End)
      throw CommandError(usage);
    isNegative = token.is("-");
  }
  if (!change.bytes && change.numbers.empty()) throw CommandError(usage);
  return change;
}

} // namespace breakpath::step
