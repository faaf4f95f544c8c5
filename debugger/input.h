#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace breakpath::debugger {

/// All that one run of the program gets from the world.
struct Input {
  std::string standardInput;
  /// What each input function returns, call after call, as the bits of its result. Later calls
  /// return zero.
  std::map<std::string, std::vector<uint64_t>> results;

  bool operator==(const Input&) const = default;
};

} // namespace breakpath::debugger
