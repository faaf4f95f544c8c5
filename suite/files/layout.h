// Where the files of a suite lie, for its reader and its writer.
#pragma once

#include "suite/files/report.h"

#include <filesystem>

namespace breakpath::suite::layout {

inline constexpr const char* reportName = "report.json";
inline constexpr const char* driverName = "function.json";
inline constexpr const char* functionListName = "functions.json";
inline constexpr const char* testsName = "tests";
inline constexpr const char* recordsName = "records";
inline constexpr const char* progressName = "records/progress.json";
/// Keeps the progress out of version control.
inline constexpr const char* ignoreName = "records/.gitignore";
/// Lists the tests that were written ahead of a suite.
inline constexpr const char* aheadName = ".breakpath-ahead";
inline constexpr const char* draftName = ".breakpath-draft";
inline constexpr const char* committedName = ".breakpath-committed";

/// In bytes, of the report and of each file of records.
inline constexpr uint64_t largestRecord = uint64_t{2} << 30;

/// Whether the folder is a suite, as far as that shows without reading it.
bool hasReport(const std::filesystem::path& folder);
/// Where the suite's latest version of a file is.
std::filesystem::path fileOf(const std::filesystem::path& folder, const std::string& name);
/// Its flags and its source root are those of this checkout, but its paths are as in the file.
/// Throws UserError if there is none, or it is damaged.
Report readReport(const std::filesystem::path& folder);
/// Those of the report, with absolute paths.
Results readResults(const std::filesystem::path& folder);
/// For Progress::stamp. A checkout may replace the suite, and leave the progress of another.
std::string stampOf(const Report& report);

} // namespace breakpath::suite::layout
