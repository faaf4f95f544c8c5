// The symbols of the program and its libraries, at the addresses that they have in the process.
// A library's file is opened when it is first needed, and its debug info not here.
#pragma once

#include "debugger/binary/elf_file.h"
#include "debugger/checkpoint.h"

namespace breakpath::debugger {

class LoadedModules {
public:
  /// `program` is the file of the first module.
  LoadedModules(const ElfFile& program, std::vector<Module> modules,
                std::shared_ptr<const Checkpoint> loaded);

  const Module& program() const { return modules_.front(); }
  /// What to add to this address of the program or a part of it, for the process's. For a
  /// thread-local variable, it leads to this thread's copy.
  uint64_t biasAt(uint64_t address, bool isThreadLocal = false) const;
  /// The reverse, for an address of code or data.
  uint64_t inProgram(Address address) const;

  /// What the program gets when it takes the address of a library's function.
  std::optional<Address> importedFunction(std::string_view name) const;
  std::optional<AddressRange> variable(std::string_view name) const;

  std::string symbolAt(Address address) const;
  bool isSystemCode(Address pc) const;

private:
  /// Null if the module has no readable file, as the vDSO has not.
  const ElfFile* fileOf(size_t module) const;
  std::optional<size_t> moduleAt(Address address) const;
  /// The definition that the loader binds `name` to, and its module.
  std::pair<const Symbol*, const Module*> exported(std::string_view name) const;
  std::optional<Address> loadedWord(uint64_t addressInProgram) const;

  const ElfFile& program_;
  std::vector<Module> modules_;
  /// The module of each of the program's parts.
  std::vector<Module> partModules_;
  std::shared_ptr<const Checkpoint> loaded_;
  mutable std::map<size_t, std::unique_ptr<ElfFile>> libraries_;
};

} // namespace breakpath::debugger
