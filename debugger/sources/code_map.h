// Where the things of the source are in the running process.
//
// Line and column do not identify a node, so the map holds only what is certain. A statement
// without an anchor, a call without an instruction and a local without a slot are all ordinary, and
// the interpreter works around them. A wrong entry is what it cannot survive.
#pragma once

#include "debugger/checkpoint.h"
#include "debugger/function_code.h"
#include "debugger/sources.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace breakpath::debugger {

class CodeMap {
public:
  /// `sources` must outlive the map. Functions are mapped when first asked for.
  CodeMap(const Sources& sources, const std::vector<Module>& modules,
          std::shared_ptr<const Checkpoint> loaded);
  ~CodeMap();

  /// Null if the function has no source, or no code of its own, or if it was inlined anywhere.
  const FunctionCode* codeOf(ir::FunctionId function);
  /// Whether the program calls it in a shared library, somewhere.
  bool isImported(ir::FunctionId function) const;
  /// The code of a library's function, if the program holds it.
  std::optional<AddressRange> ownCopyOf(ir::FunctionId function) const;
  /// The function with source whose code holds `pc`.
  std::optional<ir::FunctionId> functionContaining(Address pc) const;
  /// The innermost statement whose code holds `pc`, or else the nearest before it.
  std::optional<ir::StatementId> statementContaining(Address pc);

  /// The value of a pointer to the function, with or without source, and the reverse.
  std::optional<Address> pointerTo(ir::FunctionId function);
  std::optional<ir::FunctionId> functionAt(Address pointer);

  /// Also of a library's variable, or a thread-local one. The size is the symbol's if the source
  /// does not know it. Nothing for a static that Clang left out because it folded every use, as of
  /// `static const char* const name = "x"`, or for a compound literal at file scope.
  std::optional<AddressRange> global(ir::GlobalId global);
  /// Of one that no source need declare.
  std::optional<AddressRange> variable(std::string_view symbol) const;
  std::optional<ir::GlobalId> globalContaining(Address address);

  /// A copy of the literal in the program's read-only data, and the reverse: the longest literal
  /// whose bytes lie around `address`, with where they start. A literal that was compiled into
  /// instructions or rewritten, as GCC does for `printf`, has no copy.
  std::optional<Address> literal(ir::LiteralId literal);
  std::optional<std::pair<ir::LiteralId, Address>> literalContaining(Address address);

  /// The symbol that holds `pc` in any module, or empty.
  std::string symbolAt(Address pc) const;
  /// Whether `pc` is in the C library, the dynamic loader, another system library or our runtime.
  bool isSystemCode(Address pc) const;

private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
};

} // namespace breakpath::debugger
