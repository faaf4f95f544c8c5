#pragma once

#include "debugger/build_report.h"
#include "debugger/sources.h"

namespace breakpath::debugger {

/// Stands for the generated driver wherever a file is named.
inline constexpr const char* driverFileName = "<driver>";

/// A program that we built from a generated driver and the user's units, so that it needs no proof
/// of its own.
struct DrivenProgram {
  std::filesystem::path binary;
  std::filesystem::path driver;
  KnownUnits units;
  /// Of the proof that those units are the user's target.
  BuildReport report;
  bool hasNativeCode = false;
  /// The same for each build of the same code, which the binary is not.
  std::string fingerprint;
};

} // namespace breakpath::debugger
