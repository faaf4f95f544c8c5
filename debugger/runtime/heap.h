// The heap that the runtime gives the program.
//
// The interpreter runs this same code on its own view of memory. That is how it knows a block's
// address before the process has allocated it, and why the code is a template over `Memory`:
//
//   uint64_t load(uint64_t address);
//   void store(uint64_t address, uint64_t word);
//
// Blocks are numbered in the order of their addresses. Their records lie apart from them, out of
// reach of an overflow, and a gap follows each so that a pointer just past one is in no other. A
// freed block is used again only after many more bytes were freed.
#pragma once

#include <cstddef>
#include <cstdint>

namespace breakpath::runtime {

struct HeapBlock {
  uint64_t address;
  /// As asked for.
  uint64_t size;
  /// As set aside.
  uint64_t capacity;
  /// Odd while the block is allocated; one more at each allocation and release.
  uint64_t generation;
  /// One more than the number of the next block on its free list.
  uint64_t nextFree;
  /// The header's `freedBytes` just after the block was freed.
  uint64_t freedAt;
};

struct HeapHeader {
  static constexpr unsigned sizeClasses = 160;
  uint64_t blockCount;
  uint64_t usedBytes;
  /// All that were ever freed.
  uint64_t freedBytes;
  uint64_t allocationCount;
  /// Queues of freed blocks, as one more than their numbers.
  uint64_t oldestFree[sizeClasses];
  uint64_t newestFree[sizeClasses];
};

struct Arena {
  static constexpr uint64_t recordsOffset = 4096;
  static constexpr uint64_t dataOffset = uint64_t{1} << 32;
  static constexpr uint64_t span = uint64_t{1} << 36;

  uint64_t base;

  constexpr bool holdsData(uint64_t address) const {
    return address >= base + dataOffset && address < base + span;
  }
  constexpr uint64_t record(uint64_t block) const {
    return base + recordsOffset + block * sizeof(HeapBlock);
  }
};

/// What the C library allocates for itself lies apart, so that a call which the interpreter only
/// models, such as `printf`, does not move the program's blocks.
inline constexpr Arena programArena{0x2000'0000'0000};
inline constexpr Arena libraryArena{0x2100'0000'0000};

/// A block from `malloc` starts with this many of these bytes and is zero after them, as under
/// AddressSanitizer.
inline constexpr uint8_t freshByte = 0xbe;
inline constexpr uint64_t freshByteCount = 4096;

template <typename Memory>
class Heap {
public:
  static constexpr uint64_t noBlock = ~uint64_t{0};
  static constexpr uint64_t largestSize = uint64_t{1} << 34;
  static constexpr uint64_t gap = 32;
  static constexpr uint64_t quarantineBytes = uint64_t{16} << 20;

  Heap(Memory& memory, Arena arena) : memory_(memory), arena_(arena) {}

  /// Sets aside at least `reserve` bytes, which is no less than `size`. Leaves the contents to the
  /// caller. Gives noBlock if there is no room.
  uint64_t allocate(uint64_t size, uint64_t reserve, uint64_t alignment = 16) {
    if (reserve > largestSize) return noBlock;
    const unsigned sizeClass = classOf(reserve);
    uint64_t block = alignment <= 16 ? reuse(sizeClass) : noBlock;
    if (block == noBlock) block = extend(capacityOf(sizeClass), alignment);
    if (block == noBlock) return noBlock;
    memory_.store(sizeField(block), size);
    add(arena_.record(block) + offsetof(HeapBlock, generation), 1);
    add(arena_.base + offsetof(HeapHeader, allocationCount), 1);
    return block;
  }

  /// `block` must be allocated.
  void release(uint64_t block) {
    add(arena_.record(block) + offsetof(HeapBlock, generation), 1);
    add(freedBytes(), capacity(block) + gap);
    memory_.store(arena_.record(block) + offsetof(HeapBlock, freedAt), memory_.load(freedBytes()));
    const unsigned sizeClass = classOf(capacity(block));
    const bool first = memory_.load(oldestFree(sizeClass)) == 0;
    memory_.store(nextFree(block), 0);
    memory_.store(first ? oldestFree(sizeClass) : nextFree(memory_.load(newestFree(sizeClass)) - 1),
                  block + 1);
    memory_.store(newestFree(sizeClass), block + 1);
  }

