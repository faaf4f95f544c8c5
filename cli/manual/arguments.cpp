#include "cli/arguments/command_line.h"

namespace breakpath::cli {

void addManualCommands(Commands&) {}

} // namespace breakpath::cli
