// A reader may refuse its input with a UserError. Any other exception, crash or sanitizer report is
// a fault, and so is a file that does not read back as it was written.
#pragma once

#include "support/error.h"

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string_view>

namespace breakpath::testing {

inline std::string_view textOf(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

template <typename Read>
auto unlessRefused(Read read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const UserError&) {
    return std::nullopt;
  }
}

inline void require(bool holds) {
  if (!holds) std::abort();
}

} // namespace breakpath::testing
