// Where an object lies, how large it is, and whether it is still alive.
#pragma once

#include "debugger/runtime/heap.h"
#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

struct Extent {
  /// In the path's Memory, so perhaps provisional.
  uint64_t address = 0;
  Value size;
  /// No less than the size is for any input.
  uint64_t capacity = 0;
  /// A local is alive as long as its frame, and keeps its address so long.
  bool isAlive = true;
  bool hasScopeEnded = false;
  /// Of a vector's block with spare capacity, whose `size` is that of its elements.
  bool isPartlyUsed = false;
  Value allocated;

  bool isUsable() const { return isAlive && !hasScopeEnded; }
};

/// The path's memory, as the runtime's allocator wants to see it.
struct HeapMemory {
  ExecutionContext& path;
  uint64_t load(uint64_t address) const;
  void store(uint64_t address, uint64_t word) const { path.state.memory.store(address, 8, {word}); }
};
using Heap = runtime::Heap<HeapMemory>;

runtime::Arena arenaOf(ObjectId object);

/// A pointer without an object gets one that spans all addresses.
Extent extentOf(ExecutionContext& path, ObjectId object);
/// The few frames that may have a local at `address`.
std::span<const Cow<Frame>> framesAround(const State& state, uint64_t address);
bool overlapsLiveLocal(const Frame& frame, ir::LocalId dead);
const Block* findBlock(const State& state, uint64_t serial);
enum class HeapSite : bool { Allocated, Freed };
/// For the findings about that block.
void noteHeapSite(ExecutionContext& path, ObjectId block, HeapSite site);

/// Gives bounds to memory that a library owns.
ObjectId libraryBlock(ExecutionContext& path, uint64_t address, uint64_t size,
                      const char* description);

/// The object that holds `address`, if any.
ObjectId objectAt(ExecutionContext& path, uint64_t address);
/// Gives a plain address the object that it points into, or just past. Where one object ends and
/// another begins, `goesBackward` picks the former.
Value withObject(ExecutionContext& path, const Value& pointer, bool goesBackward = false);

/// The pointer as a number, which may take a look at the process.
Value addressOf(ExecutionContext& path, const Value& pointer);
/// The object's address in the process, if it is known without one.
std::optional<uint64_t> knownAddress(ExecutionContext& path, ObjectId object);

bool isOnStack(const State& state, ObjectId object);
/// For the current input.
Finding::Object describe(ExecutionContext& path, ObjectId object);

/// Whether it lies on the stack, and the process has not been seen to have it yet.
bool isProvisional(ExecutionContext& path, ObjectId object);

} // namespace breakpath::interp
