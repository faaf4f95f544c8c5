// The program as it lies in the process: its source, and the address of each thing in it. That is
// the same on every path.
#pragma once

#include "debugger/address_map.h"
#include "debugger/sources.h"
#include "frontend/format.h"
#include "interp/state/glibc_profile.h"
#include "interp/state/state.h"
#include "taint/analysis.h"

namespace breakpath::interp {

/// Our copy of the string literals, one after another, in whole pages.
struct Literals {
  explicit Literals(const ir::Program& program);

  std::vector<uint8_t> bytes;
  std::vector<uint64_t> offsets;
  /// Where the process was seen to have them. The linker may keep several copies.
  std::map<ir::LiteralId, uint64_t> seenAt;
};

class LoadedProgram {
public:
  /// Says what stands in for a function: sets `library` and `returnsInput`.
  using Linker = std::function<void(Routine&)>;

  /// The references must outlive it.
  LoadedProgram(const debugger::Sources& sources, const taint::Analysis& analysis,
                debugger::AddressMap& addresses, const debugger::LibraryAddresses& library,
                std::shared_ptr<const debugger::Checkpoint> launched, Linker link);

  const Routine& routine(ir::FunctionId function) {
    return routines_[function] ? *routines_[function] : makeRoutine(function);
  }
  const Routine& routineOf(ir::StatementId statement) {
    return routine(program.statements[statement].function);
  }
  /// The statements that begin within the range.
  std::vector<ir::StatementId> statementsIn(const Routine& routine, NodeRange range) const;
  /// Where the path is in the user's own source.
  std::optional<ir::Place> placeOf(const State& state) const;
  const ir::Place& placeOf(const Frame& frame) const;
  /// Empty if the process does not have it.
  debugger::AddressRange global(ir::GlobalId global);

  /// Whether no run calls it twice.
  bool isCalledAtMostOnce(const ir::Function& function);

  const ir::Program& program;
  const taint::Analysis& analysis;
  debugger::AddressMap& addresses;
  const debugger::LibraryAddresses& library;
  const GlibcProfile glibc = glibcProfileOf(library.version);
  const std::shared_ptr<const debugger::Checkpoint> launched;
  Literals literals;
  frontend::FormatParser formats;
  const bool hasCodeWithoutSource;
  const bool nativeCodeMayPushBack;
  /// Whether any of the program's code may run after `main` or `exit`.
  const bool hasExitHandlers;
  /// Whether it names a function that prints wide characters.
  const bool mayPrintWide;

private:
  const Routine& makeRoutine(ir::FunctionId function);

  Linker link_;
  std::vector<std::unique_ptr<Routine>> routines_;
  std::vector<std::optional<debugger::AddressRange>> globals_;
  std::map<const ir::Function*, bool> isCalledAtMostOnce_;
  size_t counterCount_;
};

} // namespace breakpath::interp
