// A process's mappings, and what their pages hold until they are written.
#pragma once

#include "debugger/address.h"
#include "debugger/checkpoints/remote_system_calls.h"

#include <map>
#include <memory>
#include <span>
#include <vector>

namespace breakpath::debugger {

/// A file of the process's, mapped into us too. Its code is free of breakpoints here.
struct MappedFile {
  std::string path;
  std::span<const uint8_t> bytes;
  ~MappedFile();
};

struct Region {
  /// What an opaque region maps may change or be gone, so all of its pages are copied.
  enum Kind : uint8_t { Anonymous, File, Opaque };

  AddressRange range;
  /// As for mmap.
  int protection = 0;
  Kind kind = Anonymous;
  std::shared_ptr<const MappedFile> file;
  uint64_t fileOffset = 0;

  bool isWritable() const;
  /// Null past the end of the file.
  const uint8_t* untouchedPage(Address address) const;
};

struct AddressSpace {
  /// In order.
  std::vector<Region> regions;

  const Region* find(Address address) const;
  /// `freeDescriptor` is the one that the process would open next.
  void planChangeTo(const AddressSpace& target, int freeDescriptor,
                    RemoteSystemCalls& remoteCalls) const;
};

class LayoutReader {
public:
  /// The files in `changingFolder` are opaque.
  LayoutReader(std::vector<AddressRange> hidden, std::string changingFolder);

  AddressSpace read(int pid);

private:
  std::shared_ptr<const MappedFile> mapFile(const std::string& path, uint64_t inode);
  void addVisibleParts(Region region, AddressSpace& layout) const;

  std::vector<AddressRange> hidden_;
  std::string changingFolder_;
  std::map<std::pair<std::string, uint64_t>, std::shared_ptr<const MappedFile>> files_;
};

} // namespace breakpath::debugger
