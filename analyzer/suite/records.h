// The files in a suite's records/ folder, which docs/suites.md describes.
//
// They are sorted text with a record on each line, so that a small change of the program makes a
// small diff. Each line has a checksum: a damaged one costs some work, and never changes a verdict.
#pragma once

#include "analyzer/suite/contents.h"

#include <array>
#include <filesystem>
#include <functional>

namespace breakpath::analyzer {

using Warn = std::function<void(const std::string&)>;

struct RecordFile {
  /// Within records/, and without the extension.
  std::string_view name;
  std::vector<std::string> (*write)(const Suite&);
  /// False if the line is malformed.
  bool (*read)(std::string_view line, Suite&);

  std::string path() const;
  std::string format(const Suite& suite) const;
  /// Throws UserError if the file has a later format. `file` is for messages.
  void parse(std::string_view text, const std::filesystem::path& file, Suite& suite,
             const Warn& warn) const;
};

extern const std::array<RecordFile, 3> recordFiles;

/// Sixteen hexadecimal digits. It guards against accidents only.
std::string shortHash(std::string_view bytes);

} // namespace breakpath::analyzer
