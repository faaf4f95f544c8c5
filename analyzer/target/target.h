#pragma once

#include "support/files.h"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace breakpath::analyzer {

bool isSourceFile(const std::filesystem::path& name);

/// The binary that the user named, or one built from the source files that they named. That one
/// lasts as long as this object.
class Target {
public:
  /// Throws UserError if the sources do not compile.
  Target(const std::vector<std::filesystem::path>& names, const std::vector<std::string>& flags);

  const std::filesystem::path& binary() const { return binary_; }

private:
  std::optional<TemporaryFolder> folder_;
  std::filesystem::path binary_;
};

} // namespace breakpath::analyzer
