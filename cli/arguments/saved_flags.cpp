#include "cli/arguments/saved_flags.h"

#include "suite/files/folder.h"
#include "support/error.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace breakpath::cli {
namespace {

/// These are about one run on one machine. The address of a store may hold a password, too.
constexpr std::array<std::string_view, 15> unsaved{
    "--stop-at-bug", "--out",    "--store",   "--jobs",         "--verify",
    "--range",       "--resume", "--from",    "--stats",        "--fail-on",
    "--parts",       "--seed",   "--cluster", "--min-coverage", "--solver-log"};

bool leavesPathsAlone(const std::string& flag) {
  return flag.starts_with("--max-") || flag.starts_with("--solver-") || flag == "-p" ||
         flag == "--source-map" || flag == "--search" || flag == "--suppress";
}

} // namespace

bool isSaved(const std::string& flag) {
  return flag.starts_with('-') && std::ranges::count(unsaved, flag) == 0;
}

std::vector<std::string> wordsFromSuite(const std::filesystem::path& suite,
                                        const suite::Flags& given, bool isResuming) {
  suite::Flags saved = suite::readFlags(suite);
  // A suite that does not say has only the inputs that it names.
  saved.try_emplace("--inputs", std::vector<std::string>{"named"});
  for (const auto& [flag, values] : given) {
    if (isResuming && !leavesPathsAlone(flag) && saved[flag] != values)
      throw UserError(fmt::format("{} was started with other values for {}", suite.string(),
                                  flag == "--" ? "the program's arguments" : flag),
                      "leave them out, or start anew without --resume");
    saved.erase(flag);
  }
  const auto arguments = saved.extract("--");
  std::vector<std::string> words;
  for (const auto& [flag, values] : saved) {
    // Whoever wrote the suite does not get to choose where we write or connect.
    const bool isPlain = flag.find_first_not_of("-abcdefghijklmnopqrstuvwxyz") == std::string::npos;
    if (!isSaved(flag) || !isPlain)
      throw UserError(fmt::format("{} has the flag {}, which no suite keeps", suite.string(), flag),
                      "remove it from `flags` in report.json");
    for (const std::string& value : values)
      if (!value.empty())
        words.push_back(fmt::format("{}{}{}", flag, flag.starts_with("--") ? "=" : "", value));
  }
  if (!arguments) return words;
  words.emplace_back("--");
  words.insert(words.end(), arguments.mapped().begin(), arguments.mapped().end());
  return words;
}

} // namespace breakpath::cli
