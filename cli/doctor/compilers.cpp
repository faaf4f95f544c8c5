#include "cli/doctor/compilers.h"

#include "support/command.h"
#include "support/error.h"
#include "support/files.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <regex>
#include <sstream>

#include <unistd.h>

namespace breakpath::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* cSample = R"(#define _GNU_SOURCE
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) {
  char word[4];
  if (scanf("%3s", word) != 1 || strlen(word) < 2) return 0;
  return 100 / (strtol(word, NULL, 10) - 42);
}
)";

constexpr const char* cppSample = R"(#include <iostream>
#include <vector>
int main() {
  std::vector<int> divisors(2, 1);
  std::cin >> divisors[1];
  return 100 / (divisors[1] - 42 + 0u);
}
)";

std::vector<fs::path> programsOnPath() {
  std::vector<fs::path> programs;
  const char* path = std::getenv("PATH");
  std::istringstream folders(path ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    // What lies in the current folder is not installed.
    if (!folder.starts_with('/')) continue;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored))
      programs.push_back(entry.path());
  }
  return programs;
}

/// `gcc-12` says more than `gcc`, and as much as `x86_64-linux-gnu-gcc-12`.
bool hasBetterName(const fs::path& first, const fs::path& second) {
  const auto rank = [](const std::string& name) {
    return std::tuple(!name.starts_with("x86_64"), name.size(), name);
  };
  return rank(first.filename()) > rank(second.filename());
}

} // namespace

std::vector<InstalledCompiler> findCompilers() {
  const std::regex names(R"((x86_64-(\w+-)?linux-gnu-)?(cc|gcc|clang|(c|g|clang)\+\+)(-[\d.]+)?)");
  std::map<std::pair<fs::path, bool>, fs::path> byFile;
  for (const fs::path& program : programsOnPath()) {
    const std::string name = program.filename();
    if (!std::regex_match(name, names) || access(program.c_str(), X_OK) != 0) continue;
    std::error_code error;
    const fs::path file = canonical(program, error);
    // A cache stands in for compilers that are on the PATH themselves.
    if (error || file.filename().native().ends_with("ccache")) continue;
    const bool isCpp = name.find("++") != std::string::npos;
    fs::path& best = byFile.try_emplace({file, isCpp}, program).first->second;
    if (hasBetterName(program, best)) best = program;
  }
  std::vector<InstalledCompiler> compilers;
  compilers.reserve(byFile.size());
  for (const auto& [key, command] : byFile) compilers.push_back({command, key.second});
  return compilers;
}

fs::path buildSample(const InstalledCompiler& compiler, const fs::path& folder) {
  const char* file = compiler.isCpp ? "trial.cpp" : "trial.c";
  writeFile(folder / file, compiler.isCpp ? cppSample : cSample);
  const CommandResult result =
      runCommand({compiler.command, "-g", "-O0", file, "-o", "trial"}, folder);
  if (result.status != 0)
    throw UserError("it builds no program: " + result.output.substr(0, result.output.find('\n')),
                    "install its headers and libraries, if you mean to use it");
  return folder / "trial";
}

} // namespace breakpath::cli
