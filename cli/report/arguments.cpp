#include "cli/arguments/command_line.h"

namespace breakpath::cli {

void addReportCommand(Commands&) {}

} // namespace breakpath::cli
