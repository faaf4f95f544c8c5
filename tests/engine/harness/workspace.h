// Tests of the whole product use it as a person does: they compile a C program in a scratch folder,
// run the real `breakpath` there, and read what it printed and wrote.
//
//     Workspace here;
//     here.build("gcc", "int main(void) { return 100 / getchar(); }");
//     const Report report = here.analyze({"--stdin", "1"});
#pragma once

#include "support/command.h"
#include "support/files.h"

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace breakpath::testing {

using Words = std::vector<std::string>;

inline const std::array<std::string, 2> compilers{"clang-19", "gcc"};

/// The product, or a step on the way to it, did not do what the test needs.
struct Mismatch : std::runtime_error {
  using std::runtime_error::runtime_error;
};

Words operator+(Words first, const Words& second);
Words splitWords(const std::string& text);

inline bool contains(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

/// What one `breakpath run` printed, and its report.json.
struct Report {
  struct Bug {
    std::string kind;
    std::string file;
    int64_t line = 0;
    /// Relative to the workspace.
    std::string test;
  };

  int status = 0;
  std::string output;
  bool complete = false;
  std::set<std::string> reasons;
  std::vector<Bug> bugs;
  /// The fields of `stats`, and `unchecked` for the length of that list.
  std::map<std::string, int64_t> stats;
  /// Relative to the workspace.
  Words tests;

  /// Each bug as "LINE KIND".
  std::set<std::string> findings() const;
};

class Workspace {
public:
  std::filesystem::path operator/(const std::filesystem::path& name) const {
    return folder_ / name;
  }

  void write(const std::filesystem::path& name, std::string_view text) const;
  /// Runs a command in the folder, with a constraint store and a cache that lie there too.
  CommandResult run(const Words& command) const;
  /// The same, for a step that has to succeed.
  std::string must(const Words& command) const;

  /// Builds `program` from `program.c` at -g -O0.
  void build(const std::string& compiler, std::string_view source, const Words& flags = {}) const;
  CommandResult breakpath(const Words& arguments) const;
  /// `breakpath run program --out out FLAGS`, which has to write a report that agrees with its exit
  /// status.
  Report analyze(const Words& flags = {}, const std::string& out = "out") const;

  static std::string product();

private:
  TemporaryFolder folder_;
};

} // namespace breakpath::testing
