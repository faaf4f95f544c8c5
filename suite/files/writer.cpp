#include "suite/files/folder.h"
#include "suite/files/layout.h"
#include "suite/files/progress.h"
#include "suite/source_root.h"
#include "support/error.h"
#include "support/files.h"
#include "support/stopwatch.h"

#include <algorithm>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

namespace breakpath::suite {
namespace {

namespace fs = std::filesystem;
using namespace layout;

/// Within the draft: the files of the old suite that are to go.
constexpr const char* droppedName = "dropped";
constexpr const char* useAnother = "name another folder with --out";

std::vector<std::string> namesIn(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored))
    names.push_back(entry.path().filename());
  return names;
}

bool isOwnFile(const fs::path& name) {
  return name == progressName || name == ignoreName ||
         std::ranges::count(recordFiles, name.string(), &RecordFile::path) ||
         (name.parent_path() == testsName && isTestFileName(name.filename()));
}

/// A checkout may have given the file other line ends, which are no reason to write it anew.
bool holds(const fs::path& file, const std::string& contents) {
  std::error_code error;
  if (fs::file_size(file, error) > 2 * contents.size() + 3 || error) return false;
  const std::string found = readFile(file);
  return found == contents || withPlainLineEnds(found) == contents;
}

/// Gives the errors of the file system the form of ours.
template <typename Work>
void writingTo(const fs::path& folder, Work work) {
  try {
    work();
  } catch (const fs::filesystem_error& error) {
    throw UserError(fmt::format("cannot write to {}: {}", folder.string(), error.code().message()),
                    error.code() == std::errc::no_space_on_device ? "free some space" : useAnother);
  }
}

/// A report and records that hold no absolute path below the source root.
struct PortableSuite {
  PortableSuite(const Suite& suite, const RunOptions& given, const fs::path& folder)
      : root(sourceRootOf(suite.reportData.coverage)), options(given),
        report{reportedResults(suite),
               {},
               given.flags,
               !suite.progress.open.empty() || suite.progress.jobs > 0},
        records{.behaviours = suite.behaviours,
                .purposes = suite.purposes,
                .answers = suite.answers,
                .mergedInputs = suite.mergedInputs,
                .reportData = suite.reportData,
                .code = suite.code} {
    forEachPath(report.results, records.reportData,
                [&](std::string& path) { path = relativeTo(root, path); });
    forEachValue(report.flags, options,
                 [&](std::string& value) { value = withPlaceholder(value, root); });
    report.sourceRoot = root.lexically_relative(fs::canonical(folder));
    for (const auto& [number, file] : records.reportData.coverage.files)
      if (report.firstSource.empty() && !file.path.starts_with('/')) report.firstSource = file.path;
    for (const auto& [name, test] : suite.tests) report.tests.push_back(name);
  }

  std::string reportText() const { return withoutRoot(formatReport(report, options), root); }

  fs::path root;
  RunOptions options;
  Report report;
  Suite records;
};

} // namespace

SuiteWriter::SuiteWriter(fs::path folder) : folder_(std::move(folder)) {
  writingTo(folder_, [&] {
    isNewFolder_ = fs::create_directories(folder_);
    lock();
    listOwnFiles();
    checkWritable();
    fs::create_directory(folder_ / testsName);
    finishCommit();
  });
}

SuiteWriter::~SuiteWriter() {
  discardDraft();
  // A run that could not start leaves nothing behind. Only empty folders can be removed this way.
  if (std::error_code ignored; isNewFolder_ && !fs::exists(folder_ / reportName, ignored)) {
    rmdir((folder_ / testsName).c_str());
    rmdir(folder_.c_str());
  }
}

