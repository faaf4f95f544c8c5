#include "cli/arguments/command_line.h"

namespace breakpath::cli {

void addStepCommand(Commands&) {}

} // namespace breakpath::cli
