// How the arguments, variables, files and connections of an input get to the program.
#pragma once

#include "debugger/input.h"
#include "debugger/runtime/protocol.h"
#include "support/files.h"

#include <optional>

namespace breakpath::debugger {

class InputStrings {
public:
  /// Files and connections have these contents from now on. Throws UserError.
  void serve(const Input& input, runtime::Control& control);

  // These add what was served last to the lists that the program is started with.
  void addArguments(std::vector<std::string>& arguments, std::string_view prefix) const;
  void addVariables(std::vector<std::string>& environment) const;

private:
  std::optional<TemporaryFolder> folder_;
  /// By the number of their source.
  std::vector<InputString> served_;
};

} // namespace breakpath::debugger
