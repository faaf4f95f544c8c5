#include "cli/arguments/command_line.h"

namespace breakpath::cli {

void addJulietCommand(Commands&) {}

} // namespace breakpath::cli
