// A program or a shared library, seen as the units that were linked into it.
#pragma once

#include "debugger/binary/debug_info.h"
#include "debugger/binary/declarations.h"
#include "debugger/binary/link_info.h"

#include <optional>

namespace breakpath::debugger {

class LinkedModule {
public:
  explicit LinkedModule(std::unique_ptr<const DebugInfo> read);

  /// The unit that the function at `address` came from. Of those that define an inline function, it
  /// is the first, whose copy the linker kept.
  std::optional<size_t> unitAt(uint64_t address) const;
  /// All names of the functions that came from a unit.
  const std::vector<const Symbol*>& functionsOf(size_t unit) const { return functions_[unit]; }
  /// Whether the module calls or defines it.
  bool uses(std::string_view name) const { return file.import(name) || file.symbol(name); }
  /// The definition that another unit would reach by this name.
  const Symbol* external(std::string_view name) const;

  const std::unique_ptr<const DebugInfo> info;
  const ElfFile& file;
  const LinkInfo link;
  /// Parallel to the units.
  const std::vector<Declarations> declarations;
  const std::map<uint64_t, uint64_t> exceptionTables;

private:
  std::unordered_map<uint64_t, size_t> units_;
  std::vector<std::vector<const Symbol*>> functions_;
  std::unordered_map<std::string_view, const Symbol*> externals_;
};

} // namespace breakpath::debugger
