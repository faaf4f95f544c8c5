// Property tests run a few fixed seeds. BREAKPATH_SEEDS=FIRST..LAST runs others instead.
#pragma once

#include <cstdlib>
#include <ranges>
#include <string>

namespace breakpath::testing {

inline auto seeds(unsigned first, unsigned last) {
  if (const char* chosen = std::getenv("BREAKPATH_SEEDS")) {
    const std::string text = chosen;
    first = std::stoul(text);
    last = std::stoul(text.substr(text.rfind('.') + 1));
  }
  return std::views::iota(first, last + 1);
}

} // namespace breakpath::testing
