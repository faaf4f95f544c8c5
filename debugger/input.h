#pragma once

#include "debugger/channel.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace breakpath::debugger {

struct InputString {
  Channel channel = Channel::Argument;
  /// Of a variable, a file or an object.
  std::string name;
  std::string bytes;
  /// It keeps its number as a source, but the program does not get it. No test has such a string.
  bool isAbsent = false;

  bool operator==(const InputString&) const = default;
};

/// All that one run of the program gets from the world.
struct Input {
  std::string standardInput;
  /// What each input function returns, call after call, as the bits of its result. Later calls
  /// return zero.
  std::map<std::string, std::vector<uint64_t>> results;
  /// Sorted by channel, and within one in the order in which the program gets them. The index of
  /// any but an object is the number of its source.
  std::vector<InputString> strings;

  bool operator==(const Input&) const = default;
};

} // namespace breakpath::debugger
