// The malloc family of a debugged program. The interpreter predicts every address and byte.
#include "debugger/runtime/heap.h"
#include "debugger/runtime/runtime.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <malloc.h>
#include <sys/mman.h>

namespace breakpath::runtime {
namespace {

struct OwnMemory {
  uint64_t load(uint64_t address) const { return *reinterpret_cast<uint64_t*>(address); }
  void store(uint64_t address, uint64_t word) { *reinterpret_cast<uint64_t*>(address) = word; }
};
using OwnHeap = Heap<OwnMemory>;

/// From here on, giving pages back to the kernel is cheaper than clearing them.
constexpr uint64_t clearByKernel = 64 << 10;
/// Freed blocks of this capacity read as zero.
constexpr uint64_t returnedToKernel = 1 << 20;

OwnMemory memory;
bool mapped;

// The program may define its own memset, memcpy and strlen, whose visits are counted.

void* fill(void* start, uint8_t byte, uint64_t size) {
  void* next = start;
  __asm__ volatile("rep stosb" : "+D"(next), "+c"(size) : "a"(byte) : "memory");
  return start;
}

void copyBytes(void* to, const void* from, uint64_t size) {
  __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

bool isSystem(const void* caller) {
  const auto address = reinterpret_cast<uint64_t>(caller);
  return !isStarted() || libraryCode().contains(address) || loaderCode().contains(address);
}

Arena arenaFor(const void* caller) { return isSystem(caller) ? libraryArena : programArena; }

uint64_t reservationFor(uint64_t ordinal) {
  const Control& shared = control();
  uint64_t low = 0;
  for (uint64_t high = shared.reservationCount; low < high;) {
    const uint64_t middle = low + (high - low) / 2;
    if (shared.reservations[middle].ordinal == ordinal) return shared.reservations[middle].bytes;
    if (shared.reservations[middle].ordinal < ordinal)
      low = middle + 1;
    else
      high = middle;
  }
  return 0;
}

void clear(uint64_t address, uint64_t size) {
  const auto zero = [](uint64_t begin, uint64_t end) {
    fill(reinterpret_cast<void*>(begin), 0, end - begin);
  };
  const uint64_t end = address + size;
  if (size < clearByKernel) return zero(address, end);
  zero(address, pageCeiling(address));
  kernel(SYS_madvise, pageCeiling(address), pageFloor(end) - pageCeiling(address), MADV_DONTNEED);
  zero(pageFloor(end), end);
}

void* failWith(int error) {
  errno = error;
  return nullptr;
}

void* allocateZeroed(Arena arena, uint64_t size, uint64_t alignment = 16) {
  mapArenas();
  OwnHeap heap(memory, arena);
  const uint64_t reserved =
      arena.base == programArena.base ? reservationFor(heap.allocationCount()) : 0;
  const uint64_t block = heap.allocate(size, size > reserved ? size : reserved, alignment);
  if (block == OwnHeap::noBlock) return failWith(ENOMEM);
  // Even a new block may have been reached by an overflow.
  clear(heap.address(block), heap.capacity(block));
  return reinterpret_cast<void*>(heap.address(block));
}

void* allocate(Arena arena, uint64_t size, uint64_t alignment = 16) {
  void* block = allocateZeroed(arena, size, alignment);
  return block ? fill(block, freshByte, size < freshByteCount ? size : freshByteCount) : nullptr;
}

void* allocateAligned(Arena arena, uint64_t size, uint64_t alignment) {
  if (alignment > OwnHeap::largestSize) return failWith(ENOMEM);
  uint64_t power = 16;
  while (power < alignment) power *= 2;
  return allocate(arena, size, power);
}

/// An allocated block. Anything else stops the process.
class LiveBlock {
public:
  explicit LiveBlock(const void* pointer)
      : address_(reinterpret_cast<uint64_t>(pointer)),
        heap_(memory, libraryArena.holdsData(address_) ? libraryArena : programArena),
        block_(heap_.find(address_)) {
    if (block_ == OwnHeap::noBlock || heap_.address(block_) != address_)
      breakpathStop(Event::InvalidFree, address_);
    if (!heap_.isAllocated(block_)) breakpathStop(Event::DoubleFree, address_);
  }

  uint64_t size() const { return memory.load(heap_.sizeField(block_)); }

  void release() {
    heap_.release(block_);
    if (heap_.capacity(block_) >= returnedToKernel) clear(address_, heap_.capacity(block_));
  }

private:
  uint64_t address_;
  OwnHeap heap_;
  uint64_t block_;
};

/// What the system's libraries allocate for the program does not fail.
bool isToFail(const void* caller) {
  constexpr unsigned function = numberOf(allocationFunction);
  Dl_info module;
  return isStarted() && control().resultsOf[function].isNamed && dladdr(caller, &module) &&
         !after(module.dli_fname, "/lib/") && !after(module.dli_fname, "/usr/lib/") &&
         !moduleHolding(reinterpret_cast<uint64_t>(&isToFail))
              .contains(reinterpret_cast<uint64_t>(caller)) &&
         breakpathNextInput(function) != 0;
}

void* reallocate(Arena arena, void* pointer, uint64_t size) {
  if (!pointer) return allocate(arena, size);
  LiveBlock old(pointer);
  void* moved = nullptr;
  if (size != 0) {
    moved = allocate(arena, size);
    if (!moved) return nullptr;
    copyBytes(moved, pointer, size < old.size() ? size : old.size());
  }
  old.release();
  return moved;
}

char* duplicate(const char* text, uint64_t limit) {
  uint64_t length = 0;
  while (length < limit && text[length]) ++length;
  auto* copy = static_cast<char*>(allocate(programArena, length + 1));
  if (!copy) return nullptr;
  copy[length] = 0;
  copyBytes(copy, text, length);
  return copy;
}

} // namespace

void mapArenas() {
  if (mapped) return;
  mapped = true;
  constexpr Arena arenas[] = {programArena, libraryArena};
  for (const Arena arena : arenas) {
    const long result =
        kernel(SYS_mmap, arena.base, Arena::span, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
    if (result < 0) failToStart("reserve addresses for the heap", result);
  }
}

#define CALLERS_ARENA arenaFor(__builtin_return_address(0))

BREAKPATH_EXPORT void* malloc(size_t size) noexcept {
  if (isToFail(__builtin_return_address(0))) return failWith(ENOMEM);
  return allocate(CALLERS_ARENA, size);
}

BREAKPATH_EXPORT void* calloc(size_t count, size_t size) noexcept {
  if (isToFail(__builtin_return_address(0))) return failWith(ENOMEM);
  size_t total = 0;
  if (__builtin_mul_overflow(count, size, &total)) return failWith(ENOMEM);
  return allocateZeroed(CALLERS_ARENA, total);
}

BREAKPATH_EXPORT void* realloc(void* pointer, size_t size) noexcept {
  if (isToFail(__builtin_return_address(0))) return failWith(ENOMEM);
  return reallocate(CALLERS_ARENA, pointer, size);
}

BREAKPATH_EXPORT void* reallocarray(void* pointer, size_t count, size_t size) noexcept {
  size_t total = 0;
  if (__builtin_mul_overflow(count, size, &total)) return failWith(ENOMEM);
  return reallocate(CALLERS_ARENA, pointer, total);
}

BREAKPATH_EXPORT void free(void* pointer) noexcept {
  const auto address = reinterpret_cast<uint64_t>(pointer);
  // The loader's first blocks come from an allocator of its own.
  const bool loadersOwn =
      !libraryArena.holdsData(address) &&
      loaderCode().contains(reinterpret_cast<uint64_t>(__builtin_return_address(0)));
  if (pointer && !loadersOwn) LiveBlock(pointer).release();
}

BREAKPATH_EXPORT void* memalign(size_t alignment, size_t size) noexcept {
  return allocateAligned(CALLERS_ARENA, size, alignment);
}

BREAKPATH_EXPORT void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return allocateAligned(CALLERS_ARENA, size, alignment);
}

BREAKPATH_EXPORT int posix_memalign(void** result, size_t alignment, size_t size) noexcept {
  if (alignment < sizeof(void*) || (alignment & (alignment - 1))) return EINVAL;
  void* block = allocateAligned(CALLERS_ARENA, size, alignment);
  if (block) *result = block;
  return block ? 0 : ENOMEM;
}

BREAKPATH_EXPORT void* valloc(size_t size) noexcept {
  return allocate(CALLERS_ARENA, size, pageSize);
}

BREAKPATH_EXPORT void* pvalloc(size_t size) noexcept {
  return allocate(CALLERS_ARENA, size > OwnHeap::largestSize ? size : pageCeiling(size), pageSize);
}

BREAKPATH_EXPORT size_t malloc_usable_size(void* pointer) noexcept {
  return pointer ? LiveBlock(pointer).size() : 0;
}

BREAKPATH_EXPORT char* strdup(const char* text) noexcept { return duplicate(text, ~uint64_t{0}); }

BREAKPATH_EXPORT char* strndup(const char* text, size_t limit) noexcept {
  return duplicate(text, limit);
}

} // namespace breakpath::runtime
