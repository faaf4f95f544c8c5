// The allocator. It runs the runtime's own code on the path's memory, and so gets the same
// addresses.
#include "interp/models/stdlib/allocation.h"

#include "debugger/runtime/protocol.h"
#include "interp/models/text/units.h"
#include "interp/semantics/context/checks.h"
#include "interp/semantics/context/library_state.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/memory/bulk.h"
#include "interp/semantics/memory/leaks.h"
#include "interp/semantics/values/pointers.h"

#include <bit>
#include <cerrno>

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

enum class Contents : bool { Fresh, Zero };

/// Of a larger block, the rest counts as set: each marked byte costs memory on each path.
uint64_t mostUnsetBytes(const ExecutionContext& path, Term size) {
  return path.options().checks.uninitializedRead ? 1 << 20 : size.constant() ? 1 << 16 : 1 << 12;
}

/// How much to set aside so that the block lies at the same address for every input of the path.
/// Nothing if the allocation fails. It makes decisions, and changes nothing.
std::optional<uint64_t> reserveFor(ExecutionContext& path, Term size) {
  if (path.branch(size > Heap::largestSize)) return std::nullopt;
  // Address space costs nothing until it is touched, but an arena does not hold many huge blocks.
  for (const uint64_t limit : {uint64_t{1} << 16, uint64_t{1} << 24})
    if (size.greatest() <= limit || path.branch(size <= limit))
      return std::min(size.greatest(), limit);
  return std::min(size.greatest(), Heap::largestSize);
}

Value allocate(LibraryCall& call, Term size, std::optional<uint64_t> reserve, Contents contents,
               uint64_t alignment = 16) {
  ExecutionContext& path = call.path;
  HeapMemory words{path};
  Heap heap(words, runtime::programArena);
  const uint64_t ordinal = heap.allocationCount();
  const uint64_t block =
      reserve ? heap.allocate(path.evaluate(size), *reserve, alignment) : Heap::noBlock;
  if (block == Heap::noBlock) {
    if (reserve && !size.constant()) path.abandon(Incompleteness::Limit, "the heap is full");
    return call.setErrorNumber(path.boolean(true), ENOMEM), Value{};
  }
  Memory& memory = path.state.memory;
  if (!size.constant()) {
    memory.store(heap.sizeField(block), sizeof(uint64_t), Value::of(size.expr()));
    path.state.replayLog.reservations.edit().push_back({ordinal, *reserve});
  }
  if (heap.generation(block) > 1) fillMemory(path, heap.address(block), 0, *reserve);
  // The constructors of C++ may write padding.
  if (contents == Contents::Fresh)
    memory.fill(heap.address(block), runtime::freshByte,
                std::min(*reserve, runtime::freshByteCount),
                size.constant() && !path.program.hasCpp ? Prediction::Exact : Prediction::Loose);
  if (contents == Contents::Fresh)
    memory.markUnset(heap.address(block), std::min(*reserve, mostUnsetBytes(path, size)));
  noteAllocation(path, block);
  const ObjectId object(ObjectId::Heap, block, heap.generation(block));
  noteAllocator(path, object, Allocator::Malloc);
  noteHeapSite(path, object, HeapSite::Allocated);
  return Value::startOf(object);
}

void checkAllocator(ExecutionContext& path, const Value& pointer, Allocator expected) {
  const std::optional<Allocator> actual = allocatorOf(path, pointer.object);
  if (!actual || actual == expected) return;
  constexpr std::array makers{"`malloc`", "`new`", "`new[]`"};
  constexpr std::array takers{"`free`", "`delete`", "`delete[]`"};
  path.check(
      {BugKind::InvalidFree, path.boolean(true), [&](ExecutionContext& witness, Finding& finding) {
         finding.cwe = 762;
         finding.object = describe(witness, pointer.object);
         finding.message =
             fmt::format("a block from {} is given to {}", makers[static_cast<uint8_t>(*actual)],
                         takers[static_cast<uint8_t>(expected)]);
         return Touch{pointer, 1};
       }});
}

