// check_programs [--cc clang-19|gcc] FILE_OR_FOLDER...
//
// Holds breakpath to what annotated programs say of themselves.
#include "tests/engine/harness/annotated_program.h"

#include <algorithm>

#include <fmt/core.h>

namespace {

using namespace breakpath;
using namespace breakpath::testing;
namespace fs = std::filesystem;

void collect(const fs::path& path, std::set<fs::path>& files) {
  if (!fs::is_directory(path)) {
    files.insert(path);
    return;
  }
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path))
    if (entry.path().extension() == ".c" || entry.path().extension() == ".cpp")
      files.insert(entry.path());
}

bool passes(const fs::path& file, const std::string& compiler) {
  try {
    const AnnotatedProgram program(readFile(file), file.extension());
    if (const Words only = program.words("only"); !only.empty() && only[0] != compiler) return true;
    fmt::print("ok    {} ({}): {}\n", file.string(), compiler, check(program, compiler));
    return true;
  } catch (const std::exception& error) {
    fmt::print("FAIL  {} ({}): {}\n", file.string(), compiler, error.what());
    return false;
  }
}

} // namespace

int main(int argc, char** argv) try {
  Words chosen(compilers.begin(), compilers.end());
  std::set<fs::path> files;
  for (int i = 1; i < argc; ++i) {
    if (argv[i] == std::string_view("--cc") && i + 1 < argc)
      chosen = {argv[++i]};
    else
      collect(argv[i], files);
  }
  if (files.empty()) throw Mismatch("usage: check_programs [--cc clang-19|gcc] FILE_OR_FOLDER...");
  bool allPass = true;
  for (const fs::path& file : files)
    for (const std::string& compiler : chosen) {
      allPass &= passes(file, compiler);
      std::fflush(stdout);
    }
  return allPass ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
