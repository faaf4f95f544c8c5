// string.h
#include "interp/models/library.h"
#include "interp/models/text.h"
#include "interp/semantics/accesses.h"

namespace breakpath::interp {
namespace {

/// The machine moves large blocks far faster than we can predict them.
bool isForMachine(LibraryCall& call, std::initializer_list<Access> accesses) {
  constexpr uint64_t large = 1 << 20;
  const Value length = call.length(2);
  if (length.expr || length.bits < large) return false;
  size_t index = 0;
  for (const Access access : accesses) {
    Region region(call.path, call[index++], access);
    region.check(length);
    const Extent extent = extentOf(call.path, region.pointer().object);
    if (!region.address() ||
        !call.path.state.memory.shadows(extent.address, extent.capacity).empty())
      return false;
  }
  return !call[1].expr;
}

std::optional<Value> memoryMove(LibraryCall& call) {
  if (isForMachine(call, {Access::Write, Access::Read})) return std::nullopt;
  copyBytes(call.path, call[0], call[1], call.length(2));
  return call[0];
}

std::optional<Value> memorySet(LibraryCall& call) {
  if (isForMachine(call, {Access::Write})) return std::nullopt;
  fillBytes(call.path, call[0], Value::of(call.integer(1, 8).expr()), call.length(2));
  return call[0];
}

std::optional<Value> length(LibraryCall& call) {
  return call.result(stringLength(call.path, call[0]));
}

std::optional<Value> limitedLength(LibraryCall& call) {
  return call.result(stringLength(call.path, call[0], call.integer(1, 64)));
}

constexpr LibraryFunction rows[] = {
    {"memcpy memmove",
     "",
     3,
     memoryMove,
     {{.writes = 0, .copiesFrom = 1, .pointsInto = 0, .byteCount = 2}}},
    {"memset", "", 3, memorySet, {{.writes = 0, .pointsInto = 0, .byteCount = 2}}},
    {"strlen", "", 1, length, onlyReads},
    {"strnlen", "", 2, limitedLength, onlyReads},
    {"strtok putenv setvbuf setbuf fmemopen open_memstream", "", 0, nullptr, std::nullopt,
     Exposure::Keeps},
};

} // namespace

std::span<const LibraryFunction> stringFunctions() { return rows; }

} // namespace breakpath::interp
