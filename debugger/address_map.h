// Between the things of the source and their addresses. Asking does not touch the process.
#pragma once

#include "debugger/function_code.h"
#include "frontend/program.h"

namespace breakpath::debugger {

class AddressMap {
public:
  virtual ~AddressMap() = default;

  /// Null if the function has no source, or no code of its own, or if it was inlined anywhere.
  virtual const FunctionCode* codeOf(ir::FunctionId function) = 0;
  /// The value of a pointer to the function, with or without source, and the reverse.
  virtual std::optional<Address> pointerTo(ir::FunctionId function) = 0;
  virtual std::optional<ir::FunctionId> functionAt(Address pointer) = 0;
  /// Also of a library's variable, or a thread-local one. The size is the symbol's if the source
  /// does not know it. Nothing for a static that Clang left out because it folded every use, as of
  /// `static const char* const name = "x"`, or for a compound literal at file scope.
  virtual std::optional<AddressRange> global(ir::GlobalId global) = 0;
  /// Of one that no source need declare.
  virtual std::optional<AddressRange> variable(std::string_view symbol) const = 0;
  virtual std::optional<ir::GlobalId> globalContaining(Address address) = 0;
  /// A copy of the literal in the program's read-only data, and the reverse: the longest literal
  /// whose bytes lie around `address`, with where they start. A literal that was compiled into
  /// instructions or rewritten, as GCC does for `printf`, has no copy.
  virtual std::optional<Address> literal(ir::LiteralId literal) = 0;
  virtual std::optional<std::pair<ir::LiteralId, Address>> literalContaining(Address address) = 0;
};

} // namespace breakpath::debugger