void checkFreeable(ExecutionContext& path, const Value& pointer,
                   Allocator allocator = Allocator::Malloc) {
  const ObjectId object = pointer.object;
  if (!object.isHeap()) {
    const std::string name =
        object ? describe(path, object).name : "memory that is not on the heap";
    failFatally(path, BugKind::InvalidFree, fmt::format("{} is freed", name));
  }
  checkFatal(path, BugKind::InvalidFree, path.term(pointer, 64) != 0,
             "what is freed is not the start of a heap block");
  path.check({BugKind::DoubleFree, path.boolean(!extentOf(path, object).isAlive),
              [&](ExecutionContext& witness, Finding& finding) {
                finding.object = describe(witness, object);
                finding.message = "a heap block is freed twice";
                return std::nullopt;
              }});
  checkAllocator(path, pointer, allocator);
}

void release(ExecutionContext& path, ObjectId object) {
  HeapMemory words{path};
  Heap heap(words, arenaOf(object));
  path.state.memory.forget(heap.address(object.number()), heap.capacity(object.number()));
  heap.release(object.number());
  noteRelease(path, object.number());
  noteHeapSite(path, object, HeapSite::Freed);
  if (path.program.hasCpp)
    path.state.memory.forget(Note(path, Note::UsedBytes, 0, object.number()).address(),
                             sizeof(uint64_t));
}

Value outOfMemory(LibraryCall& call) {
  return call.setErrorNumber(call.path.boolean(true), ENOMEM), Value{};
}

/// Nothing if it overflows.
std::optional<Term> productOf(LibraryCall& call, size_t first) {
  const Term left = call.integer(first, 64);
  const Term right = call.integer(first + 1, 64);
  if (call.path.branch((left.resize(128) * right.resize(128)).extract(64, 64) != 0))
    return std::nullopt;
  return left * right;
}

std::optional<Value> modelMalloc(LibraryCall& call) {
  call.path.relyOn(call[0]);
  return allocateBlock(call, call.integer(0, 64));
}

std::optional<Value> modelCalloc(LibraryCall& call) {
  const std::optional<Term> size = productOf(call, 0);
  return size ? allocate(call, *size, reserveFor(call.path, *size), Contents::Zero)
              : outOfMemory(call);
}

std::optional<Value> modelFree(LibraryCall& call) {
  return freeBlock(call.path, call[0], Allocator::Malloc);
}

std::optional<Value> modelRealloc(LibraryCall& call) {
  return reallocateBlock(call, call[0], call.integer(1, 64));
}

std::optional<Value> reallocateArray(LibraryCall& call) {
  const std::optional<Term> size = productOf(call, 1);
  return size ? reallocateBlock(call, call[0], *size) : outOfMemory(call);
}

uint64_t alignmentOf(LibraryCall& call, size_t argument) {
  return call.path.splitOn(call.integer(argument, 64), 256, "an alignment");
}

Value allocateAligned(LibraryCall& call, Term size, uint64_t alignment) {
  if (alignment > Heap::largestSize) return outOfMemory(call);
  return allocateBlock(call, size, std::bit_ceil(std::max<uint64_t>(alignment, 16)));
}

std::optional<Value> modelMemalign(LibraryCall& call) {
  return allocateAligned(call, call.integer(1, 64), alignmentOf(call, 0));
}

std::optional<Value> modelValloc(LibraryCall& call) {
  return allocateAligned(call, call.integer(0, 64), debugger::Checkpoint::pageSize);
}

std::optional<Value> modelPosixMemalign(LibraryCall& call) {
  const uint64_t alignment = alignmentOf(call, 1);
  if (alignment < sizeof(void*) || !std::has_single_bit(alignment)) return call.result(EINVAL);
  Region holder = pointerHolder(call.path, call[0]);
  const Value block = allocateAligned(call, call.integer(2, 64), alignment);
  if (block.object) holder.store(0, sizeof(void*), block);
  return call.result(block.object ? 0 : ENOMEM);
}

/// Under `--check allocation-failure`, whether it fails is the result of an input function.
template <Model model>
std::optional<Value> mayFail(LibraryCall& call) {
  ExecutionContext& path = call.path;
  if (!path.options().checks.allocationFailure) return model(call);
  // The result is taken last, as the model may fork. Merging cannot follow that order.
  path.note({TraceEvent::Unexplainable});
  const Term fails = path.inputs().result(runtime::allocationFunction,
                                          path.state.input.callsOf(runtime::allocationFunction), 1,
                                          &path.state.model);
  const std::optional<Value> result = path.branch(!fails) ? model(call) : outOfMemory(call);
  if (result) takeResult(path, runtime::allocationFunction, 1);
  return result;
}

