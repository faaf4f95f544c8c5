#include "cli/arguments/command_line.h"
#include "cli/arguments/values.h"
#include "cli/commands/commands.h"

#include <memory>

namespace breakpath::cli {

void addReportCommand(Commands& commands) {
  const auto options = std::make_shared<report::ReportOptions>();
  Command& command = commands.emplace_back("report", "Print or export the results in a suite");
  command.addOperand("SUITE", "The folder that run or update wrote", into(options->suite));
  command.addValue("--format", "text|html|sarif|lcov|c|gtest|ktest|testcomp|raw",
                   "What to write [text]", [options](const std::string& text) {
                     options->format =
                         report::ReportFormat(parseChoice("--format", text, report::reportFormats));
                   });
  command.addValue(
      "--bug", "N", "Only this finding and its test, counted from 1",
      [options](const std::string& text) { options->bug = parseAmount("--bug", text); });
  command.addValue("--out", "PATH",
                   "The file [standard output]; for ktest, testcomp and raw, the folder "
                   "[SUITE/FORMAT]",
                   into(options->out));
  command.addValue("--source-root", "DIR",
                   "Paths in SARIF and HTML start here, and moved sources are looked for here [.]",
                   into(options->sourceRoot));
  command.addValue(
      "--source-map", "OLD=NEW", "Sources that were under OLD are now under NEW",
      [options](const std::string& text) { options->sourceMap.push_back(parseSourceMap(text)); });
  command.footer = "Exit status: 0 it was written, whatever the suite holds; 2 it was not.";
  command.start = [options](const Given&) { return reportCommand(*options); };
}

} // namespace breakpath::cli
