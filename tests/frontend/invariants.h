// What every lowered program must satisfy, checked without any of the lowering's own code.
#pragma once

#include "frontend/program.h"

#include <string>
#include <vector>

namespace breakpath::test {

/// One line for each broken rule.
std::vector<std::string> violations(const ir::Program& program);

} // namespace breakpath::test
