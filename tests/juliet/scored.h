// Runs `breakpath juliet` as a person would, and reads the totals of juliet.json.
#pragma once

#include "tests/engine/harness/workspace.h"

#include <llvm/Support/JSON.h>

#include <map>
#include <string>

namespace breakpath::testing {

struct Scored : CommandResult {
  std::map<std::string, int64_t> totals;
};

inline Scored score(const Workspace& here, const Words& arguments) {
  Scored scored{here.run(Words{Workspace::product(), "juliet", "--out", "out"} + arguments)};
  if (scored.status == 2) return scored;
  const llvm::json::Value report =
      llvm::cantFail(llvm::json::parse(readFile(here / "out/juliet.json")));
  for (const auto& [name, value] : *report.getAsObject())
    if (const auto number = value.getAsInteger()) scored.totals[name.str()] = *number;
  return scored;
}

} // namespace breakpath::testing
