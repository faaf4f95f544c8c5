// The symbols of the program and its libraries, at the addresses that they have in the process.
// A library's file is opened when it is first needed, and its debug info never.
#pragma once

#include "debugger/binary/elf_file.h"
#include "debugger/process.h"

namespace breakpath::debugger {

class LoadedModules {
public:
  /// `program` is the file of the first module.
  LoadedModules(const ElfFile& program, std::vector<Module> modules,
                std::shared_ptr<const Checkpoint> loaded);

  const Module& program() const { return modules_.front(); }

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
  std::shared_ptr<const Checkpoint> loaded_;
  mutable std::map<size_t, std::unique_ptr<ElfFile>> libraries_;
};

} // namespace breakpath::debugger