void SuiteWriter::lock() {
  lock_ = Descriptor(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (lock_.get() < 0)
    throw fs::filesystem_error("", std::error_code(errno, std::system_category()));
  // Some network file systems have no locks.
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  throw UserError(fmt::format("another run is writing to {}", folder_.string()),
                  fmt::format("wait for it, or {}", useAnother));
}

void SuiteWriter::listOwnFiles() {
  if (fs::exists(fileOf(folder_, reportName))) {
    Report report;
    try {
      report = readReport(folder_);
    } catch (const UserError& error) {
      throw UserError(error.what(), fmt::format("remove it, or {}", useAnother));
    }
    oldSeconds_ = std::move(report.results.seconds);
    oldFiles_ = {report.tests.begin(), report.tests.end()};
    oldFiles_.insert({progressName, ignoreName});
    if (fs::exists(folder_ / aheadName)) {
      const std::string list = readFile(folder_ / aheadName);
      for (const std::string_view name : fieldsOf(list, '\n'))
        if (isOwnFile(name) && !oldFiles_.contains(std::string(name)))
          unlink((folder_ / name).c_str());
    }
    for (const RecordFile& file : recordFiles) oldFiles_.insert(file.path());
    return;
  }
  // A first run that was killed leaves tests and no report.
  const auto isOurs = [&](const std::string& name) {
    return name == aheadName ||
           ((name == testsName || name == draftName) && fs::is_directory(folder_ / name));
  };
  const std::vector<std::string> tests = namesIn(folder_ / testsName);
  if (!std::ranges::all_of(namesIn(folder_), isOurs) || !std::ranges::all_of(tests, isTestFileName))
    throw UserError(fmt::format("{} is not empty, and is not a suite", folder_.string()),
                    useAnother);
  for (const std::string& test : tests) oldFiles_.insert(fs::path(testsName) / test);
}

/// Before the exploration, which would otherwise be in vain.
void SuiteWriter::checkWritable() const {
  for (const fs::path& each : {folder_, folder_ / testsName, folder_ / recordsName})
    if (access(each.c_str(), W_OK) != 0 && errno != ENOENT)
      throw UserError(fmt::format("cannot write to {}: {}", each.string(), std::strerror(errno)),
                      useAnother);
}

void SuiteWriter::preview(const Test& test) {
  const std::string name = pathInSuite(test);
  const std::string contents = formatTest(test);
  finishWritingAhead();
  writingTo(folder_, [&] {
    // A test of the old suite stays as it is, and what a killed run has left may be cut short.
    if (placed_.erase(name) == 0 && fs::exists(folder_ / name) && fs::exists(folder_ / reportName))
      return;
    const fs::path draft = folder_ / draftName;
    fs::create_directory(draft);
    writeFile(draft / "preview", contents);
    fs::rename(draft / "preview", folder_ / name);
    oldFiles_.insert(name);
    fs::remove_all(draft);
  });
}

void SuiteWriter::writeAhead(std::launch policy, const std::string& name, const Test& test) {
  if (!ahead_) {
    for (const std::string& file : namesIn(folder_ / testsName))
      present_.insert(fs::path(testsName) / file);
    ahead_.emplace(folder_, policy);
  }
  // The test of a finding stays even after a kill.
  if (!test.outcome.bug && !oldFiles_.contains(name) && !present_.contains(name) &&
      placed_.try_emplace(name, test.outcome).second)
    ahead_->add(name, test);
}

void SuiteWriter::finishWritingAhead() {
  if (ahead_)
    for (const std::string& name : ahead_->finish()) placed_.erase(name);
}

void SuiteWriter::place(const std::string& name, const Test& test, const std::string& text) {
  placed_[name] = test.outcome;
  writeFile(folder_ / name, text);
}

void SuiteWriter::commit(const Suite& suite, const RunOptions& options) {
  try {
    writingTo(folder_, [&] { writeDraft(suite, options); });
  } catch (const UserError& error) {
    discardDraft();
    if (std::error_code ignored; !fs::exists(folder_ / reportName, ignored))
      keepFindings(suite, options, error.what());
    throw;
  }
  writingTo(folder_, [&] { finishCommit(); });
}

void SuiteWriter::writeDraft(const Suite& suite, const RunOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  finishWritingAhead();
  const fs::path draft = folder_ / draftName;
  fs::remove_all(draft);
  fs::create_directories(draft / testsName);
  fs::create_directories(draft / recordsName);
  std::set<std::string> dropped = oldFiles_;
  const auto put = [&](const std::string& name, const std::string& contents) {
    dropped.erase(name);
    if (!holds(folder_ / name, contents)) writeFile(draft / name, contents);
  };

  const bool isFirst = !fs::exists(folder_ / reportName);
  size_t placedInVain = placed_.size();
  for (const auto& [name, test] : suite.tests) {
    const auto there = placed_.find(name);
    placedInVain -= there != placed_.end();
    if (there != placed_.end() && there->second == test.outcome) continue;
    const auto known = suite.texts.find(name);
    const std::string text = known != suite.texts.end() ? known->second : formatTest(test);
    // With no suite to keep whole, a test can go straight to its place.
    if (isFirst && !oldFiles_.contains(name))
      place(name, test, text);
    else
      put(name, text);
  }
  if (placedInVain > 0)
    for (const auto& [name, outcome] : placed_)
      if (!suite.tests.contains(name)) dropped.insert(name);
  PortableSuite portable(suite, options, folder_);
  for (const RecordFile& file : recordFiles)
    if (!file.isNeeded || file.isNeeded(suite))
      put(file.path(), file.format(portable.records, portable.root));
  if (portable.report.hasProgress) {
    Progress progress = suite.progress;
    progress.stamp = stampOf(portable.report);
    put(progressName, formatProgress(progress));
    put(ignoreName, "progress.json\n");
  }
  std::map<std::string, double>& seconds = portable.report.results.seconds;
  seconds["writing"] = writingSeconds_ = inSeconds(std::chrono::steady_clock::now() - start);
  // Times differ from run to run, and alone they are no change.
  std::swap(seconds, oldSeconds_);
  const bool isSame = !isFirst && holds(folder_ / reportName, portable.reportText());
  std::swap(seconds, oldSeconds_);
  if (!isSame) writeFile(draft / reportName, portable.reportText());

  std::string list;
  for (const std::string& name : dropped) list += name + '\n';
  writeFile(draft / droppedName, list);
  fs::rename(draft, folder_ / committedName);
  placed_.clear();
  fs::remove(folder_ / aheadName);
}

void SuiteWriter::discardDraft() {
  finishWritingAhead();
  std::error_code ignored;
  fs::remove_all(folder_ / draftName, ignored);
  for (const auto& [name, outcome] : std::exchange(placed_, {}))
    fs::remove(folder_ / name, ignored);
  if (ahead_) fs::remove(folder_ / aheadName, ignored);
}

void SuiteWriter::keepFindings(const Suite& suite, const RunOptions& options,
                               const std::string& cause) {
  if (suite.results.bugs.empty()) return;
  Suite findings{.results = reportedResults(suite), .reportData = {.isMissing = true}};
  for (const Finding& bug : suite.results.bugs)
    if (const auto test = suite.tests.find(bug.test); test != suite.tests.end())
      findings.tests.insert(*test);
  Statistics& statistics = findings.results.statistics;
  statistics.tests = statistics.testsAdded = findings.tests.size();
  findings.results.incompleteBecause.push_back(
      {Incompleteness::Limit,
       fmt::format("only the findings and their tests were kept ({})", cause)});
  try {
    writingTo(folder_, [&] {
      writeDraft(findings, options);
      finishCommit();
    });
  } catch (const UserError&) {
    discardDraft();
  }
}

void SuiteWriter::finishCommit() const {
  const fs::path committed = folder_ / committedName;
  if (!fs::is_directory(fs::symlink_status(committed))) return;
  for (const char* subfolder : {testsName, recordsName}) {
    fs::create_directory(folder_ / subfolder);
    for (const std::string& name : namesIn(committed / subfolder))
      fs::rename(committed / subfolder / name, folder_ / subfolder / name);
  }
  if (fs::exists(committed / reportName)) fs::rename(committed / reportName, folder_ / reportName);
  if (fs::exists(committed / droppedName)) {
    const std::string dropped = readFile(committed / droppedName);
    for (const std::string_view name : fieldsOf(dropped, '\n'))
      if (isOwnFile(name)) unlink((folder_ / name).c_str());
  }
  fs::remove_all(committed);
}

} // namespace breakpath::suite
