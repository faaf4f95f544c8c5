// What the users of LLVM's DWARF reader share. It is included only within this folder.
#pragma once

#include <llvm/DebugInfo/DWARF/DWARFContext.h>

namespace breakpath::debugger {

/// The DWARF in the bytes of an ELF file, which must outlive it. It cannot be moved.
struct Dwarf {
  explicit Dwarf(llvm::StringRef bytes) {
    const auto note = [this](llvm::Error error) { damage = toString(std::move(error)); };
    if (auto error =
            llvm::object::ObjectFile::createELFObjectFile({bytes, "program"}).moveInto(object))
      note(std::move(error));
    else
      context =
          llvm::DWARFContext::create(*object, llvm::DWARFContext::ProcessDebugRelocations::Ignore,
                                     nullptr, "", note, llvm::consumeError);
  }
  Dwarf(const Dwarf&) = delete;

  /// The last error in opening or reading it.
  std::string damage;
  std::unique_ptr<llvm::object::ObjectFile> object;
  /// Null if it cannot be opened.
  std::unique_ptr<llvm::DWARFContext> context;
};

std::string nameOf(const llvm::DWARFDie& die);
/// Zero if the entry lacks it.
uint64_t numberOf(const llvm::DWARFDie& die, llvm::dwarf::Attribute attribute);
llvm::DWARFDie typeDieOf(const llvm::DWARFDie& die);
std::optional<uint64_t> sizeOf(llvm::DWARFDie type);

} // namespace breakpath::debugger
