#include "debugger/checkpoints/page_scanner.h"

#include "debugger/checkpoints/page_table.h"
#include "debugger/launch/proc_files.h"
#include "debugger/runtime/heap.h"

#include <fcntl.h>
#include <sys/ioctl.h>

namespace breakpath::debugger {
namespace {

// PAGEMAP_SCAN, which is newer than Debian 12's headers.
struct ScanRequest {
  enum : uint64_t { Protect = 1, FailIfUntracked = 2 };
  enum : uint64_t { Written = 2, File = 4, Present = 8, Swapped = 16 };
  struct Result {
    uint64_t begin, end, categories;
  };

  uint64_t size = sizeof(ScanRequest);
  uint64_t flags = 0;
  uint64_t begin = 0, end = 0, reached = 0;
  Result* results = nullptr;
  uint64_t resultCount = 0, pageLimit = 0;
  uint64_t inverted = 0, allOf = 0, anyOf = Present | Swapped, reported = Written;
};
constexpr unsigned long scanCommand = _IOWR('f', 16, ScanRequest);

/// How far past an arena's last block an older kernel is asked for stray writes.
constexpr uint64_t overflowReach = 4 << 20;

void append(std::vector<PageScanner::Run>& runs, Address page) {
  if (runs.empty() || runs.back().range.end != page) runs.push_back({{page, page}});
  runs.back().range.end = page + sizeof(Page);
}

} // namespace

PageScanner::PageScanner(const RemoteMemory& memory)
    : memory_(memory),
      pageMap_(open(procPath(memory.pid(), "pagemap").c_str(), O_RDONLY | O_CLOEXEC)) {}

std::vector<PageScanner::Run> PageScanner::scan(const Region& region) {
  if (region.kind == Region::Opaque) return {{region.range}};
  std::vector<Run> runs;
  if (askKernel(region, true, runs) || askKernel(region, false, runs)) return runs;
  for (const AddressRange part : usedParts(region.range)) readPageMap(part, runs);
  return runs;
}

bool PageScanner::askKernel(const Region& region, bool tracked, std::vector<Run>& runs) const {
  std::array<ScanRequest::Result, 256> results;
  ScanRequest request{.flags = tracked ? ScanRequest::Protect | ScanRequest::FailIfUntracked : 0,
                      .begin = region.range.begin.value,
                      .end = region.range.end.value,
                      .results = results.data(),
                      .resultCount = results.size()};
  if (region.kind == Region::File) request.inverted = request.allOf = ScanRequest::File;
  for (; request.begin < request.end; request.begin = request.reached) {
    const int count = ioctl(pageMap_.get(), scanCommand, &request);
    if (count < 0) {
      runs.clear();
      return false;
    }
    for (const auto& [begin, end, categories] : std::span(results).first(count))
      runs.push_back({{{begin}, {end}}, !tracked || categories != 0});
  }
  return true;
}

/// The page map has an entry for every page, which for a whole arena is too many.
std::vector<AddressRange> PageScanner::usedParts(AddressRange range) {
  for (const runtime::Arena arena : {runtime::programArena, runtime::libraryArena}) {
    const Address base{arena.base};
    if (!range.overlaps({base, base + runtime::Arena::span})) continue;
    const auto header = memory_.load<runtime::HeapHeader>(base);
    std::vector<AddressRange> parts;
    const auto add = [&](Address start, uint64_t used) {
      uint64_t& most = highWater_[start];
      most = std::max(most, (used / sizeof(Page) + 1) * sizeof(Page));
      parts.push_back({std::max(start, range.begin), std::min(start + most, range.end)});
    };
    add(base, arena.record(header.blockCount) - arena.base);
    add(base + (runtime::Arena::dataOffset - sizeof(Page)), header.usedBytes + overflowReach);
    return parts;
  }
  return {range};
}

void PageScanner::readPageMap(AddressRange range, std::vector<Run>& runs) const {
  constexpr uint64_t present = uint64_t{1} << 63, swapped = present >> 1, ofFile = present >> 2;
  std::array<uint64_t, 2048> entries;
  for (Address page = range.begin; page < range.end;) {
    const auto some = std::span(entries).first(
        std::min<uint64_t>(entries.size(), (range.end - page) / sizeof(Page)));
    const auto offset = static_cast<off_t>(page.value / sizeof(Page) * sizeof(uint64_t));
    if (pread(pageMap_.get(), some.data(), some.size_bytes(), offset) != ssize_t(some.size_bytes()))
      std::fill(some.begin(), some.end(), present);
    for (const uint64_t entry : some) {
      if ((entry & (present | swapped)) && !(entry & ofFile)) append(runs, page);
      page = page + sizeof(Page);
    }
  }
}

} // namespace breakpath::debugger
