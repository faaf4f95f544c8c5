// Whether an object file is what was linked into a binary as one of its units.
//
// Functions and global variables are found in the binary by name. Their bytes must be equal, and
// each relocation must lead to the same thing: to the same name, or to a constant, a table or a
// static variable that is then compared in turn. What the linker dropped, or took from another
// unit, is not compared.
#pragma once

#include "debugger/binary/linked_module.h"
#include "debugger/proof/alignment.h"

namespace breakpath::debugger {

struct Comparison {
  struct Difference {
    /// Of a function or a variable, as the linker has it.
    std::string name;
    /// Of the code in the binary, or zero.
    uint64_t address = 0;
  };

  /// One for each name.
  std::vector<Difference> differences;
  /// How many of those are in what the debug info declares.
  uint64_t declarations = 0;
  bool differsInChar = false;
  /// Whether more differs than constants, as it would under another option of the compiler.
  bool differsInShape = false;
  /// Less if the two are more alike.
  uint64_t distance = 0;
  std::vector<NumberPair> numbers;
};

Comparison compareObject(std::string_view object, const LinkedModule& module, size_t unit);

} // namespace breakpath::debugger
