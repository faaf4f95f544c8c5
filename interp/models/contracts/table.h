#pragma once

#include <optional>
#include <string>
#include <vector>

namespace breakpath::interp {

/// Of a function of the C library, or else by the types in a symbol of C++.
std::optional<std::vector<std::string>> clausesOf(std::string_view symbol, size_t argumentCount);

} // namespace breakpath::interp
