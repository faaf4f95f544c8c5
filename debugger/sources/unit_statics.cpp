#include "debugger/sources/unit_statics.h"

#include <llvm/Demangle/Demangle.h>

namespace breakpath::debugger {
namespace {

std::pair<std::string, std::string> keyOf(const std::filesystem::path& unit,
                                          std::string_view symbol) {
  return {unit.filename(), llvm::demangle(symbol)};
}

} // namespace

UnitStatics::UnitStatics(const ElfFile& binary, const ir::Program& program) : program_(program) {
  for (const Symbol& symbol : binary.symbols())
    if (symbol.isLocal && symbol.kind == Symbol::Data && symbol.name.starts_with("_Z"))
      symbols_.emplace(keyOf(symbol.unit, symbol.name), &symbol);
}

const Symbol* UnitStatics::find(const ir::Global& variable) const {
  if (variable.unit == ir::none) return nullptr;
  const std::string& unit = program_.files[program_.units[variable.unit].file].path;
  const auto [begin, end] = symbols_.equal_range(keyOf(unit, variable.linkName));
  std::vector<const Symbol*> candidates;
  for (auto each = begin; each != end; ++each)
    if (each->second->size == variable.size) candidates.push_back(each->second);
  // Namesakes in one function differ only before they are demangled.
  if (candidates.size() > 1)
    std::erase_if(candidates, [&](const Symbol* each) { return each->name != variable.linkName; });
  return candidates.size() == 1 ? candidates.front() : nullptr;
}

} // namespace breakpath::debugger
