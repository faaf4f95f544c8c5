// The program compiled again for the fuzzer: as a library that counts its branches, checks its
// accesses, and exports only `main`. It is built a unit at a time, so that exploration goes on.
#pragma once

#include "debugger/compile/recompiler.h"
#include "debugger/sources.h"
#include "support/cancellation.h"

namespace breakpath::debugger {

class InstrumentedCopy {
public:
  /// All must outlive it. Several processes may share `folder`: one builds, and the others wait.
  InstrumentedCopy(const Sources& sources, std::filesystem::path binary,
                   std::filesystem::path folder, const Cancellation& cancellation);

  /// Compiles one more unit, or links. Throws UserError if that fails.
  void advance();
  bool isReady() const { return std::filesystem::exists(library()); }
  std::filesystem::path library() const { return folder_ / "program.so"; }

private:
  void compile(const frontend::SourceUnit& unit, const std::filesystem::path& object);
  void link();

  const Sources& sources_;
  std::filesystem::path binary_, folder_;
  Recompiler recompiler_;
};

} // namespace breakpath::debugger
