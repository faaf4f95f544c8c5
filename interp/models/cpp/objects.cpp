// `new`, `delete` and `dynamic_cast`, and what the substitutes in taint/substitutes cannot say in
// C.
#include "interp/semantics/values/objects.h"
#include "interp/models/cpp/exceptions.h"
#include "interp/models/cpp/type_info.h"
#include "interp/models/stdlib/allocation.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/values/pointers.h"

#include <algorithm>
#include <bit>
#include <string>

namespace breakpath::interp {
namespace {

template <Allocator allocator>
std::optional<Value> modelNew(LibraryCall& call) {
  ExecutionContext& path = call.path;
  // The other forms of the operators call the program's own.
  if (path.program.replacesNew) return std::nullopt;
  const std::string& symbol = call.function.linkName;
  path.relyOn(call[0]);
  Term size = call.integer(0, 64);
  if (path.branch(size == 0)) size = size.like(1);
  uint64_t alignment = 1;
  if (symbol.find("align_val_t") != std::string::npos) {
    alignment = std::bit_ceil(path.splitOn(call.integer(1, 64), 256, "an alignment"));
    size = (size + (alignment - 1)) & ~(alignment - 1);
  }
  const bool mayFail = symbol.ends_with("nothrow_t");
  if (path.branch(size > Heap::largestSize))
    return mayFail ? std::nullopt : throwStandard(call, "St9bad_alloc");
  const Value block = allocateBlock(call, size, std::max<uint64_t>(alignment, 16));
  if (!block.object) path.abandon(Incompleteness::Limit, "the heap is full");
  noteAllocator(path, block.object, allocator);
  return block;
}

template <Allocator allocator>
std::optional<Value> modelDelete(LibraryCall& call) {
  return call.path.program.replacesNew ? std::nullopt : freeBlock(call.path, call[0], allocator);
}

std::optional<Value> modelDynamicCast(LibraryCall& call) {
  ExecutionContext& path = call.path;
  return dynamicCast(path, call[0], plainAddress(path, call[1]), plainAddress(path, call[2]));
}

std::optional<Value> clear(LibraryCall& call) {
  return fillBytes(call.path, call[0], {}, call.length(1), Prediction::Loose), Value{};
}

std::optional<Value> sameObject(LibraryCall& call) {
  return call.result(withObject(call.path, call[0]).object ==
                     withObject(call.path, call[1]).object);
}

/// A key has often been compared with one text already. Its hash is then a constant, and no
/// formula.
std::optional<Value> settled(LibraryCall& call) {
  const Term word = call.integer(0, 64);
  const Term now = word.like(call.path.evaluate(word));
  return call.path.isPossible(word != now) ? call[0] : call.result(now);
}

/// Only a use of the element is a bug. One beyond the block comes first, as sanitizers see that.
std::optional<Value> missingElement(LibraryCall& call) {
  static const std::string name;
  ExecutionContext& path = call.path;
  const Value element = withObject(path, call[0]);
  if (!element.object ||
      path.branch(path.term(element, 64) >= path.term(extentOf(path, element.object).size, 64)))
    return element;
  return narrowToMember(path, element, 0, name);
}

constexpr taint::LibraryEffect allocates{.allocates = true};

constexpr LibraryFunction rows[] = {
    {"_Znwm _ZnwmRKSt9nothrow_t _ZnwmSt11align_val_t",
     "`new`. Throws `std::bad_alloc` past 16 GiB.", 1, modelNew<Allocator::New>, allocates},
    {"_Znam _ZnamRKSt9nothrow_t _ZnamSt11align_val_t", "`new[]`.", 1, modelNew<Allocator::NewArray>,
     allocates},
    {"_ZdlPv _ZdlPvm _ZdlPvSt11align_val_t _ZdlPvmSt11align_val_t",
     "`delete`. As `free`, and reports a block from another allocator.", 1,
     modelDelete<Allocator::New>, onlyReads},
    {"_ZdaPv _ZdaPvm _ZdaPvSt11align_val_t _ZdaPvmSt11align_val_t", "`delete[]`.", 1,
     modelDelete<Allocator::NewArray>, onlyReads},
    {"__dynamic_cast",
     "Searches the `type_info` objects of the process.",
     3,
     modelDynamicCast,
     {{.pointsInto = 0}}},
    {"__breakpath_clear",
     "Begins the initializer of an array from `new`.",
     2,
     clear,
     {{.writes = 0, .byteCount = 1}}},
    {"__breakpath_same_object", "Whether a string is given a part of itself.", 2, sameObject,
     onlyReads},
    {"__breakpath_missing_element",
     "Confines a subscript past the size of a vector or a string to nothing.",
     1,
     missingElement,
     {{.pointsInto = 0}}},
    {"__breakpath_settled", "A constant for a word that has only one value on the path.", 1,
     settled, onlyReads},
};

} // namespace

std::span<const LibraryFunction> cppObjectFunctions() { return rows; }

} // namespace breakpath::interp
