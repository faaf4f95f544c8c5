// The functions whose results are input, by the numbers under which the runtime serves them.
#pragma once

#include "debugger/checkpoint.h"
#include "debugger/input.h"
#include "debugger/runtime/protocol.h"

namespace breakpath::debugger {

class InputFunctions {
public:
  explicit InputFunctions(const std::vector<std::string>& named);

  /// Has the runtime replace the named functions wherever they are defined. Throws UserError if one
  /// is missing or cannot be replaced.
  void planPatches(const std::vector<Module>& modules, const std::filesystem::path& runtime,
                   runtime::Control& control) const;
  void serve(const Input& input, runtime::Control& control) const;
  std::map<std::string, uint64_t> callsIn(const runtime::Consumption& consumption) const;
  unsigned numberOf(const std::string& name) const;

private:
  /// Those that the program defines are to jump to the runtime's.
  void replaceHarnessFunctions(const std::vector<Module>& modules,
                               const std::filesystem::path& runtime,
                               runtime::Control& control) const;

  std::vector<std::string> named_;
  std::vector<std::string> all_;
};

} // namespace breakpath::debugger
