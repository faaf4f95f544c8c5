#pragma once

#include "juliet-tests/runner.h"

#include <filesystem>

namespace breakpath::cli {

struct JulietOptions {
  std::filesystem::path folder;
  juliet::Selection selection;
  juliet::Options run;
  std::filesystem::path baseline;
};

int julietCommand(const JulietOptions& options);

} // namespace breakpath::cli
