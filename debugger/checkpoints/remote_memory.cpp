#include "debugger/checkpoints/remote_memory.h"

#include "debugger/launch/proc_files.h"

#include <climits>

#include <fcntl.h>
#include <sys/uio.h>

namespace breakpath::debugger {

RemoteMemory::RemoteMemory(int pid)
    : pid_(pid), file_(open(procPath(pid, "mem").c_str(), O_RDWR | O_CLOEXEC)) {}

bool RemoteMemory::read(std::span<const Piece> pieces) const { return transfer(pieces, false); }
bool RemoteMemory::write(std::span<const Piece> pieces) const { return transfer(pieces, true); }

bool RemoteMemory::read(Address address, std::span<uint8_t> bytes) const {
  const Piece piece{address, bytes.data(), bytes.size()};
  return read({&piece, 1});
}

bool RemoteMemory::write(Address address, std::span<const uint8_t> bytes) const {
  const Piece piece{address, const_cast<uint8_t*>(bytes.data()), bytes.size()};
  return write({&piece, 1});
}

bool RemoteMemory::transfer(std::span<const Piece> pieces, bool writing) const {
  bool whole = true;
  std::vector<iovec> local;
  std::vector<iovec> remote;
  while (!pieces.empty()) {
    local.clear();
    remote.clear();
    for (const Piece& piece : pieces.first(std::min<size_t>(pieces.size(), IOV_MAX))) {
      local.push_back({piece.bytes, piece.size});
      remote.push_back({reinterpret_cast<void*>(piece.address.value), piece.size});
    }
    const ssize_t moved = (writing ? process_vm_writev : process_vm_readv)(
        pid_, local.data(), local.size(), remote.data(), remote.size(), 0);
    size_t done = 0;
    for (size_t left = std::max<ssize_t>(moved, 0);
         done < local.size() && pieces[done].size <= left;)
      left -= pieces[done++].size;

    // The fast way stops at a protected page.
    if (done < local.size()) {
      const auto& [address, bytes, size] = pieces[done++];
      const auto offset = static_cast<off_t>(address.value);
      whole &= static_cast<ssize_t>(size) == (writing ? pwrite(file_.get(), bytes, size, offset)
                                                      : pread(file_.get(), bytes, size, offset));
    }
    pieces = pieces.subspan(done);
  }
  return whole;
}

} // namespace breakpath::debugger
