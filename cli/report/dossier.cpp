#include "cli/report/dossier.h"

#include "cli/terminal.h"
#include "support/error.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::cli {
namespace {

namespace fs = std::filesystem;
using analyzer::Bug;
using analyzer::SourceText;

std::optional<fs::path> below(const fs::path& path, const fs::path& folder) {
  const fs::path rest = path.lexically_normal().lexically_relative(folder);
  return rest.empty() || *rest.begin() == ".." ? std::nullopt : std::optional(rest);
}

template <typename Visit>
void forEachPath(analyzer::Suite& suite, Visit visit) {
  for (Bug& bug : suite.results.bugs) {
    visit(bug.location.file);
    if (bug.object && bug.object->declared) visit(bug.object->declared->file);
    for (Bug::Call& call : bug.stack) visit(call.location.file);
    for (Bug::Step& step : bug.path) visit(step.location.file);
  }
  for (analyzer::Shortfall& shortfall : suite.results.shortfalls)
    if (shortfall.location) visit(shortfall.location->file);
  for (analyzer::Location& location : suite.results.unchecked) visit(location.file);
  for (auto& [number, file] : suite.survey.coverage.files) visit(file.path);
  for (analyzer::Change& change : suite.survey.changes) visit(change.file);
}

} // namespace

Dossier::Dossier(const ReportOptions& options, analyzer::Extent wanted)
    : suite(analyzer::readSuite(options.suite, printWarning, wanted)),
      sourceMap_(options.sourceMap) {
  std::error_code error;
  root = fs::canonical(options.sourceRoot, error);
  if (error || !fs::is_directory(root, error))
    throw UserError(fmt::format("{} is not a folder", options.sourceRoot.string()),
                    "name the top of the sources with --source-root");
  suite.results = analyzer::reportedResults(suite);
  suite.options.out = options.suite;

  for (const auto& entry : suite.survey.coverage.files)
    if (const analyzer::Coverage::File& file = entry.second; !file.hash.empty())
      find(file.path, [&](const SourceText& text) { return text.hash() == file.hash; });
  // Where there is no hash, the lines of the bugs have to do.
  for (const Bug& first : suite.results.bugs)
    find(first.location.file, [&](const SourceText& text) {
      return std::ranges::all_of(suite.results.bugs, [&](const Bug& bug) {
        return bug.location.file != first.location.file ||
               (!bug.sourceLine.empty() &&
                text.lineWithoutBlanks(bug.location.caret.line) == bug.sourceLine);
      });
    });
  forEachPath(suite, [&](std::string& path) { relocate(path); });
}

std::string Dossier::mapped(const std::string& path) const {
  for (const auto& [old, now] : sourceMap_)
    if (const auto rest = below(path, fs::path(old).lexically_normal()))
      return (fs::absolute(now) / *rest).lexically_normal();
  return path;
}

/// A checkout below the root comes first, since that is where the reader of the report will look.
void Dossier::find(const std::string& path, const IsSame& isSame) {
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

void Dossier::relocate(std::string& path) const {
  const auto move = moves_.find(path);
  path = move == moves_.end() ? mapped(path) : move->second;
}

const SourceText* Dossier::textOf(const std::string& path) const {
  const auto found = texts_.find(path);
  return found == texts_.end() ? nullptr : &found->second;
}

std::optional<std::string> Dossier::belowRoot(const std::string& path) const {
  if (!path.starts_with('/')) return std::nullopt;
  std::error_code ignored;
  std::optional<fs::path> rest = below(path, root);
  if (!rest) rest = below(fs::weakly_canonical(path, ignored), root);
  return rest ? std::optional(rest->string()) : std::nullopt;
}

void Dossier::warnOfLostSources() const { std::ranges::for_each(lost_, printWarning); }

} // namespace breakpath::cli
