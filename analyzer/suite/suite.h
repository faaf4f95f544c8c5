// A suite is a folder: report.json, and in tests/ the tests that it lists.
//
// Tests are named by their content, so writing new ones does no harm to an older suite in the same
// folder. The new suite takes its place at once, when the report is renamed. Other files in the
// folder are the user's, and are left alone.
#pragma once

#include "analyzer/options.h"
#include "analyzer/results.h"
#include "analyzer/suite/test.h"

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace breakpath::analyzer {

class SuiteWriter {
public:
  /// Throws UserError if the folder holds something other than a suite, cannot be written, or is in
  /// use by another run.
  explicit SuiteWriter(std::filesystem::path folder);
  ~SuiteWriter();
  SuiteWriter(const SuiteWriter&) = delete;
  SuiteWriter& operator=(const SuiteWriter&) = delete;

  /// Gives its path within the suite.
  std::string add(const Test& test);
  size_t size() const { return names_.size(); }

  void commit(const Results& results, const RunOptions& options);

private:
  void checkIsSuite() const;
  void lock();

  std::filesystem::path folder_;
  bool isNewFolder_ = false;
  int lock_ = -1;
  std::set<std::string> names_;
  std::set<std::string> oldNames_;
  /// Tests that the older suite has too. They change, if they must, only with the report.
  std::vector<std::pair<std::string, std::string>> shared_;
};

/// The test itself, or those that a suite lists.
std::vector<std::filesystem::path> testsIn(const std::filesystem::path& testOrSuite);

} // namespace breakpath::analyzer
