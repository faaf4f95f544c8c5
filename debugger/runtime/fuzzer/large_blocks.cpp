#include "debugger/runtime/fuzzer/large_blocks.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <sanitizer/asan_interface.h>
#include <utility>

namespace breakpath::runtime {
namespace {

/// Also how much of a freed block is poisoned.
constexpr size_t leastSize = 64 << 10;

struct Block {
  enum State : char { Spare, InUse, Freed };
  void* address = nullptr;
  size_t size = 0;
  State state = Spare;
};
std::array<Block, 16> blocks;

} // namespace

void* allocateBlock(size_t size) {
  if (size < leastSize) return malloc(size);
  const auto isSpare = [](const Block& each) { return each.state == Block::Spare; };
  auto* block = std::ranges::find_if(
      blocks, [&](const Block& each) { return isSpare(each) && each.size == size; });
  if (block == blocks.end()) {
    // The list is in the order of age, so the oldest spare one makes room.
    block = std::ranges::find_if(blocks, isSpare);
    void* const fresh = malloc(size);
    if (block == blocks.end() || !fresh) return fresh;
    free(std::exchange(block->address, nullptr));
    std::rotate(block, block + 1, blocks.end());
    block = &(blocks.back() = {fresh, size});
  }
  block->state = Block::InUse;
  __asan_unpoison_memory_region(block->address, leastSize);
  return block->address;
}

bool keepBlock(const void* address) {
  auto* block = std::ranges::find(blocks, address, &Block::address);
  if (!address || block == blocks.end()) return false;
  // A second `free` must be reported.
  if (block->state != Block::InUse) abort();
  __asan_poison_memory_region(address, leastSize);
  block->state = Block::Freed;
  return true;
}

void releaseBlocks() {
  for (Block& block : blocks)
    if (block.state == Block::Freed) block.state = Block::Spare;
}

} // namespace breakpath::runtime
