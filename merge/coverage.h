#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace breakpath::merge {

/// What an exploration guarantees. Each level includes those before it, and merges less.
enum class Coverage : uint8_t {
  /// Every branch that some input takes is taken.
  Branch,
  /// Every bug that some input has is found.
  Error,
  /// Every place is reached with all the values that are read from there on.
  Context,
  /// Every path is followed.
  Path,
};

inline constexpr std::array<std::string_view, 4> coverageNames{"branch", "error", "context",
                                                               "path"};

} // namespace breakpath::merge
