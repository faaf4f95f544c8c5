// Where the files of a suite lie, for its reader and its writer.
#pragma once

#include "suite/files/report.h"

#include <filesystem>

namespace breakpath::suite::layout {

inline constexpr const char* reportName = "report.json";
inline constexpr const char* testsName = "tests";
inline constexpr const char* recordsName = "records";
inline constexpr const char* progressName = "records/progress.json";
inline constexpr const char* draftName = ".breakpath-draft";
inline constexpr const char* committedName = ".breakpath-committed";

/// In bytes, of the report and of each file of records.
inline constexpr uint64_t largestRecord = uint64_t{2} << 30;

/// Where the suite's latest version of a file is.
std::filesystem::path fileOf(const std::filesystem::path& folder, const std::string& name);
/// Throws UserError if there is none, or it is damaged.
Report readReport(const std::filesystem::path& folder);

} // namespace breakpath::suite::layout
