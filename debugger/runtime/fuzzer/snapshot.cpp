#include "debugger/runtime/fuzzer/snapshot.h"

#include "debugger/runtime/fuzzer/large_blocks.h"
#include "debugger/runtime/fuzzing.h"
#include "debugger/runtime/runtime.h"

#include <cstdlib>
#include <dlfcn.h>
#include <link.h>
#include <span>
#include <vector>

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

/// So would `memcmp`.
bool differs(const Piece& piece) {
  const auto* live = static_cast<const char*>(const_cast<const void*>(piece.address));
  char difference = 0;
  for (size_t i = 0; i < piece.size; ++i)
    difference =
        static_cast<char>(difference | (live[i] ^ static_cast<const char*>(piece.saved)[i]));
  return difference != 0;
}

std::vector<Piece> chunksOfAll() {
  constexpr size_t chunkSize = 2048;
  std::vector<Piece> chunks;
  for (const auto& [address, size, saved] : std::span(pieces, pieceCount))
    for (size_t at = 0; at < size; at += chunkSize)
      chunks.push_back({static_cast<const volatile char*>(address) + at,
                        std::min(chunkSize, size - at), static_cast<char*>(saved) + at});
  return chunks;
}

/// The chunks that some run has changed.
std::vector<Piece>& changing() {
  static std::vector<Piece> chunks;
  return chunks;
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

bool findNewChanges() {
  static std::vector<Piece> steady = chunksOfAll();
  return std::erase_if(steady, [](const Piece& chunk) {
           const bool hasChanged = differs(chunk);
           if (hasChanged) changing().push_back(chunk);
           return hasChanged;
         }) > 0;
}

void restoreSnapshot() {
  constexpr unsigned runsBetweenComparisons = 64;
  static unsigned runs = 0;
  ++runs;
  if (runs < runsBetweenComparisons || runs % runsBetweenComparisons == 0) findNewChanges();
  for (const Piece& chunk : changing()) copyUnchecked(chunk.address, chunk.saved, chunk.size);
}

BREAKPATH_EXPORT void __sanitizer_malloc_hook(const volatile void* block, size_t size) {
  if (isConstructing && breakpathHasStarted()) addPiece(block, size);
}

/// A block of the snapshot stays, as the next run needs it again.
BREAKPATH_EXPORT int __sanitizer_ignore_free_hook(const volatile void* block) {
  if (!isConstructing)
    return keepBlock(const_cast<const void*>(block)) ||
           (pieces[0].saved &&
            std::binary_search(pieces, pieces + pieceCount, Piece{block}, comesBefore));
  pieceCount = std::remove_if(pieces, pieces + pieceCount,
                              [&](const Piece& each) { return each.address == block; }) -
               pieces;
  return 0;
}

} // namespace breakpath::runtime
