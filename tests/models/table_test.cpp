#include "interp/models/library.h"
#include "support/files.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <span>
#include <sstream>

namespace breakpath::interp {
namespace {

std::vector<std::string> namesOf(const LibraryFunction& row) {
  std::vector<std::string> names;
  std::istringstream words{std::string(row.names)};
  for (std::string name; words >> name;) names.push_back(name);
  return names;
}

/// Functions that are treated alike share a line.
std::string tableOf(std::span<const LibraryFunction> rows) {
  struct Line {
    std::string names, summary;
  };
  std::vector<Line> lines;
  for (const LibraryFunction& row : rows) {
    auto line = std::ranges::find_if(lines, [&](const Line& each) {
      const bool refersToIt =
          row.summary.starts_with("As `") && row.summary.ends_with("`.") &&
          each.names.find(row.summary.substr(2, row.summary.size() - 3)) != std::string::npos;
      return refersToIt || (row.summary == each.summary && !row.summary.starts_with("The same"));
    });
    if (line == lines.end()) line = lines.insert(line, {"", std::string(row.summary)});
    for (const std::string& name : namesOf(row)) line->names += " `" + name + "`";
  }
  std::string text = "| Functions | Treatment |\n| --- | --- |\n";
  for (const Line& line : lines) text += "|" + line.names + " | " + line.summary + " |\n";
  return text;
}

std::string tables() {
  std::string text;
  for (const auto& [title, rows] : librarySubjects())
    text += "\n### " + std::string(title) + "\n\n" + tableOf(rows);
  return text;
}

TEST_CASE("each name has one row, and each row a summary") {
  std::set<std::string> seen;
  for (const auto& [title, rows] : librarySubjects()) {
    for (const LibraryFunction& row : rows) {
      INFO(row.names);
      CHECK(row.summary.ends_with('.'));
      for (const std::string& name : namesOf(row)) {
        CHECK(seen.insert(name).second);
        CHECK(findLibraryFunction(name) == &row);
      }
    }
  }
}

TEST_CASE("docs/library.md lists the rows as they are") {
  constexpr std::string_view file = BREAKPATH_SOURCES "/docs/library.md";
  constexpr std::string_view marker = "<!-- The rest is generated from interp/models. -->\n";
  const std::string page = readFile(file);
  const size_t start = page.find(marker);
  REQUIRE(start != std::string::npos);
  const std::string current = page.substr(0, start + marker.size()) + tables();
  if (std::getenv("BREAKPATH_UPDATE_DOCS")) writeFile(file, current);
  CHECK_MESSAGE((readFile(file) == current), "run this test with BREAKPATH_UPDATE_DOCS=1");
}

} // namespace
} // namespace breakpath::interp
