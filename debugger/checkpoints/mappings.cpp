#include "debugger/checkpoints/mappings.h"

#include "debugger/checkpoints/page_table.h"
#include "debugger/launch/proc_files.h"
#include "support/descriptor.h"

#include <algorithm>
#include <cinttypes>
#include <sstream>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

namespace breakpath::debugger {
namespace {

constexpr Page zeroPage{};

bool mapSameThing(const Region& left, const Region& right) {
  return left.kind == right.kind && left.file == right.file &&
         (left.kind == Region::Anonymous ||
          left.fileOffset - left.range.begin.value == right.fileOffset - right.range.begin.value);
}

void planMapping(const Region& region, AddressRange part, int freeDescriptor,
                 RemoteSystemCalls& remoteCalls) {
  const uint64_t begin = part.begin.value;
  constexpr int flags = MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE;
  switch (region.kind) {
  case Region::Opaque: return remoteCalls.giveUp();
  case Region::Anonymous:
    return remoteCalls.add(begin, SYS_mmap, begin, part.size(), region.protection,
                           flags | MAP_ANONYMOUS, -1);
  case Region::File:
    remoteCalls.add(freeDescriptor, SYS_open, remoteCalls.place(region.file->path), O_RDONLY);
    remoteCalls.add(begin, SYS_mmap, begin, part.size(), region.protection, flags, freeDescriptor,
                    region.fileOffset + (part.begin - region.range.begin));
    remoteCalls.add(0, SYS_close, freeDescriptor);
  }
}

} // namespace

MappedFile::~MappedFile() { munmap(const_cast<uint8_t*>(bytes.data()), bytes.size()); }

bool Region::isWritable() const { return protection & PROT_WRITE; }

const uint8_t* Region::untouchedPage(Address address) const {
  if (kind != File) return zeroPage.data();
  const uint64_t offset = fileOffset + (address - range.begin);
  return offset < file->bytes.size() ? &file->bytes[offset] : nullptr;
}

const Region* AddressSpace::find(Address address) const {
  const auto found = std::ranges::partition_point(
      regions, [&](const Region& region) { return region.range.end <= address; });
  return found != regions.end() && found->range.contains(address) ? &*found : nullptr;
}

void AddressSpace::planChangeTo(const AddressSpace& target, int freeDescriptor,
                                RemoteSystemCalls& remoteCalls) const {
  // The kernel merges neighbours, so regions are compared piece by piece.
  std::vector<Address> borders;
  for (const AddressSpace* layout : {this, &target})
    for (const Region& region : layout->regions)
      borders.insert(borders.end(), {region.range.begin, region.range.end});
  std::ranges::sort(borders);
  for (size_t i = 0; i + 1 < borders.size(); ++i) {
    const AddressRange part{borders[i], borders[i + 1]};
    const Region* now = find(part.begin);
    const Region* wanted = target.find(part.begin);
    if (part.size() == 0 || (!now && !wanted)) continue;
    if (!wanted)
      remoteCalls.add(0, SYS_munmap, part.begin.value, part.size());
    else if (!now || !mapSameThing(*now, *wanted))
      planMapping(*wanted, part, freeDescriptor, remoteCalls);
    else if (now->protection != wanted->protection)
      remoteCalls.add(0, SYS_mprotect, part.begin.value, part.size(), wanted->protection);
  }
}

LayoutReader::LayoutReader(std::vector<AddressRange> hidden, std::string changingFolder)
    : hidden_(std::move(hidden)), changingFolder_(std::move(changingFolder)) {
  std::ranges::sort(hidden_, {}, &AddressRange::begin);
}

AddressSpace LayoutReader::read(int pid) {
  AddressSpace layout;
  std::istringstream lines(readProcFile(pid, "maps"));
  for (std::string line; std::getline(lines, line);) {
    Region region;
    char access[5] = {};
    uint64_t inode = 0;
    int pathStart = 0;
    if (std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
                    &region.range.begin.value, &region.range.end.value, access, &region.fileOffset,
                    &inode, &pathStart) != 5)
      continue;
    const std::string path = line.substr(pathStart);
    // The kernel's own: vdso, vvar and vsyscall.
    if (path.starts_with("[v")) continue;
    region.protection = (access[0] == 'r' ? PROT_READ : 0) | (access[1] == 'w' ? PROT_WRITE : 0) |
                        (access[2] == 'x' ? PROT_EXEC : 0);
    if (path.starts_with('/')) {
      region.file = mapFile(path, inode);
      region.kind = region.file ? Region::File : Region::Opaque;
    }
    addVisibleParts(std::move(region), layout);
  }
  return layout;
}

std::shared_ptr<const MappedFile> LayoutReader::mapFile(const std::string& path, uint64_t inode) {
  if (path.starts_with(changingFolder_)) return nullptr;
  auto& known = files_[{path, inode}];
  if (known) return known;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return nullptr;
  const void* bytes = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (bytes == MAP_FAILED) return nullptr;
  auto mapped = std::make_shared<MappedFile>();
  mapped->path = path;
  mapped->bytes = {static_cast<const uint8_t*>(bytes), static_cast<size_t>(status.st_size)};
  return known = mapped;
}

void LayoutReader::addVisibleParts(Region region, AddressSpace& layout) const {
  for (const AddressRange& hidden : hidden_) {
    if (!hidden.overlaps(region.range)) continue;
    if (region.range.begin < hidden.begin) {
      layout.regions.push_back(region);
      layout.regions.back().range.end = hidden.begin;
    }
    if (region.range.end <= hidden.end) return;
    region.range.begin = hidden.end;
  }
  layout.regions.push_back(std::move(region));
}

} // namespace breakpath::debugger
