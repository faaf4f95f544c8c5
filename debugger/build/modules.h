// The program and the user's own libraries, with what has become of each of their units.
#pragma once

#include "debugger/build_report.h"
#include "debugger/proof/proof.h"
#include "debugger/sources.h"
#include "support/error.h"

#include <deque>

namespace breakpath::debugger {

struct UnitOutcome {
  /// Where its source is, or where it was if it is missing.
  std::filesystem::path file;
  /// Nothing if it has no source in C or C++.
  std::optional<Proof> proof;
  /// Why it cannot be compiled again.
  std::optional<UserError> obstacle;
  bool isRebuilt = false;
};

struct OwnModule {
  explicit OwnModule(std::unique_ptr<const DebugInfo> info) : linked(std::move(info)) {}

  LinkedModule linked;
  /// The archive or object file that we linked it from, or empty.
  std::filesystem::path origin;
  /// Parallel to its units.
  std::vector<UnitOutcome> units;
  bool isCopied = false;
  /// Of a copy: whether it holds code of the original, and which of that has no debug info.
  bool hasNativeCode = false;
  std::vector<std::string> functionsWithoutDebugInfo;

  /// Whether the analysis reads the unit's source.
  bool isRead(size_t unit) const {
    return isCopied ? units[unit].isRebuilt
                    : units[unit].proof && isUsable(linked.info->units[unit]);
  }
};

/// The program comes first.
using OwnModules = std::deque<OwnModule>;

/// Whether a copy would show more of the unit than the binary does.
bool wantsCopy(const DebugUnit& unit);

/// Finds the sources of the units and proves them: all if `mayCopy`, and else the usable ones.
void proveUnits(OwnModules& modules, bool mayCopy, const SourceOptions& options,
                Recompiler& recompiler);

/// Builds copies in `folder`, under the names of the originals. If there is none of the program,
/// there is none at all. Throws UserError if that leaves `main` optimised.
void copyModules(OwnModules& modules, const std::filesystem::path& folder,
                 const SourceOptions& options, Recompiler& recompiler);

BuildReport describe(const OwnModules& modules, const SourceOptions& options);

/// What the user can do about a unit that lacks a proof. Empty if flags would not help.
std::string remedyFor(const Proof& proof, const SourceOptions& options);

} // namespace breakpath::debugger
