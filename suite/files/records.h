// The files in a suite's records/ folder, which docs/suites.md describes.
//
// They are sorted text with a record on each line, so that a small change of the program makes a
// small diff. Each line has a checksum: a damaged one costs some work, and never changes a verdict.
#pragma once

#include "suite/encoding/lines.h"
#include "suite/suite.h"

#include <array>
#include <filesystem>
#include <functional>

namespace breakpath::suite {

using Warn = std::function<void(const std::string&)>;

struct RecordFile {
  /// Within records/, and without the extension.
  std::string_view name;
  Lines (*write)(const Suite&);
  LineReader (*reader)(Suite&);
  /// If set, a suite need not have the file, and has it only if this holds.
  bool (*isNeeded)(const Suite&) = nullptr;
  /// Each line builds on those before it, so a damaged one ends the file.
  bool isSequence = false;

  std::string path() const;
  /// No text in it names the folder `root`, if there is one.
  std::string format(const Suite& suite, const std::filesystem::path& root = {}) const;
  /// Throws UserError if the file has a later format. `file` is for messages.
  void parse(std::string_view text, const std::filesystem::path& file, Suite& suite,
             const Warn& warn) const;
};

extern const std::array<RecordFile, 9> recordFiles;

} // namespace breakpath::suite
