#include "report/loaded_suite.h"

#include "report/text/terminal.h"
#include "suite/source_root.h"
#include "support/error.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::report {
namespace {

namespace fs = std::filesystem;
using suite::Finding;
using suite::SourceText;

std::optional<fs::path> below(const fs::path& path, const fs::path& folder) {
  const fs::path rest = path.lexically_normal().lexically_relative(folder);
  return rest.empty() || *rest.begin() == ".." ? std::nullopt : std::optional(rest);
}

} // namespace

LoadedSuite::LoadedSuite(const ReportOptions& options, suite::Extent wanted)
    : suite(suite::readSuite(options.suite, printWarning, wanted)), sourceMap_(options.sourceMap) {
  std::error_code error;
  root = fs::canonical(options.sourceRoot, error);
  if (error || !fs::is_directory(root, error))
    throw UserError(fmt::format("{} is not a folder", options.sourceRoot.string()),
                    "name the top of the sources with --source-root");
  suite.results = suite::reportedResults(suite);
  suite.options.out = options.suite;

  for (const auto& entry : suite.reportData.coverage.files)
    if (const suite::Coverage::File& file = entry.second; !file.hash.empty())
      find(file.path, [&](const SourceText& text) { return text.hash() == file.hash; });
  // Where there is no hash, the lines of the bugs have to do.
  for (const Finding& first : suite.results.bugs)
    find(first.location.file, [&](const SourceText& text) {
      return std::ranges::all_of(suite.results.bugs, [&](const Finding& bug) {
        return bug.location.file != first.location.file ||
               (!bug.sourceLine.empty() &&
                text.lineWithoutBlanks(bug.location.caret.line) == bug.sourceLine);
      });
    });
  suite::forEachPath(suite.results, suite.reportData, [&](std::string& path) { relocate(path); });
}

std::string LoadedSuite::mapped(const std::string& path) const {
  for (const auto& [old, now] : sourceMap_)
    if (const auto rest = below(path, fs::path(old).lexically_normal()))
      return (fs::absolute(now) / *rest).lexically_normal();
  return path;
}

/// A checkout below the root comes first, since that is where the reader of the report will look.
void LoadedSuite::find(const std::string& path, const IsSame& isSame) {
  const auto [move, isNew] = moves_.try_emplace(path, mapped(path));
  if (!isNew) return;
  std::string& now = move->second;
  std::vector<std::string> places;
  for (size_t at = 0; (at = now.find('/', at)) != std::string::npos;)
    places.push_back((root / now.substr(++at)).lexically_normal());
  places.insert(belowRoot(now) ? places.begin() : places.end(), now);

  std::optional<std::string> changed;
  for (const std::string& place : places) {
    std::optional<SourceText> text = SourceText::read(place);
    if (text && isSame(*text)) {
      texts_.emplace(now = place, std::move(*text));
      return;
    }
    if (text && (!changed || place == now)) changed = place;
  }
  now = changed.value_or(now);
  lost_.push_back(now + (changed ? " has changed since it was analyzed; see `breakpath update`"
                                 : " cannot be read; see --source-root and --source-map"));
}

void LoadedSuite::relocate(std::string& path) const {
  const auto move = moves_.find(path);
  path = move == moves_.end() ? mapped(path) : move->second;
}

const SourceText* LoadedSuite::textOf(const std::string& path) const {
  const auto found = texts_.find(path);
  return found == texts_.end() ? nullptr : &found->second;
}

std::optional<std::string> LoadedSuite::belowRoot(const std::string& path) const {
  if (!path.starts_with('/')) return std::nullopt;
  std::error_code ignored;
  std::optional<fs::path> rest = below(path, root);
  if (!rest) rest = below(fs::weakly_canonical(path, ignored), root);
  return rest ? std::optional(rest->string()) : std::nullopt;
}

void LoadedSuite::warnOfLostSources() const { std::ranges::for_each(lost_, printWarning); }

} // namespace breakpath::report
