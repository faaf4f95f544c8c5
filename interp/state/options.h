#pragma once

#include "debugger/channel.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace breakpath::interp {

/// In bytes, both included. If they differ, the length is input too.
struct SizeRange {
  uint64_t least = 0;
  uint64_t greatest = 0;
  /// The user named no size, so it follows InputOptions::defaultSize.
  bool isDefault = false;
};

struct StringOption {
  debugger::Channel channel = debugger::Channel::Argument;
  /// Of a variable or a file.
  std::string name;
  SizeRange size;

  /// An argument, a variable or a file with the default size may also be absent.
  bool isOptional() const { return size.isDefault && channel <= debugger::Channel::File; }
  /// It has no zero inside, and one at its end.
  bool isText() const { return channel <= debugger::Channel::Variable; }
};

struct InputOptions {
  SizeRange standardInput{0, 64, true};
  /// Besides `rand` and its kin.
  std::vector<std::string> functions;
  /// Arguments, then variables, then files.
  std::vector<StringOption> strings;
  SizeRange connection{0, 64, true};
  uint64_t defaultSize = 64;
  /// Whether all that the program takes from the world is to be input, and not only what is named.
  bool isAutomatic = true;

  void setDefaultSize(uint64_t size) {
    defaultSize = size;
    for (SizeRange* range : {&standardInput, &connection})
      if (range->isDefault) range->greatest = size;
    for (StringOption& string : strings)
      if (string.size.isDefault) string.size.greatest = size;
  }
  /// Whether the user has left it to us which files are input.
  bool choosesFiles() const {
    return isAutomatic && std::ranges::none_of(strings, [](const StringOption& string) {
             return string.channel == debugger::Channel::File && !string.isOptional() &&
                    !string.name.starts_with("/dev/");
           });
  }
};

enum class Stops : uint8_t { Region, Every };

/// The kinds of bug that are looked for only on request.
struct Checks {
  bool signedOverflow = false;
  bool shift = false;
  bool leak = false;
  /// In every use, and not only where the value decides.
  bool uninitializedRead = false;
  bool allocationFailure = false;

  bool concernNodes() const { return signedOverflow || shift || uninitializedRead; }
};

/// As `--check` has them.
inline constexpr std::pair<std::string_view, bool Checks::*> checkNames[] = {
    {"signed-overflow", &Checks::signedOverflow},
    {"shift", &Checks::shift},
    {"leak", &Checks::leak},
    {"uninitialized-read", &Checks::uninitializedRead},
    {"allocation-failure", &Checks::allocationFailure}};

struct Options {
  InputOptions input;
  Stops stops = Stops::Region;
  Checks checks;
  /// Run each path natively to its end, and compare.
  bool verify = false;
  /// Keep, in each state, which statements it has reached.
  bool notesStatements = false;
  /// How many nodes a loop or a recursion that input does not reach, and whose accesses cannot be
  /// proved, is interpreted for. It then goes on natively, and the run is incomplete.
  uint64_t accessBudget = uint64_t{256} << 20;
};

} // namespace breakpath::interp
