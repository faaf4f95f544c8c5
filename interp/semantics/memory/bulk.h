// Memory::fill and Memory::copy for lengths that the program chooses. Each byte that is written
// costs time and memory, so these obey the limits, and give the path up at a huge length.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

void fillMemory(ExecutionContext& path, uint64_t address, uint8_t byte, uint64_t size,
                Prediction prediction = Prediction::Exact);
void copyMemory(ExecutionContext& path, uint64_t to, uint64_t from, uint64_t size,
                Prediction prediction);

} // namespace breakpath::interp