constexpr taint::LibraryEffect moves{.copiesFrom = 0, .allocates = true};

constexpr LibraryFunction rows[] = {
    {"malloc", "The size may depend on input.", 1, mayFail<modelMalloc>, allocates},
    {"calloc", "Forks on whether the size overflows.", 2, mayFail<modelCalloc>, allocates},
    {"realloc", "Always moves the block.", 2, mayFail<modelRealloc>, moves},
    {"reallocarray", "As `realloc`.", 3, reallocateArray, moves},
    {"aligned_alloc memalign", "As `malloc`.", 2, modelMemalign, allocates},
    {"valloc", "As `malloc`.", 1, modelValloc, allocates},
    {"posix_memalign", "As `malloc`.", 3, modelPosixMemalign, {{.writes = 0, .allocates = true}}},
    {"free", "Reports `double-free` and `invalid-free`.", 1, modelFree, onlyReads},
};

} // namespace

void noteAllocator(ExecutionContext& path, ObjectId block, Allocator allocator) {
  if (path.program.hasCpp)
    Note(path, Note::Allocators, 0, block.number())
        .set(Value{uint64_t{block.part()} << 8 | static_cast<uint8_t>(allocator)});
}

std::optional<Allocator> allocatorOf(ExecutionContext& path, ObjectId block) {
  if (!path.program.hasCpp || block.kind() != ObjectId::Heap) return std::nullopt;
  const uint64_t noted = Note(path, Note::Allocators, 0, block.number()).get().bits;
  return noted >> 8 == block.part() ? std::optional(static_cast<Allocator>(noted & 0xff))
                                    : std::nullopt;
}

std::optional<Value> freeBlock(ExecutionContext& path, const Value& given, Allocator allocator) {
  if (isNull(path, given)) return Value{};
  const Value pointer = withObject(path, given);
  checkFreeable(path, pointer, allocator);
  // What the library allocated for a call that we only modelled is not in our view of its arena.
  if (pointer.object.kind() == ObjectId::LibraryHeap) {
    const Extent extent = extentOf(path, pointer.object);
    path.state.memory.forget(extent.address, extent.capacity);
    return std::nullopt;
  }
  release(path, pointer.object);
  return Value{};
}

Value allocateBlock(LibraryCall& call, Term size, uint64_t alignment) {
  return allocate(call, size, reserveFor(call.path, size), Contents::Fresh, alignment);
}

Value allocateOrAbandon(LibraryCall& call, Term size, uint64_t alignment) {
  const Value block = allocateBlock(call, size, alignment);
  if (!block.object) call.path.abandon(Incompleteness::Limit, "the heap is full");
  return block;
}

std::optional<Value> reallocateBlock(LibraryCall& call, const Value& pointer, Term size) {
  ExecutionContext& path = call.path;
  if (isNull(path, pointer)) return allocateBlock(call, size);
  const Value old = withObject(path, pointer);
  checkFreeable(path, old);
  if (old.object.kind() == ObjectId::LibraryHeap) return std::nullopt;
  if (path.branch(size == 0)) return release(path, old.object), Value{};

  const Extent extent = extentOf(path, old.object);
  const Term oldSize = path.term(extent.size, 64);
  // Bytes past the old size were never initialised, so it does no harm to copy them too.
  const uint64_t kept = std::min(extent.capacity, size.greatest());
  const std::optional<uint64_t> reserve = reserveFor(path, size);
  const Value fresh = allocate(call, size, reserve, Contents::Fresh);
  if (!fresh.object) return fresh;
  copyMemory(path, extentOf(path, fresh.object).address, extent.address, std::min(kept, *reserve),
             lesserOf(oldSize, size).constant() ? Prediction::Exact : Prediction::Loose);
  release(path, old.object);
  return fresh;
}

std::span<const LibraryFunction> allocationFunctions() { return rows; }

} // namespace breakpath::interp
