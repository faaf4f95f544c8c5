#include "analyzer/commands/jobs.h"
#include "analyzer/commands/slurm.h"
#include "cli/commands/commands.h"
#include "cli/commands/console.h"
#include "support/size.h"
#include "support/text.h"

#include <cerrno>

#include <fmt/core.h>

namespace breakpath::cli {
namespace {

int printGathered(Console& console, const suite::RunOptions& options,
                  const suite::Results& results) {
  for (const suite::Finding& bug : results.bugs) console.found(bug);
  console.printVerdict(results);
  return exitStatusOf(results, options);
}

} // namespace

int slurmCommand(suite::RunOptions options) {
  printWarningsOf(options);
  Console console(options);
  return printGathered(console, options, analyzer::runOnSlurm(options, cancellationBySignals()));
}

int splitCommand(suite::RunOptions options, uint64_t parts) {
  printWarningsOf(options);
  analyzer::split(options, parts, cancellationBySignals());
  const std::string self = shellWord(program_invocation_name);
  std::string targets;
  for (const auto& target : options.targets) targets += shellWord(target.string()) + ' ';
  fmt::print("{} in {}. Run each, anywhere and in any order:\n", counted(parts, "job"),
             forTerminal(options.out.string()));
  for (uint64_t job = 1; job <= parts; ++job)
    fmt::print("  {} run {}--resume --out {}\n", self, targets,
               shellWord(analyzer::jobFolder(options.out, job).string()));
  fmt::print("Then join their results:\n  {} gather {}\n", self, shellWord(options.out.string()));
  return clean;
}

int gatherCommand(const std::filesystem::path& plan, suite::RunOptions options) {
  printWarningsOf(options);
  Console console(options);
  return printGathered(console, options, analyzer::gather(plan, options));
}

} // namespace breakpath::cli
