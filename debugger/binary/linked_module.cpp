#include "debugger/binary/linked_module.h"

#include <algorithm>

namespace breakpath::debugger {
namespace {

std::vector<Declarations> declarationsOf(const DebugInfo& info) {
  std::vector<Declarations> units =
      readDeclarations((info.separateFile ? *info.separateFile : info.binary).contents());
  units.resize(info.units.size());
  return units;
}

} // namespace

LinkedModule::LinkedModule(std::unique_ptr<const DebugInfo> read)
    : info(std::move(read)), file(info->binary), link(file), declarations(declarationsOf(*info)),
      exceptionTables(exceptionTablesOf(file)), functions_(info->units.size()) {
  const std::span<const Symbol> symbols = file.symbols();
  for (const Symbol& symbol : symbols)
    if (symbol.isExternal && (!externals_.contains(symbol.name) || symbol.isExported))
      externals_[symbol.name] = &symbol;
  // LLD and gold leave no mark on a symbol that a version script made local.
  for (const Symbol& symbol : symbols)
    if (file.symbol(symbol.name) == &symbol && !file.import(symbol.name))
      externals_.try_emplace(symbol.name, &symbol);
  for (size_t unit = 0; unit < info->units.size(); ++unit)
    for (const AddressRange& range : info->units[unit].ranges)
      for (auto symbol = std::ranges::lower_bound(symbols, range.begin.value, {}, &Symbol::address);
           symbol != symbols.end() && symbol->address < range.end.value; ++symbol)
        if (symbol->kind == Symbol::Code && symbol->size != 0 &&
            units_.try_emplace(symbol->address, unit).first->second == unit)
          functions_[unit].push_back(&*symbol);
}

std::optional<size_t> LinkedModule::unitAt(uint64_t address) const {
  const auto found = units_.find(address);
  return found == units_.end() ? std::nullopt : std::optional(found->second);
}

const Symbol* LinkedModule::external(std::string_view name) const {
  const auto found = externals_.find(name);
  return found == externals_.end() ? nullptr : found->second;
}

} // namespace breakpath::debugger
