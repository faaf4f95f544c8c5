// Finds a static variable of C++ by its symbol, where debug info does not tell its address. GCC
// gives only the value of a constant in a namespace, and the instances of a template look alike.
//
// The symbol alone does not do: each unit that includes a header has its own copy, and the two
// compilers mark internal linkage differently.
#pragma once

#include "debugger/binary/elf_file.h"
#include "frontend/program.h"

#include <map>
#include <string>

namespace breakpath::debugger {

class UnitStatics {
public:
  UnitStatics(const ElfFile& binary, const ir::Program& program);

  /// Null unless there is just one that it can be.
  const Symbol* find(const ir::Global& variable) const;

private:
  const ir::Program& program_;
  /// By the name of the unit's file and the demangled name.
  std::multimap<std::pair<std::string, std::string>, const Symbol*> symbols_;
};

} // namespace breakpath::debugger
