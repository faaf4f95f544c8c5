#include "cli/arguments/command_line.h"

namespace breakpath::cli {

void addDoctorCommand(Commands&) {}

} // namespace breakpath::cli
