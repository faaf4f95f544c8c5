#pragma once

#include <string_view>

namespace breakpath {

/// LLVM's reader recurses, so nesting is bounded before it starts.
inline bool nestsTooDeep(std::string_view text) {
  constexpr int deepest = 64;
  int depth = 0;
  bool inString = false;
  for (size_t i = 0; i < text.size() && depth <= deepest; ++i) {
    if (text[i] == '\\')
      ++i;
    else if (text[i] == '"')
      inString = !inString;
    else if (!inString)
      depth += (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
  }
  return depth > deepest;
}

} // namespace breakpath
