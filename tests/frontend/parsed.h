// Strings of C to a Program, in one call.
#pragma once

#include "frontend/parse.h"
#include "support/files.h"

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace breakpath::test {

/// Source N is the unit `unitN.c`.
inline ir::Program parsedUnits(const std::vector<std::string>& sources,
                               frontend::Compiler compiler = frontend::Compiler::Clang,
                               const std::vector<std::string>& flags = {}) {
  const TemporaryFolder folder;
  std::vector<frontend::SourceUnit> units;
  for (const std::string& source : sources) {
    const std::filesystem::path file = folder / ("unit" + std::to_string(units.size()) + ".c");
    writeFile(file, source);
    units.push_back({file, folder.path(), flags, compiler});
  }
  return frontend::parseProgram(units);
}

inline ir::Program parsed(const std::string& source,
                          frontend::Compiler compiler = frontend::Compiler::Clang,
                          const std::vector<std::string>& flags = {}) {
  return parsedUnits({source}, compiler, flags);
}

/// The first of that name. Throws if there is none.
inline ir::FunctionId functionId(const ir::Program& program, std::string_view name) {
  for (ir::FunctionId id{}; id < program.functions.size(); ++id)
    if (program.functions[id].name == name) return id;
  throw std::out_of_range("no function " + std::string(name));
}

inline ir::GlobalId globalId(const ir::Program& program, std::string_view name) {
  for (ir::GlobalId id{}; id < program.globals.size(); ++id)
    if (program.globals[id].name == name) return id;
  throw std::out_of_range("no global " + std::string(name));
}

} // namespace breakpath::test
