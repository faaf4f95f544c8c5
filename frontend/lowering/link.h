// Each unit is lowered alone, with numbers of its own. Linking joins them as the linker would.
#pragma once

#include "frontend/lowering/builder.h"
#include "frontend/program.h"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace breakpath::frontend {

/// Of two symbols with one name the stronger wins, and of two equal ones the first.
enum class Strength : uint8_t { Declared, Weak, Tentative, Defined };

struct SymbolTable {
  /// For each function or global.
  std::vector<Strength> strengths;
  struct Alias {
    uint32_t target = none;
    Strength strength = Strength::Defined;
  };
  /// Further external names for them.
  std::map<std::string, Alias> aliases;
};

struct LoweredUnit {
  ir::Unit unit;
  std::vector<ir::File> files;
  std::vector<Body> functions;
  std::vector<ir::Global> globals;
  std::vector<std::string> literals;
  SymbolTable functionSymbols;
  SymbolTable globalSymbols;
};

using Names = std::set<std::string>;

ir::Program link(std::vector<LoweredUnit> units);

} // namespace breakpath::frontend
