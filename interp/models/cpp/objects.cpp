// `new`, `delete` and `dynamic_cast`, and what frontend/substitutes cannot say in C.
#include "interp/semantics/values/objects.h"
#include "interp/models/cpp/exceptions.h"
#include "interp/models/cpp/type_info.h"
#include "interp/models/stdlib/allocation.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/values/pointers.h"

#include <algorithm>
#include <bit>
#include <fmt/core.h>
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
  const Value block = allocateOrAbandon(call, size, std::max<uint64_t>(alignment, 16));
  noteAllocator(path, block.object, allocator);
  return block;
}

/// The size differs if the object is deleted through a base that has no virtual destructor.
void checkDeletedSize(LibraryCall& call) {
  ExecutionContext& path = call.path;
  const Value pointer = withObject(path, call[0]);
  if (pointer.expr || pointer.bits != 0 || allocatorOf(path, pointer.object) != Allocator::New)
    return;
  const Extent extent = extentOf(path, pointer.object);
  const Term given = call.integer(1, 64);
  if (!extent.isAlive) return;
  path.check(
      {BugKind::InvalidFree,
       given != 0 && given != path.term(extent.isPartlyUsed ? extent.allocated : extent.size, 64),
       [&](ExecutionContext& witness, Finding& finding) {
         finding.cwe = 762;
         finding.object = describe(witness, pointer.object);
         finding.message =
             fmt::format("a block of {} bytes is deleted as an object of {}, as through a base "
                         "with no virtual destructor",
                         finding.object->size, static_cast<uint64_t>(witness.evaluate(given)));
         return Touch{pointer, 1};
       }});
}

template <Allocator allocator>
std::optional<Value> modelDelete(LibraryCall& call) {
  if (call.path.program.replacesNew) return std::nullopt;
  if (call.function.linkName == "_ZdlPvm") checkDeletedSize(call);
  return freeBlock(call.path, call[0], allocator);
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
    {"__breakpath_settled", "A constant for a word that has only one value on the path.", 1,
     settled, onlyReads},
};

} // namespace

std::span<const LibraryFunction> cppObjectFunctions() { return rows; }

} // namespace breakpath::interp
