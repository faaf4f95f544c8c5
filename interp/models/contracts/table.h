#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace breakpath::interp {

struct Contract {
  /// Symbols, separated by spaces.
  std::string_view names;
  /// One clause for each argument, separated by spaces.
  std::string_view clauses;
};

std::span<const Contract> contracts();
/// Of a function of the C library, or else by the types in a symbol of C++.
std::optional<std::vector<std::string>> clausesOf(std::string_view symbol, size_t argumentCount);

} // namespace breakpath::interp
