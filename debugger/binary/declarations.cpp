#include "debugger/binary/declarations.h"

#include "debugger/binary/dwarf.h"

namespace breakpath::debugger {
namespace {

using namespace llvm::dwarf;

void readScope(const llvm::DWARFDie& scope, const std::string& scopeName, Declarations& found) {
  for (const llvm::DWARFDie& die : scope.children()) {
    const Tag tag = die.getTag();
    const bool isObject = tag == DW_TAG_variable || tag == DW_TAG_member;
    if (!isObject && tag != DW_TAG_base_type && !die.hasChildren()) continue;
    const std::string name = nameOf(die);
    // The libraries' declarations are many, and are not the user's to edit.
    if (name == "std" || name.starts_with("__")) continue;
    if (tag == DW_TAG_base_type && name == "char")
      found.hasUnsignedChar = numberOf(die, DW_AT_encoding) == DW_ATE_unsigned_char;
    if (!isObject)
      readScope(die, name.empty() ? scopeName : name, found);
    else if (const auto size = sizeOf(typeDieOf(die)); size && !name.empty())
      found.sizes[{scopeName, name}].insert(*size);
  }
}

} // namespace

std::vector<Declarations> readDeclarations(std::string_view elf) {
  const auto ignore = [](llvm::Error error) { consumeError(std::move(error)); };
  const auto object =
      llvm::expectedToOptional(llvm::object::ObjectFile::createELFObjectFile({elf, "object"}));
  if (!object) return {};
  const auto context = llvm::DWARFContext::create(
      **object, llvm::DWARFContext::ProcessDebugRelocations::Process, nullptr, "", ignore, ignore);
  std::vector<Declarations> units;
  for (const auto& unit : context->compile_units())
    if (unit->getUnitDIE()) readScope(unit->getNonSkeletonUnitDIE(false), "", units.emplace_back());
  return units;
}

} // namespace breakpath::debugger