  /// The block, allocated or freed, whose space or nearer half of a gap holds `pointer`.
  uint64_t find(uint64_t pointer) const {
    if (!arena_.holdsData(pointer)) return noBlock;
    uint64_t low = 0;
    for (uint64_t high = blockCount(); low < high;) {
      const uint64_t middle = low + (high - low) / 2;
      if (address(middle) - gap / 2 <= pointer)
        low = middle + 1;
      else
        high = middle;
    }
    const bool inside = low > 0 && pointer < address(low - 1) + capacity(low - 1) + gap / 2;
    return inside ? low - 1 : noBlock;
  }

  uint64_t blockCount() const {
    return memory_.load(arena_.base + offsetof(HeapHeader, blockCount));
  }
  /// How many allocations succeeded, which is the ordinal of the next.
  uint64_t allocationCount() const {
    return memory_.load(arena_.base + offsetof(HeapHeader, allocationCount));
  }
  uint64_t address(uint64_t block) const { return field(block, offsetof(HeapBlock, address)); }
  uint64_t capacity(uint64_t block) const { return field(block, offsetof(HeapBlock, capacity)); }
  uint64_t generation(uint64_t block) const {
    return field(block, offsetof(HeapBlock, generation));
  }
  bool isAllocated(uint64_t block) const { return generation(block) % 2 == 1; }
  uint64_t sizeField(uint64_t block) const {
    return arena_.record(block) + offsetof(HeapBlock, size);
  }

private:
  /// Four classes to each doubling, from 64 bytes on.
  static unsigned classOf(uint64_t size) {
    if (size <= 64) return size == 0 ? 0 : (size - 1) / 16;
    const unsigned shift = 61 - __builtin_clzll(size - 1);
    return (shift - 4) * 4 + ((size - 1) >> shift);
  }
  static uint64_t capacityOf(unsigned sizeClass) {
    if (sizeClass < 4) return uint64_t{sizeClass + 1} * 16;
    return uint64_t{sizeClass % 4 + 5} << (sizeClass / 4 + 3);
  }

  uint64_t reuse(unsigned sizeClass) {
    const uint64_t block = memory_.load(oldestFree(sizeClass)) - 1;
    if (block == noBlock) return noBlock;
    const uint64_t freedAt = field(block, offsetof(HeapBlock, freedAt));
    if (memory_.load(freedBytes()) - freedAt < quarantineBytes) return noBlock;
    memory_.store(oldestFree(sizeClass), memory_.load(nextFree(block)));
    return block;
  }

  uint64_t extend(uint64_t capacity, uint64_t alignment) {
    const uint64_t usedBytes = arena_.base + offsetof(HeapHeader, usedBytes);
    const uint64_t start = Arena::dataOffset + memory_.load(usedBytes) + gap;
    const uint64_t offset = (start + alignment - 1) & ~(alignment - 1);
    const uint64_t block = blockCount();
    if (offset + capacity + gap > Arena::span) return noBlock;
    if (arena_.record(block + 1) > arena_.base + Arena::dataOffset) return noBlock;
    memory_.store(usedBytes, offset + capacity - Arena::dataOffset);
    memory_.store(arena_.base + offsetof(HeapHeader, blockCount), block + 1);
    memory_.store(arena_.record(block) + offsetof(HeapBlock, address), arena_.base + offset);
    memory_.store(arena_.record(block) + offsetof(HeapBlock, capacity), capacity);
    return block;
  }

  uint64_t field(uint64_t block, size_t offset) const {
    return memory_.load(arena_.record(block) + offset);
  }
  uint64_t freedBytes() const { return arena_.base + offsetof(HeapHeader, freedBytes); }
  uint64_t nextFree(uint64_t block) const {
    return arena_.record(block) + offsetof(HeapBlock, nextFree);
  }
  uint64_t oldestFree(unsigned sizeClass) const {
    return arena_.base + offsetof(HeapHeader, oldestFree) + sizeof(uint64_t) * sizeClass;
  }
  uint64_t newestFree(unsigned sizeClass) const {
    return arena_.base + offsetof(HeapHeader, newestFree) + sizeof(uint64_t) * sizeClass;
  }
  void add(uint64_t address, uint64_t amount) {
    memory_.store(address, memory_.load(address) + amount);
  }

  Memory& memory_;
  Arena arena_;
};

} // namespace breakpath::runtime
