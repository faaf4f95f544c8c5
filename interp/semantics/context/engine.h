// What all paths of one exploration share.
#pragma once

#include "debugger/sources/code_map.h"
#include "frontend/format.h"
#include "interp/interpreter.h"
#include "interp/native/breakpoints.h"
#include "interp/native/replayer.h"
#include "interp/semantics/context/watcher.h"
#include "interp/state/inputs.h"
#include "interp/state/sub_object_bounds.h"

#include <map>
#include <memory>
#include <set>
#include <unordered_map>
#include <vector>

namespace breakpath::interp {

/// Our copy of the string literals, one after another, in whole pages.
struct Literals {
  explicit Literals(const ir::Program& program);

  std::vector<uint8_t> bytes;
  std::vector<uint64_t> offsets;
  /// Where the process was seen to have them. The linker may keep several copies.
  std::map<ir::LiteralId, uint64_t> seenAt;
};

struct Engine {
  Engine(const debugger::Sources& sources, const taint::Analysis& analysis,
         debugger::Process& process, solver::Context& terms, solver::Solver& solver,
         const Options& options, Listener& listener, const Cancellation& cancellation);

  const Routine& routine(ir::FunctionId function) {
    return routines_[function] ? *routines_[function] : makeRoutine(function);
  }
  const Routine& routineOf(ir::StatementId statement) {
    return routine(program.statements[statement].function);
  }
  /// Empty if the process does not have it.
  debugger::AddressRange global(ir::GlobalId global);

  const debugger::Sources& sources;
  const ir::Program& program;
  const taint::Analysis& analysis;
  debugger::Process& process;
  solver::Context& terms;
  solver::Solver& solver;
  const Options& options;
  Listener& listener;
  const Cancellation& cancellation;

  std::shared_ptr<const debugger::Checkpoint> launched;
  debugger::CodeMap code;
  Inputs inputs;
  Literals literals;
  SubObjects subObjects;
  solver::Evaluator evaluator;
  Replayer replayer;
  Breakpoints breakpoints;
  /// Whether any of the program's code may run after `main` or `exit`.
  bool hasExitHandlers = false;
  /// How many nodes each loop, by function and head, is worth after what it cost so far.
  std::map<std::pair<ir::FunctionId, ir::NodeId>, uint64_t> loopBudgets;
  /// For each function, a mask for each node of the ways that any path has gone from or to it.
  std::vector<std::vector<uint8_t>> takenBranches;
  /// How many ways those masks hold.
  uint64_t waysTaken = 0;
  /// For each statement, whether any path has interpreted it, and whether any has let the process
  /// run where it may have been reached.
  std::vector<uint8_t> interpretedStatements = std::vector<uint8_t>(program.statements.size());
  std::vector<uint8_t> delegatedStatements = interpretedStatements;
  std::set<std::pair<ir::FunctionId, ir::NodeId>> nativeRanges;
  uint64_t lastUniqueState = 0;
  /// For bytes that only some inputs have set: those that have not, by what the bytes hold.
  std::unordered_map<Expr, Expr> unsetWhen;
  /// Parsed formats, by their text.
  std::map<std::string, std::optional<std::vector<frontend::PrintDirective>>> printFormats;
  std::map<std::string, std::optional<std::vector<frontend::ScanDirective>>> scanFormats;
  /// Whether the program names a function that prints wide characters, once that was asked.
  std::optional<bool> mayPrintWide;
  /// Set while someone steps through the path.
  Watcher* watcher = nullptr;

private:
  const Routine& makeRoutine(ir::FunctionId function);

  std::vector<std::unique_ptr<Routine>> routines_;
  std::vector<std::optional<debugger::AddressRange>> globals_;
  size_t counterCount_;
};

} // namespace breakpath::interp
