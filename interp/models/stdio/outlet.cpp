#include "interp/models/stdio/outlet.h"

#include "interp/models/stdio/channels.h"
#include "interp/semantics/memory/region.h"
#include "interp/semantics/memory/sources.h"

#include <algorithm>
#include <cstdio>
#include <unistd.h>

namespace breakpath::interp {

using runtime::Opening;

bool isUntouched(ExecutionContext& path, int descriptor) {
  return !Note(path, Note::Redirection, descriptor).isSet();
}

std::optional<Outlet> Outlet::ofOwnFile(ExecutionContext& path, uint64_t descriptor,
                                        uint64_t file) {
  const Opening opening = openingOf(path, descriptor);
  const std::optional<OwnFile> own = OwnFile::behind(path, opening);
  if (!own || !(opening.flags & Opening::Writes) ||
      ((opening.flags & Opening::IsPipe) && !own->isOpenFor(Opening::Reads)))
    return std::nullopt;
  Outlet outlet(path);
  outlet.own_.emplace(*own);
  outlet.flags_ = opening.flags;
  outlet.open_ = findOpenSource(path, descriptor, file);
  return outlet.open_ ? std::optional(outlet) : std::nullopt;
}

std::optional<Outlet> Outlet::ofFile(ExecutionContext& path, uint64_t file) {
  constexpr uint64_t isReadOnly = 8;
  const debugger::LibraryAddresses& library = path.image().library;
  if ((file == library.standardOutput.value && isUntouched(path, STDOUT_FILENO)) ||
      (file == library.standardError.value && isUntouched(path, STDERR_FILENO)))
    return Outlet(path);
  const std::optional<uint64_t> descriptor = descriptorOfFile(path, file);
  if (!descriptor ||
      (loadPlain(path, {}, file + offsetof(FILE, _flags), sizeof(int)).bits & isReadOnly))
    return std::nullopt;
  return ofOwnFile(path, *descriptor, file);
}

std::optional<Outlet> Outlet::ofDescriptor(const LibraryCall& call, size_t argument) {
  ExecutionContext& path = call.path;
  if (isConnection(call, argument)) return Outlet(path);
  const Term descriptor = call.integer(argument, 32);
  for (const int standard : {STDOUT_FILENO, STDERR_FILENO})
    if (path.branch(descriptor == standard) && isUntouched(path, standard)) return Outlet(path);
  return descriptor.constant() ? ofOwnFile(path, descriptor.least(), 0) : std::nullopt;
}

bool Outlet::takes(uint64_t count) const {
  constexpr uint64_t pipeSize = 4096;
  return !(flags_ & Opening::IsPipe) ||
         (own_->contents() == OwnFile::Known &&
          count <= pipeSize - std::min(own_->length().greatest(), pipeSize));
}

void Outlet::write(const Text& text) const {
  if (own_) own_->write(*open_, flags_ & Opening::Appends, text.units, text.length);
}

void Outlet::write(Region& source, Term size) const {
  constexpr uint64_t longest = 4096;
  const uint64_t most = std::min(size.greatest(), source.room());
  // Reading the bytes of a pointer would cost it its object.
  const Extent extent = extentOf(path_, source.pointer().object);
  const uint64_t start = source.address().value_or(extent.address);
  const std::vector<Shadow> shadows =
      path_.state.memory.shadows(start, source.address() ? most : extent.capacity);
  if (most > longest || std::ranges::any_of(shadows, &Shadow::isWholePointer)) {
    const bool isConstant =
        size.constant() && source.address() &&
        std::ranges::none_of(shadows, [](const Shadow& each) { return each.value.isSymbolic(); });
    // Paths that write other bytes must not merge.
    path_.native().noteForeignWrite(path_);
    return own_->degrade(isConstant ? OwnFile::Constant : OwnFile::Lost);
  }
  write({bytesFrom(path_, source, size, most), size});
}

void Outlet::writeUnknown() const {
  if (own_) own_->degrade(OwnFile::Lost);
}

void Outlet::flush() const {
  // One that can read keeps what it has read in its buffer.
  if (own_ && !(flags_ & Opening::Reads)) open_->file = 0;
}

} // namespace breakpath::interp
