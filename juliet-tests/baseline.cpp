#include "juliet-tests/baseline.h"

#include "suite/encoding/json.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <optional>

#include <fmt/core.h>

namespace breakpath::juliet {
namespace {

namespace fs = std::filesystem;

constexpr int lastVariant = 999;

/// `variants` ascend.
std::string asRanges(const std::vector<int>& variants) {
  std::string text;
  for (size_t first = 0, last = 0; first < variants.size(); first = ++last) {
    while (last + 1 < variants.size() && variants[last + 1] == variants[last] + 1) ++last;
    text += fmt::format("{}{:02}", first == 0 ? "" : ",", variants[first]);
    if (last > first) text += fmt::format("-{:02}", variants[last]);
  }
  return text;
}

std::optional<Verdicts> verdictsNamed(std::string_view bad, std::string_view good) {
  const size_t badIndex = std::ranges::find(badVerdictNames, bad) - badVerdictNames.begin();
  const size_t goodIndex = std::ranges::find(goodVerdictNames, good) - goodVerdictNames.begin();
  if (badIndex == badVerdictNames.size() || goodIndex == goodVerdictNames.size()) return {};
  return Verdicts{BadVerdict(badIndex), GoodVerdict(goodIndex)};
}

/// From the right, since a family may have blanks in its name.
bool readLine(llvm::StringRef line, Baseline& baseline) {
  const auto takeLastWord = [&] {
    const auto [rest, word] = line.rsplit(' ');
    line = rest.rtrim();
    return word;
  };
  const llvm::StringRef ranges = takeLastWord();
  const llvm::StringRef good = takeLastWord();
  const std::optional<Verdicts> verdicts = verdictsNamed(takeLastWord(), good);
  if (!verdicts) return false;
  for (const llvm::StringRef range : llvm::split(ranges, ',')) {
    const auto [from, to] = range.split('-');
    int first = 0;
    int last = 0;
    if (from.getAsInteger(10, first) || (range.contains('-') ? to : from).getAsInteger(10, last) ||
        first > last || last > lastVariant)
      return false;
    for (int variant = first; variant <= last; ++variant)
      baseline[Case{.family = line.str(), .variant = variant}.name()] = *verdicts;
  }
  return true;
}

[[noreturn]] void refuse(const fs::path& file, const std::string& why) {
  throw UserError(fmt::format("{} is not a baseline: {}", file.string(), why),
                  "name the baseline.txt that an earlier run wrote");
}

Baseline readReport(const std::string& contents, const fs::path& file) {
  Baseline baseline;
  const llvm::json::Object report = suite::parseVersionedObject(contents, file, "baseline");
  for (const auto& result : suite::Fields{report, file, "baseline"}.objects("results")) {
    const auto verdicts =
        verdictsNamed(result.child("bad").text("verdict"), result.child("good").text("verdict"));
    if (!verdicts) refuse(file, "it has an unknown verdict");
    baseline[result.text("name")] = *verdicts;
  }
  return baseline;
}

std::string describe(const Verdicts& verdicts) {
  return fmt::format("{} {}", nameOf(verdicts.bad), nameOf(verdicts.good));
}

} // namespace

std::string formatBaseline(const std::vector<Score>& scores) {
  std::map<std::pair<std::string, std::string>, std::vector<int>> variants;
  for (const Score& score : scores)
    variants[{score.of.family, describe(score.verdicts)}].push_back(score.of.variant);
  std::string text = "# family, verdict of the bad program and of the good one, flow variants\n";
  for (const auto& [key, list] : variants)
    text += fmt::format("{} {} {}\n", key.first, key.second, asRanges(list));
  return text;
}

Baseline readBaseline(const fs::path& file) {
  const std::string contents = readFile(file);
  llvm::StringRef text = withoutByteOrderMark(contents);
  if (text.ltrim().starts_with("{")) return readReport(contents, file);
  Baseline baseline;
  unsigned number = 0;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    ++number;
    if (!line.trim().empty() && !line.starts_with("#") && !readLine(line.trim(), baseline))
      refuse(file, fmt::format("line {} is not FAMILY VERDICT VERDICT VARIANTS", number));
  }
  if (baseline.empty()) refuse(file, "it has no verdict");
  return baseline;
}

Comparison compare(const std::vector<Score>& scores, const Baseline& baseline) {
  Comparison comparison;
  for (const Score& score : scores) {
    const std::string name = score.of.name();
    const Verdicts& now = score.verdicts;
    const auto entry = baseline.find(name);
    if (entry == baseline.end()) {
      ++comparison.added;
      if (!now.passes())
        comparison.regressions.push_back(fmt::format("{}: is new, and {}", name, describe(now)));
      continue;
    }
    const Verdicts& was = entry->second;
    if (now.bad > was.bad || now.good > was.good)
      comparison.regressions.push_back(
          fmt::format("{}: was {}, is {}", name, describe(was), describe(now)));
    else if (now.bad < was.bad || now.good < was.good)
      ++comparison.improved;
  }
  return comparison;
}

} // namespace breakpath::juliet
