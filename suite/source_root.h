// In memory, the path of a source file is absolute. In a suite's files it starts at one folder, the
// source root, so that they are the same in every checkout.
#pragma once

#include "suite/report_data.h"

#include <filesystem>

namespace breakpath::suite {

/// The working folder, or the nearest one above it that holds more of the sources.
std::filesystem::path sourceRootOf(const Coverage& coverage);

/// The way from `folder` to `path`, by their spelling. Nothing if it leads outside.
std::optional<std::filesystem::path> pathBelow(const std::filesystem::path& folder,
                                               const std::filesystem::path& path);
/// Of a file. One outside the root stays as it is.
std::string relativeTo(const std::filesystem::path& root, const std::string& path);
/// Puts `replacement` wherever a path in `text` starts with the root and a slash.
std::string withoutRoot(std::string text, const std::filesystem::path& root,
                        std::string_view replacement = {});

/// Flags are used again, so they say where the root goes.
std::string withPlaceholder(const std::string& value, const std::filesystem::path& root);
std::string withRoot(std::string value, const std::filesystem::path& root);

/// Visits each string that is the path of a source file. It may be empty.
void forEachPath(Results& results, ReportData& data,
                 const std::function<void(std::string&)>& visit);

} // namespace breakpath::suite
