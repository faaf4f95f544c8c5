// Carries the code that cannot be compiled again from a binary into its copy.
//
// The binary's object files may be long gone, and it keeps no relocations of theirs. So all of its
// segments become sections of the copy, at their old distances, and whatever refers to its
// neighbours still finds them. Only references to what was rebuilt, and those that the loader would
// have filled in, get a relocation. Thread-local variables and indirect functions are not carried.
#pragma once

#include "debugger/binary/linked_module.h"
#include "debugger/binary/object_file.h"

namespace breakpath::debugger {

class NativeRemainder {
public:
  /// `objects` replace the units of `module` that are `rebuilt`. Names that start with two
  /// underscores are left to the toolchain's libraries, unless it `takesReservedNames`.
  NativeRemainder(const LinkedModule& module, const std::set<size_t>& rebuilt,
                  const std::vector<ObjectFile>& objects, bool takesReservedNames);

  /// Whether the objects use any of it, or it has constructors or exports of its own.
  bool isNeeded() const { return !used_.empty() || !constructors_.empty(); }
  /// Those that the objects use and that no unit describes.
  std::vector<std::string> functionsWithoutDebugInfo() const;

  /// Writes files into `folder`, and gives the arguments with which the linker's driver takes them
  /// from there. Throws UserError if some of the code cannot be moved.
  std::vector<std::string> write(const std::filesystem::path& folder) const;

private:
  struct Fixup {
    const char* type = "";
    /// If empty, the addend is an address of the binary.
    std::string_view symbol;
    int64_t addend = 0;
  };
  using Fixups = std::map<uint64_t, Fixup>;

  bool isRebuilt(uint64_t address) const;
  void findConstructors();
  std::optional<Fixup> fixupFor(const char* type, uint64_t target, int64_t bias) const;
  void relocateData(Fixups& fixups) const;
  void relocateCode(const Symbol& function, uint64_t end, const Decoder& decoder,
                    Fixups& fixups) const;
  Fixups findFixups() const;
  std::string assembly(const std::filesystem::path& folder) const;
  std::string expressionFor(uint64_t address) const;

  const LinkedModule& module_;
  const std::set<size_t>& rebuilt_;
  /// The definitions that the objects or a shared library provide anew, by their old address.
  std::map<uint64_t, const Symbol*> replaced_;
  /// Those that stay, and those among them that something else refers to.
  std::map<std::string_view, const Symbol*> kept_;
  std::set<std::string_view> used_;
  /// The section that lists each, and its address.
  std::vector<std::pair<std::string_view, uint64_t>> constructors_;
};

} // namespace breakpath::debugger
