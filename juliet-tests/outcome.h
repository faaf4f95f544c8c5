// What became of a case: first what the analysis said of its two programs, and then the verdicts.
#pragma once

#include "juliet-tests/cases.h"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace breakpath::juliet {

struct Finding {
  std::string kind;
  /// The innermost call in the case's own files. The access itself may be in a helper of the suite.
  std::string function;
  /// Without its folder.
  std::string file;
  uint64_t line = 0;
};

struct Analysis {
  /// Why the program was not built or not analyzed.
  std::string error;
  std::vector<Finding> findings;
  std::vector<std::string> incompleteBecause;
  /// On the clock, without the build.
  uint64_t milliseconds = 0;
};

struct Outcome {
  Analysis bad;
  Analysis good;
  /// Of all processes that built and analyzed the two.
  uint64_t cpuMilliseconds = 0;
};

/// Both are from best to worst.
enum class BadVerdict : uint8_t { Detected, OversizedLimit, NotReal, Missed, Error };
enum class GoodVerdict : uint8_t { Clean, Incomplete, FalseAlarm, Error };

inline constexpr std::array<std::string_view, 5> badVerdictNames{"detected", "oversized-limit",
                                                                 "not-real", "missed", "error"};
inline constexpr std::array<std::string_view, 4> goodVerdictNames{"clean", "incomplete",
                                                                  "false-alarm", "error"};

inline std::string_view nameOf(BadVerdict verdict) { return badVerdictNames.at(size_t(verdict)); }
inline std::string_view nameOf(GoodVerdict verdict) { return goodVerdictNames.at(size_t(verdict)); }

struct Verdicts {
  BadVerdict bad = BadVerdict::Error;
  GoodVerdict good = GoodVerdict::Error;

  bool passes() const { return bad <= BadVerdict::NotReal && good == GoodVerdict::Clean; }
  bool hasError() const { return bad == BadVerdict::Error || good == GoodVerdict::Error; }
};

struct Score {
  Case of;
  Outcome outcome;
  Verdicts verdicts;
};

} // namespace breakpath::juliet
