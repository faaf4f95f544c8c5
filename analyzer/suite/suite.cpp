#include "analyzer/suite/suite.h"

#include "analyzer/suite/json.h"
#include "analyzer/suite/progress.h"
#include "analyzer/suite/report.h"
#include "support/error.h"
#include "support/files.h"
#include "support/size.h"

#include <algorithm>
#include <cerrno>
#include <sstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

namespace breakpath::analyzer {
namespace {

namespace fs = std::filesystem;

constexpr const char* reportName = "report.json";
constexpr const char* testsName = "tests";
constexpr const char* recordsName = "records";
constexpr const char* progressName = "records/progress.json";
constexpr const char* draftName = ".breakpath-draft";
constexpr const char* committedName = ".breakpath-committed";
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
  return name == progressName ||
         (name.parent_path() == testsName && isTestFileName(name.filename()));
}

/// Where the suite's latest version of a file is.
fs::path fileOf(const fs::path& folder, const std::string& name) {
  std::error_code ignored;
  const fs::path committed = folder / committedName / name;
  return fs::exists(committed, ignored) ? committed : folder / name;
}

Report readReport(const fs::path& folder) {
  const fs::path file = fileOf(folder, reportName);
  if (std::error_code ignored; !fs::exists(file, ignored))
    throw UserError(fmt::format("{} is not a suite: it has no {}", folder.string(), reportName),
                    "name the folder that `breakpath run` wrote; `replay` also takes one test");
  return parseReport(readFile(file), file);
}

bool needsProgress(const Progress& progress) { return !progress.open.empty() || progress.jobs > 0; }

void readTestInto(StoredSuite& suite, const fs::path& file, const std::string& name) {
  std::string text = readFile(file);
  Test test = parseTest(text, file);
  if (pathInSuite(test) != name) failAsDamaged(file, "test", "its input does not fit its name");
  suite.tests[name] = std::move(test);
  suite.texts[name] = std::move(text);
}

} // namespace

SuiteWriter::SuiteWriter(fs::path folder) : folder_(std::move(folder)) {
  std::error_code error;
  isNewFolder_ = fs::create_directories(folder_, error);
  if (!error) oldFiles_ = listOwnFiles();
  if (!error) fs::create_directory(folder_ / testsName, error);
  if (!error && access((folder_ / testsName).c_str(), W_OK) + access(folder_.c_str(), W_OK) != 0)
    error.assign(errno, std::system_category());
  if (error)
    throw UserError(fmt::format("cannot write to {}: {}", folder_.string(), error.message()),
                    useAnother);
  lock();
  finishCommit();
}

SuiteWriter::~SuiteWriter() {
  // A run that could not start leaves nothing behind. Only empty folders can be removed this way.
  if (isNewFolder_ && !fs::exists(folder_ / reportName)) {
    rmdir((folder_ / testsName).c_str());
    rmdir(folder_.c_str());
  }
  close(lock_);
}

std::set<std::string> SuiteWriter::listOwnFiles() const {
  std::set<std::string> files{progressName};
  if (fs::exists(fileOf(folder_, reportName))) {
    try {
      for (std::string& test : readReport(folder_).tests) files.insert(std::move(test));
      return files;
    } catch (const UserError& error) {
      throw UserError(error.what(), fmt::format("remove it, or {}", useAnother));
    }
  }
  // A first run that was killed leaves tests and no report.
  const auto isOurs = [](const std::string& name) {
    return name == testsName || name == draftName;
  };
  const std::vector<std::string> tests = namesIn(folder_ / testsName);
  if (!std::ranges::all_of(namesIn(folder_), isOurs) || !std::ranges::all_of(tests, isTestFileName))
    throw UserError(fmt::format("{} is not empty, and is not a suite", folder_.string()),
                    useAnother);
  for (const std::string& test : tests) files.insert(fs::path(testsName) / test);
  return files;
}

