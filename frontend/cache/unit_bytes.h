// A lowered unit as bytes that only this same build of breakpath can read.
#pragma once

#include "frontend/lowering/link.h"

#include <string>

namespace breakpath::frontend {

std::string bytesOf(const LoweredUnit& unit);
LoweredUnit unitFrom(std::string_view bytes);

} // namespace breakpath::frontend
