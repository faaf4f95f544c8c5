// A suite as its reports see it: read, and with its sources found where they are now.
//
// Sources move and change after a run, and a suite may come from anyone. So the text of a file is
// given out only if it is the text that was analyzed.
#pragma once

#include "report/options.h"
#include "suite/files/folder.h"
#include "suite/files/function_files.h"
#include "suite/source_text.h"

namespace breakpath::report {

class LoadedSuite {
public:
  /// Throws UserError if there is no suite to read.
  LoadedSuite(const ReportOptions& options, suite::Extent wanted);

  /// Its paths are those of today, and its results say why the run stopped.
  suite::StoredSuite suite;
  /// Absolute.
  std::filesystem::path root;
  /// Of a suite of several functions: those, and by its folder the suite of each that has one.
  std::vector<suite::FunctionEntry> functions;
  std::map<std::string, LoadedSuite> parts;
  /// The other findings and tests have been taken out.
  bool isOneBug = false;

  /// Those of the run that found it.
  const suite::RunOptions& optionsOf(const suite::Finding& bug) const;
  /// With what that run assumed. They are safe to print.
  std::vector<std::string> inputLinesOf(const suite::Finding& bug) const;

  /// Null if the file is gone, has changed, or is not among the user's own.
  const suite::SourceText* textOf(const std::string& path) const;
  /// Nothing if it lies outside the root.
  std::optional<std::string> belowRoot(const std::string& path) const;
  /// One for each file of the user's that has no text.
  void warnOfLostSources() const;

private:
  using IsSame = std::function<bool(const suite::SourceText&)>;

  void readFunctions(const ReportOptions& options, suite::Extent wanted);
  void keepOneBug(uint64_t number);
  std::string mapped(const std::string& path) const;
  void find(const std::string& path, const IsSame& isSame);
  void relocate(std::string& path) const;

  std::vector<std::pair<std::string, std::string>> sourceMap_;
  /// From the paths in the suite to those of today.
  std::map<std::string, std::string> moves_;
  std::map<std::string, suite::SourceText> texts_;
  std::vector<std::string> lost_;
};

} // namespace breakpath::report
