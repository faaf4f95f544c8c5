#include "suite/bug_matching.h"

#include <algorithm>
#include <array>
#include <filesystem>

namespace breakpath::suite {
namespace {

enum Likeness : unsigned { Function = 1, Text = 2, Input = 4, Line = 8 };

/// The surest first. A bug that fits none is called new, which is the safer mistake.
constexpr std::array<unsigned, 6> enough{
    Function | Text | Input, Function | Text | Line, Function | Text,
    Function | Input,        Text | Input,           Function | Line};

/// The folder differs from one machine to the next.
std::filesystem::path fileOf(const Finding& bug) {
  return std::filesystem::path(bug.location.file).filename();
}

unsigned likenessOf(const Finding& one, const Finding& other) {
  if (one.kind != other.kind || fileOf(one) != fileOf(other)) return 0;
  return (one.function() == other.function() ? Function : 0U) |
         (one.sourceLine == other.sourceLine ? Text : 0U) | (one.test == other.test ? Input : 0U) |
         (one.location.caret.line == other.location.caret.line ? Line : 0U);
}

} // namespace

BugChanges matchBugs(std::vector<Finding> before, std::vector<Finding> after) {
  std::vector<Finding> remaining;
  for (const unsigned wanted : enough)
    std::erase_if(after, [&](const Finding& bug) {
      const auto match = std::ranges::find_if(
          before, [&](const Finding& old) { return (likenessOf(old, bug) & wanted) == wanted; });
      if (match == before.end()) return false;
      before.erase(match);
      remaining.push_back(bug);
      return true;
    });
  return {std::move(after), std::move(remaining), std::move(before)};
}

} // namespace breakpath::suite
