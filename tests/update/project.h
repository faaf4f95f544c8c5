// A workspace in which a suite is made, changed and read back.
#pragma once

#include "suite/files/folder.h"
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

namespace breakpath::testing {

/// What a command printed, and the suite that it left.
struct Written : suite::StoredSuite {
  int status = 0;
  std::string output;

  const suite::Statistics& stats() const { return results.statistics; }
  bool says(std::string_view text) const { return output.find(text) != std::string::npos; }
  bool isComplete() const { return results.isComplete() && progress.open.empty(); }
  /// A line for each, in order.
  std::string bugs() const {
    std::set<std::string> lines;
    for (const suite::Finding& bug : results.bugs)
      lines.insert(std::to_string(bug.location.caret.line) + ' ' + std::string(nameOf(bug.kind)) +
                   '\n');
    std::string text;
    for (const std::string& line : lines) text += line;
    return text;
  }
};

class Project : public Workspace {
public:
  void compile(std::string_view source) const { build("clang-19", source); }

  /// Runs breakpath with the words of `command`, and no store, and reads the suite in `out`.
  Written make(const std::string& command, const std::string& out = "out") const {
    CommandResult result = run(Words{"env", "BREAKPATH_STORE=none", "timeout", "150", product()} +
                               splitWords(command));
    if (result.status == 2) throw Mismatch(command + " cannot start:\n" + result.output);
    return {read(out), result.status, std::move(result.output)};
  }
  suite::StoredSuite read(const std::string& out) const {
    return suite::readSuite(*this / out, [](const std::string&) {});
  }

  /// What breakpath says as it refuses to start.
  std::string refusal(const std::string& command) const {
    const CommandResult result = breakpath(splitWords(command));
    return result.status == 2 ? result.output : "it was not refused";
  }

  /// The contents of all files below a folder.
  std::map<std::string, std::string> snapshot(const std::string& folder) const {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(*this / folder))
      if (entry.is_regular_file())
        files[entry.path().lexically_relative(*this / folder)] = readFile(entry);
    return files;
  }
};

inline bool has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

inline std::string replaced(std::string text, std::string_view old, std::string_view now) {
  return text.replace(text.find(old), old.size(), now);
}

} // namespace breakpath::testing
