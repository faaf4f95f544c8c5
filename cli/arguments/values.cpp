#include "cli/arguments/values.h"

#include "support/error.h"
#include "support/size.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <sstream>

#include <fmt/format.h>

namespace breakpath::cli {
namespace {

constexpr uint64_t largestInput = 1 << 20;
/// Linux takes no argument or variable of twice this size.
constexpr uint64_t largestText = 64 << 10;

[[noreturn]] void refuse(std::string_view flag, const std::string& text,
                         const std::string& wanted) {
  throw UserError(fmt::format("{} cannot be \"{}\"", flag, text), "give " + wanted);
}

} // namespace

uint64_t parseAmount(std::string_view flag, const std::string& text, uint64_t greatest) {
  const auto amount = parseSize(text);
  if (!amount || *amount == 0) refuse(flag, text, "a positive whole number, such as 500 or 2G");
  if (*amount > greatest) refuse(flag, text, fmt::format("at most {}", greatest));
  return *amount;
}

double parseSeconds(std::string_view flag, const std::string& text) {
  constexpr double longest = 1e9;
  double seconds = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, seconds).ptr != end || !(seconds > 0 && seconds <= longest))
    refuse(flag, text, "a positive number of seconds");
  return seconds;
}

double parsePercent(std::string_view flag, const std::string& text) {
  double percent = -1;
  const char* end = text.data() + text.size() - text.ends_with('%');
  if (std::from_chars(text.data(), end, percent).ptr != end || !(percent >= 0 && percent <= 100))
    refuse(flag, text, "a number from 0 to 100");
  return percent;
}

interp::SizeRange parseInputSize(std::string_view flag, const std::string& text) {
  if (text == "auto") return {.isDefault = true};
  const size_t dots = text.find("..");
  const auto least = parseSize(text.substr(0, dots));
  const auto greatest = dots == std::string::npos ? least : parseSize(text.substr(dots + 2));
  if (!least || !greatest || *least > *greatest)
    refuse(flag, text, "a number of bytes, a range such as 0..64, or auto");
  if (*greatest > largestInput) refuse(flag, text, "at most " + formatSize(largestInput));
  return {*least, *greatest};
}

void addInputString(std::string_view flag, debugger::Channel channel, const std::string& text,
                    std::vector<interp::StringOption>& strings) {
  using debugger::Channel;
  interp::StringOption added{channel};
  const size_t colon = channel == Channel::Argument ? std::string::npos : text.rfind(':');
  if (colon != std::string::npos) added.name = text.substr(0, colon);
  if (channel == Channel::File && added.name.empty())
    refuse(flag, text, "a path and a size, such as data.txt:0..64");
  if (channel == Channel::Variable &&
      (added.name.empty() || added.name.find('=') != std::string::npos))
    refuse(flag, text, "a name and a size, such as HOME:0..16");
  added.size = parseInputSize(flag, text.substr(colon + 1));
  if (channel != Channel::File && added.size.greatest > largestText)
    refuse(flag, text, "at most " + formatSize(largestText));
  for (const interp::StringOption& other : strings)
    if (other.channel == channel && !added.name.empty() && other.name == added.name)
      refuse(flag, text, added.name + " only once");
    else if (channel == Channel::Argument && other.channel == channel && other.isOptional() &&
             !added.isOptional())
      refuse(flag, text, "the arguments that have a size before those with auto");
  strings.insert(std::ranges::upper_bound(strings, channel, {}, &interp::StringOption::channel),
                 std::move(added));
}

size_t parseChoice(std::string_view flag, const std::string& text,
                   std::span<const std::string_view> choices) {
  if (const auto found = std::ranges::find(choices, text); found != choices.end())
    return found - choices.begin();
  refuse(flag, text, fmt::format("one of: {}", fmt::join(choices, ", ")));
}

void addChecks(const std::string& text, interp::Checks& checks) {
  std::vector<std::string_view> names;
  for (const auto& [name, check] : interp::checkNames) names.push_back(name);
  names.insert(names.end(), {"all", "none"});
  std::istringstream list(text);
  for (std::string given; std::getline(list, given, ',');) {
    parseChoice("--check", given, names);
    for (const auto& [name, check] : interp::checkNames)
      checks.*check |= given == name || given == "all";
  }
}

bool isListOfChecks(const std::string& text) try {
  interp::Checks unused;
  addChecks(text, unused);
  return true;
} catch (const UserError&) {
  return false;
}

std::pair<std::string, std::string> parseRange(const std::string& text) {
  // A path may have dots of its own, as in ../a.json..../b.json.
  const size_t extension = text.find(".json..");
  const size_t dots = extension == std::string::npos ? 0 : extension + 5;
  if (text.compare(dots, 2, "..") != 0)
    throw UserError("--range cannot be '" + text + "'",
                    "give the files of two tests as FROM..TO, FROM.. or ..TO");
  return {text.substr(0, dots), text.substr(dots + 2)};
}

std::pair<std::string, std::string> parseSourceMap(const std::string& text) {
  const size_t sign = text.find('=');
  if (sign == std::string::npos || sign == 0) refuse("--source-map", text, "two paths, as OLD=NEW");
  return {text.substr(0, sign), text.substr(sign + 1)};
}

std::vector<std::string> splitFlags(const std::string& text) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

} // namespace breakpath::cli
