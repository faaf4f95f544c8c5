// What a suite that starts at functions has beside its report.
//
// That of one function has function.json, with the plan of the call and what each test's call gave.
// That of several has functions.json, which lists a suite for each in a folder of its own.
#pragma once

#include "suite/calls/driver.h"

namespace breakpath::suite {

struct FunctionEntry {
  std::string function;
  /// Within the suite.
  std::string folder;
  /// Why it was not analyzed, or empty.
  std::string obstacle;
};

// These throw UserError if a file is damaged or cannot be written.

/// Paths below the working folder become relative, and others are left out.
void writeDriver(const std::filesystem::path& suite, Driver driver);
/// Null if the suite is not that of one function.
std::shared_ptr<const Driver> readDriver(const std::filesystem::path& suite);

void writeFunctionList(const std::filesystem::path& suite, const std::vector<FunctionEntry>& list);
/// Empty if the suite is not that of several functions.
std::vector<FunctionEntry> readFunctionList(const std::filesystem::path& suite);

} // namespace breakpath::suite
