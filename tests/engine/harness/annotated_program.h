// A C program that states in its comments what breakpath must say of it. tests/programs/README.md
// lists the comments. The product sees the program only without them.
#pragma once

#include "tests/engine/harness/workspace.h"

namespace breakpath::testing {

struct AnnotatedProgram {
  explicit AnnotatedProgram(const std::string& text, const std::string& extension = ".c");

  bool isCpp() const { return files.front().name.ends_with(".cpp"); }

  /// The words of all comments `// KEY: ...` that stand alone on a line.
  Words words(const std::string& key) const;

  struct File {
    std::string name;
    Words flags;
    /// Padded with empty lines, so that line numbers are those of the annotated text.
    std::string code;
  };
  std::vector<File> files;
  /// Each as "LINE KIND".
  std::set<std::string> findings;
  /// Those of the findings that sanitizers cannot confirm.
  std::set<std::string> missedBySanitizers;
  std::multimap<std::string, std::string> directives;
};

/// Builds the program, analyzes it in every mode and replays its findings. Throws Mismatch at the
/// first answer that is not the stated one. Returns a few words on the run.
std::string check(const AnnotatedProgram& program, const std::string& compiler);

} // namespace breakpath::testing
