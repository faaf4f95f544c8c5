// The command lines of split and gather.
#include "cli/arguments/run_flags.h"
#include "cli/arguments/values.h"
#include "cli/commands/commands.h"

#include <memory>

namespace breakpath::cli {
namespace {

void addSplit(Commands& commands) {
  const auto options = std::make_shared<suite::RunOptions>();
  const auto parts = std::make_shared<uint64_t>();
  options->out = "breakpath-jobs";
  Command& command = commands.emplace_back("split", "Cut a run into jobs for many machines");
  command
      .addValue("--parts", "N", "The number of jobs",
                [parts](const std::string& text) { *parts = parseAmount("--parts", text, 10'000); })
      .isRequired = true;
  addRunFlags(command, *options);
  addRangeFlag(command, *options);
  std::erase_if(command.flags, [](const Flag& flag) { return flag.name == "--function"; });
  command.flag("--out").help = "The folder for the jobs [breakpath-jobs]";
  command.footer = "The program's own arguments go after --.";
  command.start = [options, parts](const Given& given) {
    completeOptions(given, *options);
    return splitCommand(*options, *parts);
  };
}

void addGather(Commands& commands) {
  const auto options = std::make_shared<suite::RunOptions>();
  Command& command = commands.emplace_back("gather", "Join the results of jobs into one suite");
  const auto plan = std::make_shared<std::filesystem::path>();
  command.addOperand("JOBS", "The folder that split wrote",
                     [plan](const std::string& path) { *plan = path; });
  command.addValue("--out", "DIR", "The folder for the suite [breakpath-out]", into(options->out));
  addGateFlags(command, *options);
  command.start = [options, plan](const Given& given) {
    completeOptions(given, *options);
    inheritFlags(*plan, *options, false);
    options->targets = {"PROGRAM"};
    return gatherCommand(*plan, *options);
  };
}

} // namespace

void addJobCommands(Commands& commands) {
  addSplit(commands);
  addGather(commands);
}

} // namespace breakpath::cli
