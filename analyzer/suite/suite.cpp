#include "analyzer/suite/suite.h"

#include "analyzer/suite/report.h"
#include "support/error.h"
#include "support/files.h"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

namespace breakpath::analyzer {
namespace {

namespace fs = std::filesystem;

constexpr const char* reportName = "report.json";
constexpr const char* testsName = "tests";
constexpr const char* draftName = ".breakpath-draft";
constexpr const char* useAnother = "name another folder with --out";

void replaceFile(const fs::path& folder, const std::string& name, std::string_view contents) {
  writeFile(folder / draftName, contents);
  fs::rename(folder / draftName, folder / name);
}

std::vector<std::string> namesIn(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored))
    names.push_back(entry.path().filename());
  return names;
}

std::string pathInSuite(const std::string& name) { return fmt::format("{}/{}", testsName, name); }

} // namespace

SuiteWriter::SuiteWriter(fs::path folder) : folder_(std::move(folder)) {
  std::error_code error;
  isNewFolder_ = fs::create_directories(folder_, error);
  if (!error) checkIsSuite();
  if (!error) fs::create_directory(folder_ / testsName, error);
  if (!error && access((folder_ / testsName).c_str(), W_OK) + access(folder_.c_str(), W_OK) != 0)
    error.assign(errno, std::system_category());
  if (error)
    throw UserError(fmt::format("cannot write to {}: {}", folder_.string(), error.message()),
                    useAnother);
  lock();
  for (const std::string& name : namesIn(folder_ / testsName))
    if (isTestFileName(name)) oldNames_.insert(pathInSuite(name));
}

SuiteWriter::~SuiteWriter() {
  // A run that could not start leaves nothing behind. Only empty folders can be removed this way.
  if (isNewFolder_ && !fs::exists(folder_ / reportName)) {
    rmdir((folder_ / testsName).c_str());
    rmdir(folder_.c_str());
  }
  close(lock_);
}

void SuiteWriter::checkIsSuite() const {
  if (fs::exists(folder_ / reportName)) {
    try {
      readTestList(folder_ / reportName);
      return;
    } catch (const UserError& error) {
      throw UserError(error.what(), fmt::format("remove it, or {}", useAnother));
    }
  }
  // A first run that was killed leaves tests and no report.
  const auto isOurs = [](const std::string& name) {
    return name == testsName || name == draftName;
  };
  if (!std::ranges::all_of(namesIn(folder_), isOurs) ||
      !std::ranges::all_of(namesIn(folder_ / testsName), isTestFileName))
    throw UserError(fmt::format("{} is not empty, and is not a suite", folder_.string()),
                    useAnother);
}

void SuiteWriter::lock() {
  lock_ = open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (flock(lock_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  close(lock_);
  throw UserError(fmt::format("another run is writing to {}", folder_.string()),
                  fmt::format("wait for it, or {}", useAnother));
}

std::string SuiteWriter::add(const Test& test) {
  std::string name = pathInSuite(fileNameOf(test));
  if (!names_.insert(name).second) return name;
  if (oldNames_.contains(name))
    shared_.emplace_back(name, formatTest(test));
  else
    writeFile(folder_ / name, formatTest(test));
  return name;
}

void SuiteWriter::commit(const Results& results, const RunOptions& options) {
  for (const auto& [name, contents] : shared_)
    if (readFile(folder_ / name) != contents) replaceFile(folder_, name, contents);
  replaceFile(folder_, reportName, formatReport(results, options, {names_.begin(), names_.end()}));
  for (const std::string& name : oldNames_)
    if (!names_.contains(name)) fs::remove(folder_ / name);
}

std::vector<fs::path> testsIn(const fs::path& testOrSuite) {
  if (!fs::is_directory(testOrSuite)) return {testOrSuite};
  if (!fs::exists(testOrSuite / reportName))
    throw UserError(
        fmt::format("{} is not a suite: it has no {}", testOrSuite.string(), reportName),
        "name the folder that `breakpath run` wrote, or one test");
  std::vector<fs::path> tests;
  for (const std::string& name : readTestList(testOrSuite / reportName))
    tests.push_back(testOrSuite / name);
  return tests;
}

} // namespace breakpath::analyzer
