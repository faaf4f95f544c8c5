// Numbers the pipes and the files that the program writes, so that the interpreter can keep what
// they hold as formulas, and tells it when code without a model touches one.
#include "debugger/runtime/runtime.h"

#include <fcntl.h>
#include <sys/mman.h>

namespace breakpath::runtime {
namespace {

/// By number, the key of each file's place, or zero if it has none.
uint64_t keys[maxOwnFiles];
uint64_t partialFiles;
unsigned count;

uint64_t bitOf(unsigned number) { return uint64_t{1} << number; }

int numberAt(uint64_t key) {
  for (unsigned number = 0; number < count && key != 0; ++number)
    if (keys[number] == key) return static_cast<int>(number);
  return -1;
}

bool isOpen(unsigned number) {
  for (const Opening& each : openings().descriptors)
    if (each.kind == Opening::OwnFile && each.source == number) return true;
  return false;
}

void setOwnOpening(long descriptor, unsigned number, unsigned flags) {
  setOpening(descriptor, {Opening::OwnFile, static_cast<uint8_t>(flags),
                          static_cast<uint16_t>(number), ++openings().count});
}

} // namespace

void noteOwnFile(long descriptor, uint64_t key, int flags, bool isEmpty) {
  if (!isDebugged() || descriptor < 0) return;
  int number = numberAt(key);
  if (number >= 0 && isEmpty && isOpen(number)) {
    control().seenOwnFiles |= bitOf(number);
  } else if (number < 0 || isEmpty) {
    if (number >= 0) keys[number] = 0;
    if (count == maxOwnFiles) return;
    number = static_cast<int>(count++);
    keys[number] = key;
    if (!isEmpty) partialFiles |= bitOf(number);
  }
  const int access = flags & O_ACCMODE;
  setOwnOpening(descriptor, number,
                (access != O_WRONLY ? Opening::Reads : 0) |
                    (access != O_RDONLY ? Opening::Writes : 0) |
                    (flags & O_APPEND ? Opening::Appends : 0) |
                    (partialFiles & bitOf(number) ? Opening::IsPartial : 0));
}

void notePipe(const int* ends) {
  if (!isDebugged() || count == maxOwnFiles) return;
  setOwnOpening(ends[0], count, Opening::IsPipe | Opening::Reads);
  setOwnOpening(ends[1], count++, Opening::IsPipe | Opening::Writes | Opening::Appends);
}

void renameOwnFile(uint64_t from, uint64_t to) {
  if (const int number = numberAt(from); number >= 0) keys[number] = to;
}

void noteLookAtOwnFile(uint64_t key) {
  if (const int number = numberAt(key); number >= 0) control().seenOwnFiles |= bitOf(number);
}

void noteLookAtOwnFiles() {
  for (unsigned number = 0; number < count; ++number) control().seenOwnFiles |= bitOf(number);
}

void noteSeekInOwnFile(long descriptor) {
  if (const Opening opening = openingOf(descriptor); opening.kind == Opening::OwnFile)
    (opening.flags & Opening::Appends ? control().writtenOwnFiles : control().seenOwnFiles) |=
        bitOf(opening.source);
}

void noteUseOfOwnFiles(const SystemCall& call) {
  const auto note = [&](uint64_t& files, unsigned argument) {
    if (const Opening opening = openingOf(call.arguments[argument]);
        opening.kind == Opening::OwnFile)
      files |= bitOf(opening.source);
  };
  uint64_t& seen = control().seenOwnFiles;
  if (count == 0) return;
  if (inspectsDescriptor(call)) return note(seen, 0);
  // clang-format off
  switch (call.number) {
  case SYS_write: case SYS_writev: return note(control().writtenOwnFiles, 0);
  case SYS_read: case SYS_readv: case SYS_pread64: case SYS_preadv: case SYS_pwrite64:
  case SYS_pwritev: case SYS_ftruncate: case SYS_ioctl: return note(seen, 0);
  case SYS_fcntl: if (call.arguments[1] == F_SETFL) note(seen, 0); break;
  case SYS_sendfile: return note(seen, 0), note(seen, 1);
  case SYS_copy_file_range: return note(seen, 0), note(seen, 2);
  case SYS_epoll_ctl: return note(seen, 2);
  case SYS_mmap: if (!(call.arguments[3] & MAP_ANONYMOUS)) note(seen, 4); break;
  case SYS_poll: case SYS_ppoll: case SYS_select: case SYS_pselect6: return noteLookAtOwnFiles();
  default: break;
  }
  // clang-format on
}

} // namespace breakpath::runtime
