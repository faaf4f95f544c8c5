// AddressSanitizer maps and unmaps each large block, which takes longer than a whole run of a small
// input. So those that the program frees are kept for later runs, with their start poisoned.
#pragma once

#include <cstddef>

namespace breakpath::runtime {

void* allocateBlock(size_t size);
/// True if it is kept, and so must not be freed.
bool keepBlock(const void* block);
/// Those that were freed until now may be given out again.
void releaseBlocks();

} // namespace breakpath::runtime
