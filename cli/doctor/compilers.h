// The compilers of a machine, and a trial of the whole analysis on what each of them builds.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace breakpath::cli {

struct InstalledCompiler {
  std::filesystem::path command;
  bool isCpp = false;
};

/// Each GCC and Clang for x86-64 on the PATH, once for C and once for C++.
std::vector<InstalledCompiler> findCompilers();

/// Builds a program with a known bug in `folder`, and gives its path. It uses the usual headers and
/// library calls, which is where systems differ. Throws UserError if it does not build.
std::filesystem::path buildSample(const InstalledCompiler& compiler,
                                  const std::filesystem::path& folder);

} // namespace breakpath::cli
