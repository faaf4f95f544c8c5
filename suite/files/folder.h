// A suite is a folder: report.json, in tests/ the tests that it lists, and in records/ what lets a
// later run repeat or go on with this one. Other files in the folder are the user's, and are left
// alone.
//
// A new suite replaces an old one at once. The files that differ are written to a draft folder, and
// the renaming of that folder is the moment of change. They are then moved to their places. If that
// is cut short, readers look in the renamed folder first, and the next writer finishes the job.
#pragma once

#include "suite/files/ahead_writer.h"
#include "suite/files/records.h"
#include "suite/suite.h"
#include "support/descriptor.h"

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace breakpath::suite {

class SuiteWriter {
public:
  /// Throws UserError if the folder holds something other than a suite, cannot be written, or is in
  /// use by another run.
  explicit SuiteWriter(std::filesystem::path folder);
  ~SuiteWriter();
  SuiteWriter(const SuiteWriter&) = delete;
  SuiteWriter& operator=(const SuiteWriter&) = delete;

  /// Writes one test ahead of its suite, so that it can be replayed while the run goes on. Throws
  /// UserError if it cannot.
  void preview(const Test& test);
  /// The same for a run that may leave very many, so that it can end at once. What cannot be
  /// written is left to commit(). See AheadWriter for `policy`.
  void writeAhead(std::launch policy, const std::string& name, const Test& test);
  /// Throws UserError if it cannot write all. An old suite is then as it was. Where there was none,
  /// the findings and their tests are written if they fit.
  void commit(const Suite& suite, const RunOptions& options);
  /// What that took.
  double writingSeconds() const { return writingSeconds_; }

private:
  void listOwnFiles();
  void lock();
  void checkWritable() const;
  void finishWritingAhead();
  void place(const std::string& name, const Test& test, const std::string& text);
  void writeDraft(const Suite& suite, const RunOptions& options);
  void discardDraft();
  void keepFindings(const Suite& suite, const RunOptions& options, const std::string& cause);
  void finishCommit() const;

  std::filesystem::path folder_;
  bool isNewFolder_ = false;
  Descriptor lock_;
  /// Those of the old report.
  std::map<std::string, double> oldSeconds_;
  double writingSeconds_ = 0;
  /// The new tests that are in their places already.
  std::unordered_map<std::string, Outcome> placed_;
  std::optional<AheadWriter> ahead_;
  /// What `tests/` held when that began. The user's own files may be among them.
  std::unordered_set<std::string> present_;
  /// Those that go unless the new suite has them too.
  std::set<std::string> oldFiles_;
};

struct StoredSuite : Suite {
  /// The tests that it lists and that could not be used.
  std::vector<std::string> damaged;
  /// As Report has them.
  RunOptions options;
  std::filesystem::path sourceRoot;
};

/// How much of a suite is read. Only `Everything` has its progress.
enum class Extent : uint8_t { Everything, AllTests, TestsOfBugs };

/// Names each damaged test or record to `warn`, and uses the rest. Throws UserError if the folder
/// is not a suite of a known format.
StoredSuite readSuite(const std::filesystem::path& folder, const Warn& warn,
                      Extent wanted = Extent::Everything);
Flags readFlags(const std::filesystem::path& folder);

/// The test itself, or those that a suite lists.
std::vector<std::filesystem::path> testsIn(const std::filesystem::path& testOrSuite);

/// The results as a report has them: with the reason why the run stopped, if it did.
Results reportedResults(const Suite& suite);

} // namespace breakpath::suite
