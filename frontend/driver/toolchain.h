// A compiler outside /usr has its own libstdc++, and often its own glibc in a sysroot. Clang would
// take the machine's headers instead, in which `scanf` has another symbol and `std::string` other
// members. The folders that the debug info names show where the right ones are.
#pragma once

#include <string>
#include <vector>

namespace breakpath::frontend {

/// Replaces each `-idirafter FOLDER` that lies in such a toolchain by flags that select it.
void adoptToolchainHeaders(std::vector<std::string>& arguments, bool isCpp);

} // namespace breakpath::frontend
