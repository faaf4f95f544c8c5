// One test: all that a run of the program gets from the world, and how that run ends.
// docs/formats.md describes the file.
#pragma once

#include "debugger/input.h"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace breakpath::suite {

/// Each part is there only if it is known.
struct Outcome {
  std::optional<int> exitStatus;
  /// The kind of the bug that the run ends at.
  std::optional<std::string> bug;

  bool operator==(const Outcome&) const = default;
};

struct Test {
  std::vector<std::string> arguments;
  /// The functions that are replaced, besides `rand` and its kin.
  std::vector<std::string> inputFunctions;
  debugger::Input input;
  Outcome outcome;

  /// Another test of the same run, with its arguments and input functions.
  Test with(debugger::Input other, Outcome ending = {}) const {
    return {arguments, inputFunctions, std::move(other), std::move(ending)};
  }
  bool operator==(const Test&) const = default;
};

/// Such as "argument".
std::string_view nameOf(debugger::Channel channel);
std::optional<debugger::Channel> channelCalled(std::string_view name);

/// In bytes. A larger file is refused before it is read.
inline constexpr uint64_t largestTest = uint64_t{128} << 20;

std::string formatTest(const Test& test);
/// Throws UserError, naming the file, if it is damaged or of a later format.
Test readTest(const std::filesystem::path& file);
Test parseTest(std::string_view text, const std::filesystem::path& file);

/// A hash of all but the outcome, with the extension.
std::string fileNameOf(const Test& test);
bool isTestFileName(const std::string& name);

/// An input function of C++ is known by its symbol. This gives a short name for it.
std::string shownFunction(const std::string& function);

} // namespace breakpath::suite
