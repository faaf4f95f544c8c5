#include "suite/files/layout.h"

#include "support/error.h"
#include "support/files.h"

#include <fmt/core.h>

namespace breakpath::suite::layout {

namespace fs = std::filesystem;

fs::path fileOf(const fs::path& folder, const std::string& name) {
  std::error_code ignored;
  const fs::path committed = folder / committedName / name;
  return fs::exists(committed, ignored) ? committed : folder / name;
}

Report readReport(const fs::path& folder) {
  const fs::path file = fileOf(folder, reportName);
  if (std::error_code ignored; !fs::exists(file, ignored))
    throw UserError(fmt::format("{} is not a suite: it has no {}", folder.string(), reportName),
                    "name the folder that `breakpath run` wrote; `replay` also takes one test");
  return parseReport(readFile(file, largestRecord), file);
}

} // namespace breakpath::suite::layout
