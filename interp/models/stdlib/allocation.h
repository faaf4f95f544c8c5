// The allocator, for the models of functions that allocate.
#pragma once

#include "interp/models/library.h"

namespace breakpath::interp {

/// Each has its own way to give a block back.
enum class Allocator : uint8_t { Malloc, New, NewArray };

void noteAllocator(ExecutionContext& path, ObjectId block, Allocator allocator);
/// Nothing if native code allocated it.
std::optional<Allocator> allocatorOf(ExecutionContext& path, ObjectId block);

// Each may fork before it changes anything.

/// As `malloc`.
Value allocateBlock(LibraryCall& call, Term size, uint64_t alignment = 16);
/// The same for C++, where it cannot fail: the path is given up if the heap is full.
Value allocateOrAbandon(LibraryCall& call, Term size, uint64_t alignment = 16);
/// As `free`. Nothing for a block that the library allocated.
std::optional<Value> freeBlock(ExecutionContext& path, const Value& pointer, Allocator allocator);
/// As `realloc`. Nothing, with nothing changed, for a block that the library allocated.
std::optional<Value> reallocateBlock(LibraryCall& call, const Value& pointer, Term size);

} // namespace breakpath::interp
