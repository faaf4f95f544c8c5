// The types of variables, and what names of types and enumerators mean, from the debug info. It is
// read only as far as the questions need.
#pragma once

#include "debugger/address.h"
#include "debugger/binary/types.h"
#include "debugger/checkpoint.h"

#include <memory>

namespace breakpath::debugger {

class DebugTypes {
public:
  /// Both must outlive this.
  DebugTypes(const std::vector<Module>& modules, Types& types);
  ~DebugTypes();

  struct Constant {
    const Type* type = nullptr;
    uint64_t value = 0;
  };

  // Each gives null for what it does not find. `code` is an address in the function at hand, whose
  // own names and whose unit's come first.

  /// Of a local, a parameter or a static local.
  const Type* ofLocal(Address code, const std::string& name, ir::Position declared);
  const Type* ofGlobal(Address code, const std::string& name, ir::Position declared);
  const Type* resultOf(Address code);
  /// By a typedef's name, or as in "struct packet".
  const Type* named(Address code, const std::string& name);
  /// An enumerator, or a constant that has no storage.
  Constant constant(Address code, const std::string& name);

private:
  struct Reader;
  std::unique_ptr<Reader> reader_;
};

} // namespace breakpath::debugger
