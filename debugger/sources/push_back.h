// Code without source can look at a byte of standard input and leave no trace: it reads the byte
// that was pushed back, and pushes it back again. Only its calls show that it might.
#pragma once

#include "debugger/binary/elf_file.h"

#include <functional>

namespace breakpath::debugger {

/// Whether the module uses `ungetc`, `scanf` or their kin.
bool importsPushBack(const ElfFile& file);

/// Whether one of its functions calls them, but for those at an address that `hasSource`.
bool mayPushBack(const ElfFile& binary, const std::function<bool(uint64_t)>& hasSource);

} // namespace breakpath::debugger
