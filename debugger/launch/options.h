#pragma once

#include "debugger/input.h"

#include <chrono>
#include <filesystem>

namespace breakpath::debugger {

struct LaunchOptions {
  std::filesystem::path program;
  std::vector<std::string> arguments;
  /// Besides `rand` and its kin, which the runtime always serves. They are replaced whole.
  std::vector<std::string> inputFunctions;
  /// One run that takes longer is a hang.
  std::chrono::milliseconds hangLimit{10'000};
  /// A debugged program that touches more memory than this is Lost.
  uint64_t memoryLimit = uint64_t{2} << 30;
  /// The arguments, variables and files that are input, each as long as it will ever be. Whoever
  /// changes an argument or a variable later writes it to the process.
  std::vector<InputString> strings;
};

} // namespace breakpath::debugger
