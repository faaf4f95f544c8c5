#include "debugger/binary/launchable.h"

#include "debugger/binary/dwarf.h"
#include "support/error.h"

#include <llvm/Object/ELFObjectFile.h>

#include <algorithm>

#include <sys/stat.h>

namespace breakpath::debugger {
namespace {

using ElfFile = llvm::object::ELF64LEObjectFile;
constexpr uint64_t jumpSize = 5;

template <typename T>
T valueOrDefault(llvm::Expected<T> expected) {
  return llvm::expectedToOptional(std::move(expected)).value_or(T{});
}

llvm::object::OwningBinary<llvm::object::ObjectFile> openElf(const std::filesystem::path& path) {
  auto file = llvm::object::ObjectFile::createObjectFile(path.string());
  if (!file)
    throw UserError("cannot run " + path.string() + ": " + llvm::toString(file.takeError()),
                    "name an x86-64 Linux executable");
  if (!llvm::isa<ElfFile>(file->getBinary()) ||
      file->getBinary()->getArch() != llvm::Triple::x86_64)
    throw UserError(path.string() + " is not built for x86-64 Linux", "build it for this machine");
  return std::move(*file);
}

[[noreturn]] void refuse(llvm::StringRef name, const std::filesystem::path& file, const char* why) {
  throw UserError("the input function " + name.str() + " cannot be replaced in " + file.string() +
                      ": " + why,
                  "build with -O0, or define the function in a file of its own without LTO");
}

void refuseInlined(const ElfFile& elf, const std::filesystem::path& file,
                   std::span<const std::string> names) {
  if (!elf.hasDebugInfo()) return;
  Dwarf dwarf(elf.getData());
  if (!dwarf.context) return;
  for (const auto& unit : dwarf.context->compile_units()) {
    for (const llvm::DWARFDebugInfoEntry& entry : unit->dies()) {
      // A copy that was optimised away whole leaves only the mark on the original.
      const llvm::DWARFDie die(unit.get(), &entry);
      const bool inlined =
          entry.getTag() == llvm::dwarf::DW_TAG_inlined_subroutine ||
          (entry.getTag() == llvm::dwarf::DW_TAG_subprogram &&
           llvm::dwarf::toUnsigned(die.find(llvm::dwarf::DW_AT_inline), 0) % 2 == 1);
      const char* name = inlined ? die.getShortName() : nullptr;
      if (name && std::ranges::count(names, name) > 0) refuse(name, file, "it was inlined");
    }
  }
}

struct FunctionSymbol {
  llvm::StringRef name;
  /// What follows a dot, as in `parse.constprop.0`.
  llvm::StringRef suffix;
  uint64_t address = 0;
  bool isIndirect = false;
};

std::vector<FunctionSymbol> functionsOf(const ElfFile& elf) {
  std::vector<FunctionSymbol> functions;
  for (const auto& symbol :
       elf.symbols().empty() ? elf.getDynamicSymbolIterators() : elf.symbols()) {
    const bool indirect = symbol.getELFType() == llvm::ELF::STT_GNU_IFUNC;
    if (symbol.getELFType() != llvm::ELF::STT_FUNC && !indirect) continue;
    if (valueOrDefault(symbol.getFlags()) & llvm::object::SymbolRef::SF_Undefined) continue;
    const auto [name, suffix] = valueOrDefault(symbol.getName()).split('@').first.split('.');
    functions.push_back({name, suffix, valueOrDefault(symbol.getAddress()), indirect});
  }
  return functions;
}

bool hasRoomForJump(const FunctionSymbol& function, const std::vector<FunctionSymbol>& all) {
  return std::ranges::none_of(all, [&](const FunctionSymbol& other) {
    return other.address > function.address && other.address < function.address + jumpSize;
  });
}

} // namespace

void checkPreloadable(const std::filesystem::path& program) {
  const auto binary = openElf(program);
  const auto segments =
      valueOrDefault(llvm::cast<ElfFile>(binary.getBinary())->getELFFile().program_headers());
  if (std::ranges::none_of(segments,
                           [](auto& each) { return each.p_type == llvm::ELF::PT_INTERP; }))
    throw UserError(program.string() + " is not a dynamically linked executable",
                    "link it without -static");
  struct stat status{};
  if (stat(program.c_str(), &status) == 0 && (status.st_mode & (S_ISUID | S_ISGID)))
    throw UserError(program.string() + " is set-user-ID or set-group-ID",
                    "use a copy without those bits");
}

std::vector<FunctionDefinition> findFunctions(const std::filesystem::path& file,
                                              bool (*isWanted)(std::string_view)) {
  const auto binary = openElf(file);
  const std::vector<FunctionSymbol> all = functionsOf(*llvm::cast<ElfFile>(binary.getBinary()));
  std::vector<FunctionDefinition> found;
  for (const FunctionSymbol& each : all)
    if (each.suffix.empty() && isWanted(each.name) && hasRoomForJump(each, all))
      found.push_back({each.name.str(), each.address});
  return found;
}

std::vector<FunctionDefinition> findReplaceable(const std::filesystem::path& file,
                                                std::span<const std::string> names) {
  const auto binary = openElf(file);
  const auto& elf = *llvm::cast<ElfFile>(binary.getBinary());
  refuseInlined(elf, file, names);

  const std::vector<FunctionSymbol> all = functionsOf(elf);
  std::vector<FunctionDefinition> found;
  for (const FunctionSymbol& each : all) {
    const llvm::StringRef name = each.name;
    if (each.suffix.starts_with("cold") || std::ranges::count(names, name.str()) == 0) continue;
    if (each.isIndirect) refuse(name, file, "the loader chooses its code");
    if (!each.suffix.empty()) refuse(name, file, "the compiler made copies of it");
    if (!hasRoomForJump(each, all)) refuse(name, file, "it is too short");
    found.push_back({name.str(), each.address});
  }
  return found;
}

} // namespace breakpath::debugger
