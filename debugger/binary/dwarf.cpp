#include "debugger/binary/dwarf.h"

namespace breakpath::debugger {

using namespace llvm::dwarf;
using llvm::DWARFDie;

std::string nameOf(const DWARFDie& die) { return toString(die.findRecursively(DW_AT_name), ""); }

uint64_t numberOf(const DWARFDie& die, Attribute attribute) {
  const auto value = die.findRecursively(attribute);
  return value ? value->getRawUValue() : 0;
}

DWARFDie typeDieOf(const DWARFDie& die) {
  const auto type = die.findRecursively(DW_AT_type);
  return type ? die.getAttributeValueAsReferencedDie(*type).resolveTypeUnitReference() : DWARFDie();
}

static std::optional<uint64_t> elementCount(const DWARFDie& array) {
  uint64_t count = 1;
  for (const DWARFDie& dimension : array.children()) {
    if (const auto length = toUnsigned(dimension.find(DW_AT_count)))
      count *= *length;
    else if (const auto last = toUnsigned(dimension.find(DW_AT_upper_bound)))
      count *= *last + 1;
    else
      return std::nullopt;
  }
  return count;
}

std::optional<uint64_t> sizeOf(DWARFDie type) {
  constexpr int deepestType = 200;
  uint64_t count = 1;
  for (int depth = 0; type && depth < deepestType; ++depth, type = typeDieOf(type)) {
    if (const auto size = toUnsigned(type.find(DW_AT_byte_size))) return count * *size;
    if (llvm::is_contained(
            {DW_TAG_pointer_type, DW_TAG_reference_type, DW_TAG_rvalue_reference_type},
            type.getTag()))
      return count * sizeof(uint64_t);
    if (type.getTag() == DW_TAG_ptr_to_member_type) break;
    // The compilers pad atomic types and vectors without saying so.
    if (type.getTag() == DW_TAG_atomic_type || type.find(DW_AT_GNU_vector)) break;
    if (type.getTag() != DW_TAG_array_type) continue;
    const auto elements = elementCount(type);
    if (!elements) break;
    count *= *elements;
  }
  return std::nullopt;
}

} // namespace breakpath::debugger
