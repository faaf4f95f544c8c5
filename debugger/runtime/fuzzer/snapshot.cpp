#include "debugger/runtime/fuzzer/snapshot.h"

#include "debugger/runtime/fuzzing.h"
#include "debugger/runtime/runtime.h"

#include <cstdlib>
#include <dlfcn.h>
#include <link.h>
#include <span>

namespace breakpath::runtime {
namespace {

struct Piece {
  const volatile void* address;
  size_t size;
  void* saved;
};

/// The hooks below run before any constructor, and may not allocate.
constexpr size_t mostPieces = 4096;
Piece pieces[mostPieces];
size_t pieceCount;
bool isConstructing = true;

/// `memcpy` would object to the guard zones between variables.
void copyUnchecked(const volatile void* to, const volatile void* from, size_t size) {
  __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

void addPiece(const volatile void* address, size_t size) {
  if (pieceCount < mostPieces) pieces[pieceCount++] = {address, size, nullptr};
}

bool comesBefore(const Piece& one, const Piece& other) { return one.address < other.address; }

int addVariables(dl_phdr_info* module, size_t, void* bias) {
  if (module->dlpi_addr != reinterpret_cast<uintptr_t>(bias)) return 0;
  const std::span segments(module->dlpi_phdr, module->dlpi_phnum);
  uint64_t readOnlyEnd = 0;
  for (const ElfW(Phdr) & segment : segments)
    if (segment.p_type == PT_GNU_RELRO) readOnlyEnd = segment.p_vaddr + segment.p_memsz;
  for (const ElfW(Phdr) & segment : segments) {
    const uint64_t begin = std::max(segment.p_vaddr, readOnlyEnd);
    const uint64_t end = segment.p_vaddr + segment.p_memsz;
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) && begin < end)
      addPiece(static_cast<char*>(bias) + begin, end - begin);
  }
  return 1;
}

/// The program's constructors come before this one, and libFuzzer's after it.
__attribute__((constructor(101))) void endConstruction() { isConstructing = false; }

} // namespace

void takeSnapshot(const void* address) {
  Dl_info program;
  dladdr(address, &program);
  // There must be room for the variables.
  pieceCount = std::min(pieceCount, mostPieces / 2);
  dl_iterate_phdr(addVariables, program.dli_fbase);
  std::sort(pieces, pieces + pieceCount, comesBefore);
  for (Piece& piece : std::span(pieces, pieceCount))
    copyUnchecked(piece.saved = malloc(piece.size), piece.address, piece.size);
}

void restoreSnapshot() {
  for (const Piece& piece : std::span(pieces, pieceCount))
    copyUnchecked(piece.address, piece.saved, piece.size);
}

BREAKPATH_EXPORT void __sanitizer_malloc_hook(const volatile void* block, size_t size) {
  if (isConstructing && breakpathHasStarted()) addPiece(block, size);
}

/// A block of the snapshot stays, as the next run needs it again.
BREAKPATH_EXPORT int __sanitizer_ignore_free_hook(const volatile void* block) {
  if (!isConstructing)
    return pieces[0].saved &&
           std::binary_search(pieces, pieces + pieceCount, Piece{block}, comesBefore);
  pieceCount = std::remove_if(pieces, pieces + pieceCount,
                              [&](const Piece& each) { return each.address == block; }) -
               pieces;
  return 0;
}

} // namespace breakpath::runtime
