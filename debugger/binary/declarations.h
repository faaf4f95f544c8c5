// What a unit's debug info says of its variables and members, whether or not they have a location.
// Equal code does not show these: `char name[10]` and `char name[12]` may get the same frame.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace breakpath::debugger {

struct Declarations {
  /// By function or type, and name. Blocks and templates may give one name several sizes.
  std::map<std::pair<std::string, std::string>, std::set<uint64_t>> sizes;
  /// Nothing if the unit has no `char`.
  std::optional<bool> hasUnsignedChar;
};

/// One for each unit of an ELF file, which may be an object file.
std::vector<Declarations> readDeclarations(std::string_view elf);

} // namespace breakpath::debugger
