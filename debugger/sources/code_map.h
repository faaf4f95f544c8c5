// Where the things of the source are in the running process.
//
// Line and column do not identify a node, so the map holds only what is certain. A statement
// without an anchor, a call without an instruction and a local without a slot are all ordinary, and
// the interpreter works around them. A wrong entry is what it cannot survive.
#pragma once

#include "debugger/address_map.h"
#include "debugger/checkpoint.h"
#include "debugger/sources.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace breakpath::debugger {

class CodeMap final : public AddressMap {
public:
  /// `sources` must outlive the map. Functions are mapped when first asked for.
  CodeMap(const Sources& sources, const std::vector<Module>& modules,
          std::shared_ptr<const Checkpoint> loaded);
  ~CodeMap() override;

  const FunctionCode* codeOf(ir::FunctionId function) override;
  /// Whether the program calls it in a shared library, somewhere.
  bool isImported(ir::FunctionId function) const;
  /// The code of a library's function, if the program holds it.
  std::optional<AddressRange> ownCopyOf(ir::FunctionId function) const;
  /// Where each run of one of the user's functions starts. Nothing if it was inlined anywhere.
  std::optional<Address> onlyEntryOf(ir::FunctionId function) const;
  /// The function with source whose code holds `pc`.
  std::optional<ir::FunctionId> functionContaining(Address pc) const;
  /// The innermost statement whose code holds `pc`, or else the nearest before it.
  std::optional<ir::StatementId> statementContaining(Address pc);

  std::optional<Address> pointerTo(ir::FunctionId function) override;
  std::optional<ir::FunctionId> functionAt(Address pointer) override;

  std::optional<AddressRange> global(ir::GlobalId global) override;
  std::optional<AddressRange> variable(std::string_view symbol) const override;
  std::optional<ir::GlobalId> globalContaining(Address address) override;

  std::optional<Address> literal(ir::LiteralId literal) override;
  std::optional<std::pair<ir::LiteralId, Address>> literalContaining(Address address) override;

  /// The symbol that holds `pc` in any module, or empty.
  std::string symbolAt(Address pc) const;
  /// Whether `pc` is in the C library, the dynamic loader, another system library or our runtime.
  bool isSystemCode(Address pc) const;

private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
};

} // namespace breakpath::debugger
