// Where a native run must stop. Breakpoints follow the path: a site has one only while memory that
// it may touch is symbolic, and only if the code that is left to the process can reach it.
#pragma once

#include "interp/state/loaded_program.h"
#include "interp/state/options.h"

#include <map>
#include <set>
#include <vector>

namespace breakpath::interp {

struct Plan {
  /// The statement whose anchor each breakpoint is.
  std::map<debugger::Address, ir::StatementId> stops;
  /// Statements without an anchor that may run before the first stop.
  std::vector<ir::StatementId> unwatched;
  /// The same, but only if an exception is caught.
  std::vector<ir::StatementId> unwatchedInHandlers;
  /// The functions with source that may run natively, besides the one that waits.
  std::vector<ir::FunctionId> functions;
  /// Some code that input may reach has no place for a breakpoint.
  bool isBlind = false;
  /// The user's statements that may run natively, and whose accesses are neither checked nor
  /// proved.
  std::vector<ir::StatementId> unchecked;
  /// It stops at the entry of a function, only to check that.
  bool stopsToCheck = false;
};

class Breakpoints {
public:
  Breakpoints(LoadedProgram& image, const Checks& checks) : image_(image), checks_(checks) {}

  const std::vector<bool>& activeFor(const taint::SymbolicMemory& memory);
  /// These statements are active from now on, whatever is symbolic.
  void watch(std::vector<ir::StatementId> statements) {
    watched_ = std::move(statements);
    active_.clear();
  }

  /// For a frame that awaits something, or for none before and after `main`.
  Plan planFor(const Frame* waiting, const taint::SymbolicMemory& memory);

  /// Native code may throw, and the frame may catch that.
  void stopInHandlers(Plan& plan, const Frame& frame);
  /// Whether the plan for a frame in a native call stops at the entry of every callback.
  static bool stopsAtCallbacks(const Frame& waiting);

  /// Whether it makes an access that may be out of bounds, or has work for one of `--check`.
  bool needsChecking(ir::StatementId statement) const;
  /// The same of any of the statements, or of anything that they call.
  bool needsChecking(const std::vector<ir::StatementId>& statements) const;

  /// Whether it would be unchecked if the process ran it. What the library does is the doing of the
  /// user's statement that calls it.
  bool isUnchecked(ir::StatementId statement) const;

private:
  std::vector<ir::StatementId> statementsOf(ir::FunctionId function) const;
  bool needsCheckingWithin(ir::FunctionId function);
  void noteUnchecked(Plan& plan, const std::vector<ir::StatementId>& statements) const;
  void stopToCheck(Plan& plan, std::vector<ir::FunctionId> callees);
  std::vector<ir::FunctionId> calleesOf(const std::vector<ir::StatementId>& statements) const;
  std::vector<ir::FunctionId> closureOf(std::vector<ir::FunctionId> roots) const;
  std::vector<ir::FunctionId> entriesFor(const Frame* waiting) const;
  void stopAt(Plan& plan, ir::StatementId statement);
  void stopBefore(Plan& plan, const Routine& routine, std::vector<ir::StatementId> statements);
  void stopAfter(Plan& plan, const Routine& routine, const std::vector<ir::StatementId>& statements,
                 NodeRange inside);

  LoadedProgram& image_;
  const Checks& checks_;
  std::map<taint::SymbolicMemory, std::vector<bool>> active_;
  std::vector<ir::StatementId> watched_;
  std::map<ir::FunctionId, bool> needsChecking_;
};

} // namespace breakpath::interp