void SuiteWriter::lock() {
  lock_ = open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (flock(lock_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  close(lock_);
  throw UserError(fmt::format("another run is writing to {}", folder_.string()),
                  fmt::format("wait for it, or {}", useAnother));
}

void SuiteWriter::preview(const Test& test) {
  const std::string name = pathInSuite(test);
  if (fs::exists(folder_ / name)) return;
  writeFile(folder_ / name, formatTest(test));
  oldFiles_.insert(name);
}

void SuiteWriter::commit(const Suite& suite, const RunOptions& options) {
  const fs::path draft = folder_ / draftName;
  fs::remove_all(draft);
  fs::create_directories(draft / testsName);
  fs::create_directories(draft / recordsName);
  // With no suite to keep whole, tests can go straight to their places.
  const bool isFirst = !fs::exists(folder_ / reportName);
  const auto put = [&](const std::string& name, const std::string& contents, bool isDirect) {
    oldFiles_.erase(name);
    if (isDirect) return writeFile(folder_ / name, contents);
    if (!fs::is_regular_file(folder_ / name) || readFile(folder_ / name) != contents)
      writeFile(draft / name, contents);
  };

  Report report{reportedResults(suite), {}, options.flags, needsProgress(suite.progress)};
  for (const auto& [name, test] : suite.tests) {
    const auto text = suite.texts.find(name);
    put(name, text != suite.texts.end() ? text->second : formatTest(test), isFirst);
    report.tests.push_back(name);
  }
  for (const RecordFile& file : recordFiles) put(file.path(), file.format(suite), false);
  if (report.hasProgress) put(progressName, formatProgress(suite.progress), false);
  put(reportName, formatReport(report, options), false);
  std::string dropped;
  for (const std::string& name : oldFiles_) dropped += name + '\n';
  writeFile(draft / droppedName, dropped);

  fs::rename(draft, folder_ / committedName);
  finishCommit();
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
    std::istringstream dropped(readFile(committed / droppedName));
    for (std::string name; std::getline(dropped, name);)
      if (isOwnFile(name)) unlink((folder_ / name).c_str());
  }
  fs::remove_all(committed);
}

StoredSuite readSuite(const fs::path& folder, const Warn& warn) {
  Report report = readReport(folder);
  StoredSuite suite;
  suite.results = std::move(report.results);
  for (const std::string& name : report.tests) {
    try {
      readTestInto(suite, fileOf(folder, name), name);
    } catch (const UserError& error) {
      warn(error.what());
      suite.damaged.push_back(name);
    }
  }
  for (Bug& bug : suite.results.bugs)
    if (suite.tests.contains(bug.test)) bug.input = suite.tests[bug.test].input;
  for (const RecordFile& records : recordFiles) {
    if (const fs::path file = fileOf(folder, records.path()); fs::exists(file))
      records.parse(readFile(file), file, suite, warn);
    else
      warn(fmt::format("{} is missing", file.string()));
  }
  if (!report.hasProgress) return suite;
  const fs::path file = fileOf(folder, progressName);
  suite.progress = parseProgress(readFile(file), file);
  if (suite.progress.stoppedBecause && !suite.results.shortfalls.empty())
    suite.results.shortfalls.pop_back();
  return suite;
}

Flags readFlags(const fs::path& folder) { return readReport(folder).flags; }

std::vector<fs::path> testsIn(const fs::path& testOrSuite) {
  if (!fs::is_directory(testOrSuite)) return {testOrSuite};
  std::vector<fs::path> tests;
  for (const std::string& name : readReport(testOrSuite).tests)
    tests.push_back(fileOf(testOrSuite, name));
  return tests;
}

Results reportedResults(const Suite& suite) {
  Results results = suite.results;
  const Progress& progress = suite.progress;
  results.isPartial |= progress.range.from || progress.range.to || progress.job > 0;
  results.isResumable = !progress.open.empty();
  if (!progress.stoppedBecause) return results;
  std::string message = *progress.stoppedBecause;
  if (results.isResumable)
    message += fmt::format(", with {} unfinished", counted(progress.open.size(), "path"));
  results.shortfalls.push_back({"limit", message});
  return results;
}

} // namespace breakpath::analyzer
