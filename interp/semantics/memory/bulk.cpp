#include "interp/semantics/memory/bulk.h"

#include "support/size.h"

namespace breakpath::interp {
namespace {

void inParts(ExecutionContext& path, uint64_t size, uint64_t part, const auto& write) {
  constexpr uint64_t largest = 512 << 20;
  if (size > largest)
    path.abandon(Incompleteness::Limit,
                 "more than " + formatSize(largest) + " are written at once");
  for (uint64_t done = 0; done < size; done += part) {
    if (done > 0) path.endIfCancelled();
    write(done, std::min(part, size - done));
  }
}

constexpr uint64_t partSize = 4 << 20;

} // namespace

void fillMemory(ExecutionContext& path, uint64_t address, uint8_t byte, uint64_t size,
                Prediction prediction) {
  inParts(path, size, partSize, [&](uint64_t done, uint64_t count) {
    path.state.memory.fill(address + done, byte, count, prediction);
  });
}

void copyMemory(ExecutionContext& path, uint64_t to, uint64_t from, uint64_t size,
                Prediction prediction) {
  // A node that was cut short is run again, which must give the same.
  const bool overlaps = std::max(to, from) - std::min(to, from) < size;
  inParts(path, size, overlaps ? size : partSize, [&](uint64_t done, uint64_t count) {
    path.state.memory.copy(to + done, from + done, count, prediction);
  });
}

} // namespace breakpath::interp
