#pragma once

#include "debugger/build/build.h"
#include "suite/options.h"
#include "support/files.h"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace breakpath::analyzer {

bool isSourceFile(const std::filesystem::path& name);

/// The binary that the user named, or one built from the source files and libraries that they
/// named. That one lasts as long as this object.
class NamedProgram {
public:
  /// Throws UserError if the sources do not compile, or not before the cancellation.
  NamedProgram(const std::vector<std::filesystem::path>& names,
               const std::vector<std::string>& flags, const Cancellation& cancellation = {});

  const std::filesystem::path& binary() const { return binary_; }

private:
  std::optional<TemporaryFolder> folder_;
  std::filesystem::path binary_;
};

/// A target as the analysis takes it: held against its sources, and copied if it is optimised.
class Target {
public:
  /// Throws UserError if it cannot be analyzed. `cancellation` must outlive it.
  Target(const suite::RunOptions& options, const Cancellation& cancellation);

  /// The one that is analyzed.
  const std::filesystem::path& binary() const { return build_.analyzed(); }
  const std::filesystem::path& usersBinary() const { return named_.binary(); }
  /// The one whose output is recorded for each test.
  const std::filesystem::path& observedBinary() const;
  /// Equal for two targets only if a run on one can go on with the other.
  std::string fingerprint() const;
  const debugger::Build& build() const { return build_; }
  double secondsToPrepare() const { return secondsToPrepare_; }
  /// Made at the first call. Workers that are forked after that share it.
  const std::filesystem::path& sharedFolder() const {
    return (shared_ ? *shared_ : shared_.emplace()).path();
  }

private:
  Cancellation::Clock::time_point start_ = Cancellation::Clock::now();
  std::shared_ptr<const suite::Driver> driver_;
  NamedProgram named_;
  debugger::Build build_;
  double secondsToPrepare_;
  mutable std::optional<TemporaryFolder> shared_;
};

} // namespace breakpath::analyzer
