// The forms of a report, which docs/reports.md describes.
#pragma once

#include "report/loaded_suite.h"

#include <cstdio>

namespace breakpath::report {

/// It has colours if they suit `stream`.
std::string formatText(const LoadedSuite& loaded, std::FILE* stream);
std::string formatHtml(const LoadedSuite& loaded);
std::string formatSarif(const LoadedSuite& loaded);
/// Throws UserError if the suite has no record of coverage.
std::string formatLcov(const LoadedSuite& loaded);
/// In C or for GoogleTest. Throws UserError unless the suite starts at functions.
std::string formatTestSource(const LoadedSuite& loaded, const ReportOptions& options);

/// Takes the name and the contents of one file of an export.
using PutFile = std::function<void(const std::string&, const std::string&)>;

// These give the number of tests that they have written.
size_t exportKtests(const LoadedSuite& loaded, const PutFile& put);
size_t exportTestComp(const LoadedSuite& loaded, const PutFile& put);
size_t exportRaw(const LoadedSuite& loaded, const PutFile& put);

/// For HTML and XML, in an element or between double quotes. What cannot be printed is spelled out.
std::string escapeMarkup(std::string_view text);
/// "3fa1c2d94b07e618" for "tests/3fa1c2d94b07e618.json".
std::string stemOf(const std::string& test);

} // namespace breakpath::report
