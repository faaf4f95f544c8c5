#include "report/loaded_suite.h"

#include "report/text/diagnostic.h"
#include "report/text/terminal.h"
#include "suite/source_root.h"
#include "support/error.h"
#include "support/size.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::report {
namespace {

namespace fs = std::filesystem;
using suite::Finding;
using suite::SourceText;

std::optional<fs::path> below(const fs::path& path, const fs::path& folder) {
  return suite::pathBelow(folder, path.lexically_normal());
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
  readFunctions(options, wanted);
  if (options.bug > 0) keepOneBug(options.bug);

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

void LoadedSuite::readFunctions(const ReportOptions& options, suite::Extent wanted) {
  suite.options.driver = suite::readDriver(options.suite);
  functions = suite::readFunctionList(options.suite);
  for (const suite::FunctionEntry& entry : functions) {
    if (!entry.obstacle.empty()) continue;
    ReportOptions own = options;
    own.suite /= entry.folder;
    own.bug = 0;
    const LoadedSuite& part = parts.try_emplace(entry.folder, own, wanted).first->second;
    for (const auto& [name, test] : part.suite.tests) suite.tests[entry.folder + '/' + name] = test;
    for (suite::Change change : part.suite.reportData.changes) {
      change.test = entry.folder + '/' + change.test;
      suite.reportData.changes.push_back(std::move(change));
    }
  }
  for (Finding& bug : suite.results.bugs)
    if (const auto test = suite.tests.find(bug.test); test != suite.tests.end())
      bug.input = test->second.input;
}

void LoadedSuite::keepOneBug(uint64_t number) {
  std::vector<Finding>& bugs = suite.results.bugs;
  if (number > bugs.size())
    throw UserError(fmt::format("there is no bug {}: {} has {}", number, suite.options.out.string(),
                                counted(bugs.size(), "bug")),
                    "count from 1, in the order of `breakpath report`");
  bugs = {bugs[number - 1]};
  std::erase_if(suite.tests, [&](const auto& test) { return test.first != bugs[0].test; });
  isOneBug = true;
}

const suite::RunOptions& LoadedSuite::optionsOf(const Finding& bug) const {
  const auto part = parts.find(bug.test.substr(0, bug.test.find('/')));
  return (part == parts.end() ? suite : part->second.suite).options;
}

std::vector<std::string> LoadedSuite::inputLinesOf(const Finding& bug) const {
  std::vector<std::string> lines = inputLines(bug.input, optionsOf(bug));
  for (const std::string& line : assumptionLines(optionsOf(bug)))
    lines.push_back("assumed: " + line);
  return lines;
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
