// From a binary to the sources that it was built from.
#pragma once

#include "frontend/parse.h"

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace breakpath::debugger {

struct SourceOptions {
  /// Holds compile_commands.json. If empty, one is looked for near the binary and its sources.
  std::filesystem::path buildDirectory;
  /// Added to the flags of every unit.
  std::vector<std::string> flags;
  /// Prefixes of paths in the debug info, and where those files are now.
  std::vector<std::pair<std::string, std::string>> sourceMap;
  std::function<void(const std::string&)> warn;
  /// We built the binary ourselves, with `flags` and no others.
  bool areFlagsComplete = false;
  /// How many compilers may run at once. Zero means one for each core that we may use.
  unsigned jobs = 0;
  /// Told how far compiling is, from any thread but one at a time, and "" when it is over.
  std::function<void(const std::string&)> showProgress;
  /// If set, it can make reading the sources throw Cancelled.
  std::function<bool()> shouldStop;
};

class DebugInfo;

/// A program whose sources were found, parsed, and held against its debug info. A function that was
/// optimised has no source here.
struct Sources {
  ir::Program program;
  std::shared_ptr<const DebugInfo> debugInfo;
  /// Whether any of the program's own code runs without source. Such code can reach globals.
  bool hasCodeWithoutSource = false;
  /// Whether such code can read a byte of standard input and push it back.
  bool nativeCodeMayPushBack = false;
  /// As they were parsed.
  std::vector<frontend::SourceUnit> units;
};

/// What need not be guessed of a binary's units.
struct KnownUnits {
  /// A file is read as it says here. One that was compiled twice is here twice, in order.
  std::vector<frontend::SourceUnit> commands;
  /// These are left without source.
  std::vector<std::filesystem::path> native;
};

/// Throws UserError if `binary` is not a dynamically linked x86-64 executable with debug info.
/// It is quick, and may run before the program is launched.
void checkExecutable(const std::filesystem::path& binary);

/// Throws UserError if all of it is optimised, or if sources are missing, do not parse, have
/// changed since the build or are configured differently.
Sources loadSources(const std::filesystem::path& binary, const SourceOptions& options,
                    const KnownUnits& known = {});

} // namespace breakpath::debugger
