// An -O0 copy of a program or a shared library, from the sources and flags of its units.
#pragma once

#include "debugger/binary/linked_module.h"
#include "debugger/binary/own_libraries.h"
#include "debugger/compile/recompiler.h"

namespace breakpath::debugger {

struct RebuiltUnit {
  CompileJob job;
  std::string object;
};

/// Some of the units of one module.
using RebuiltUnits = std::map<size_t, RebuiltUnit>;

/// The job that compiled a unit of `module`, changed to give code that can be analyzed.
CompileJob unoptimised(CompileJob job, const LinkedModule& module);

struct ModuleCopy {
  /// Whether it holds code of the original, and which of that has no debug info.
  bool hasNativeCode = false;
  std::vector<std::string> functionsWithoutDebugInfo;
  /// Its units in C were compiled with `-fgnu89-inline`, and must be read so.
  bool definesInlines = false;
};

/// Links `copy` from `units` and from the rest of `module`. It will load the copies
/// that lie beside it, and otherwise the same `libraries`. Throws UserError if that fails.
ModuleCopy linkCopy(const LinkedModule& module, RebuiltUnits units,
                    const std::vector<LoadedLibrary>& libraries, const std::filesystem::path& copy,
                    Recompiler& recompiler);

} // namespace breakpath::debugger
