// Does what docs/functions.md shows.
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

#include <sstream>
#include <utility>

namespace breakpath::testing {
namespace {

struct Transcript {
  std::string command;
  /// With `...` for any lines.
  Words shown;
};

bool fits(std::span<const std::string> shown, std::span<const std::string> printed) {
  if (shown.empty()) return printed.empty();
  if (shown[0] == "..." && fits(shown.subspan(1), printed)) return true;
  return !printed.empty() && (shown[0] == "..." || shown[0] == printed[0]) &&
         fits(shown.subspan(shown[0] == "..." ? 0 : 1), printed.subspan(1));
}

Words linesOf(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

TEST_CASE("the commands on the page about functions print what it shows") {
  const Workspace here;
  std::vector<Transcript> transcripts;
  std::string fence, file, source;
  for (const std::string& line : linesOf(readFile(BREAKPATH_SOURCES "/docs/functions.md"))) {
    if (line.starts_with("```")) {
      if (fence == "```c") here.write(file, std::exchange(source, ""));
      fence = fence.empty() ? line : "";
    } else if (fence == "```c") {
      source += line + '\n';
    } else if (fence == "```console" && line.starts_with("$ ")) {
      transcripts.push_back({line.substr(2)});
    } else if (fence == "```console") {
      transcripts.back().shown.push_back(line);
    } else if (line.starts_with('`') && line.ends_with("`:")) {
      file = line.substr(1, line.size() - 3);
    }
  }
  REQUIRE(transcripts.size() > 8);
  for (const auto& [command, shown] : transcripts) {
    const std::string printed =
        here.run({"bash", "-c", R"(breakpath() { "$0" "$@"; }; )" + command, Workspace::product()})
            .output;
    INFO(printed);
    CHECK(fits(shown, linesOf(printed)));
  }
}

} // namespace
} // namespace breakpath::testing
