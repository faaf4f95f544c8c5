// Tries each thing that an analysis needs of the machine, and says how to mend what is missing.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace breakpath::cli {

struct Diagnosis {
  /// With a warning, analyses still work.
  enum State : uint8_t { Fine, Warning, Broken, Skipped };

  std::string subject;
  State state = Fine;
  std::string finding;
  std::string remedy;
};

/// Tells of each subject as soon as it is tried.
void checkMachine(const std::function<void(const Diagnosis&)>& tell);

} // namespace breakpath::cli
