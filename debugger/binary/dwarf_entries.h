// What the readers of DWARF all ask of an entry.
#pragma once

#include <llvm/DebugInfo/DWARF/DWARFDie.h>

#include <optional>
#include <string>

namespace breakpath::debugger::dwarf {

std::string nameOf(const llvm::DWARFDie& die);
/// Zero if the entry lacks it.
uint32_t numberOf(const llvm::DWARFDie& die, llvm::dwarf::Attribute attribute);
llvm::DWARFDie typeOf(const llvm::DWARFDie& die);
std::optional<uint64_t> sizeOf(llvm::DWARFDie type);

} // namespace breakpath::debugger::dwarf
