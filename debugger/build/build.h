// A user's binary, made ready for analysis: its sources are proved to be its own, and if it is
// optimised, an -O0 copy takes its place.
//
//     const Build build("./program", options, cancellation);
//     launch(build.analyzed());
//     BuildReport report;
//     Sources sources;
//     build.loadSources(sources, report, [&] { analyze(sources); });
//
// Where no copy is needed, the proof runs on a thread of its own beside those two steps.
#pragma once

#include "debugger/driven_program.h"
#include "support/cancellation.h"

namespace breakpath::debugger {

class Build {
public:
  /// Throws UserError as checkExecutable does, and if `main` is optimised and cannot be rebuilt.
  /// The proof may take half of the time that `cancellation` leaves, which must outlive this.
  Build(const std::filesystem::path& binary, SourceOptions options,
        const Cancellation& cancellation);
  explicit Build(const DrivenProgram& program, const Cancellation& cancellation);
  ~Build();

  /// The binary itself, or a copy that lasts as long as this object.
  const std::filesystem::path& analyzed() const;
  bool isCopy() const;

  /// Waits until no thread of ours is left, as a process must before it forks.
  void awaitProof() const;
  /// Those of analyzed(), with the flags that the proof found. Throws as the free function does.
  /// `use` is called while they are still being checked, and once more if they are then replaced.
  void loadSources(Sources& sources, BuildReport& report, const std::function<void()>& use) const;

private:
  class Preparation;
  std::unique_ptr<Preparation> preparation_;
};

} // namespace breakpath::debugger
