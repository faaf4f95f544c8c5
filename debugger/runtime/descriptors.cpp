// Which descriptors lead to input files and connections, and when the program takes from them.
//
// Each source is a real file that breakpath fills. The interpreter reads the table below to know a
// descriptor's source, so opening, copying and closing need no model.
#include "debugger/runtime/runtime.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace breakpath::runtime {
namespace {

Openings table;

bool isInTable(long descriptor) { return descriptor >= 0 && descriptor < maxDescriptors; }

bool copiesDescriptor(long command) {
  return static_cast<int>(command) == F_DUPFD || static_cast<int>(command) == F_DUPFD_CLOEXEC;
}

void noteUseOf(long descriptor) {
  const Opening opening = openingOf(descriptor);
  if (opening.isInput()) noteUse(opening.source);
}

} // namespace

Openings& openings() { return table; }

Opening openingOf(long descriptor) {
  descriptor = static_cast<int>(descriptor);
  return isInTable(descriptor) ? table.descriptors[descriptor] : Opening{};
}

void setOpening(long descriptor, Opening opening) {
  descriptor = static_cast<int>(descriptor);
  if (!isInTable(descriptor)) return;
  table.descriptors[descriptor] = opening;
  if (opening.kind != Opening::None) watchDescriptor(descriptor);
}

void noteUse(unsigned source) {
  if (source == standardInputSource)
    control().lookedAtInput = true;
  else
    control().usedSources |= uint64_t{1} << source;
}

long copyDescriptor(int descriptor) {
  noteLookAt(descriptor);
  const long copy = kernel(SYS_dup, descriptor);
  setOpening(copy, openingOf(descriptor));
  return copy;
}

long openStandardInput(int flags) {
  struct stat now, first;
  const int original = isDebugged() ? control().description.firstOwnDescriptor : STDIN_FILENO;
  if (kernel(SYS_fstat, STDIN_FILENO, &now) != 0 || kernel(SYS_fstat, original, &first) != 0 ||
      now.st_dev != first.st_dev || now.st_ino != first.st_ino || !S_ISREG(now.st_mode) ||
      openingOf(STDIN_FILENO).kind != Opening::None)
    return copyDescriptor(STDIN_FILENO);
  // The flag does nothing here but tell it from a copy of standard input.
  const long descriptor = kernel(SYS_open, "/proc/self/fd/0", (flags & O_CLOEXEC) | O_DSYNC);
  if (isDebugged()) setOpening(descriptor, {Opening::File, 0, standardInputSource, ++table.count});
  return descriptor;
}

void noteLookAt(long descriptor) {
  if (static_cast<int>(descriptor) == STDIN_FILENO && !openingOf(descriptor).isInput())
    control().lookedAtInput = true;
}

long openSource(unsigned source, Opening::Kind kind, int flags) {
  control().touchedFiles = true;
  control().openedSources |= uint64_t{1} << source;
  const long descriptor = kernel(SYS_open, control().sources[source].file, flags);
  setOpening(descriptor, {kind, 0, static_cast<uint16_t>(source), ++table.count});
  return descriptor;
}

bool inspectsDescriptor(const SystemCall& call) {
  if (call.number != SYS_newfstatat && call.number != SYS_statx) return call.number == SYS_fstat;
  const char* path = call.pointer<const char>(1);
  return (call.arguments[call.number == SYS_statx ? 2 : 3] & AT_EMPTY_PATH) && (!path || !*path);
}

void noteUseBy(const SystemCall& call) {
  const long* words = call.arguments;
  noteUseOfOwnFiles(call);
  if (inspectsDescriptor(call)) return noteUseOf(words[0]);
  // clang-format off
  switch (call.number) {
  case SYS_read: case SYS_readv: case SYS_pread64: case SYS_preadv: case SYS_copy_file_range:
    return noteUseOf(words[0]);
  case SYS_sendfile: return noteUseOf(words[1]);
  case SYS_mmap:
    if (!(words[3] & MAP_ANONYMOUS)) noteLookAt(words[4]), noteUseOf(words[4]);
    break;
  // No model knows a copy of standard input for what it is.
  case SYS_dup: case SYS_dup2: case SYS_dup3: return noteLookAt(words[0]);
  case SYS_fcntl: if (copiesDescriptor(words[1])) noteLookAt(words[0]); break;
  case SYS_ioctl: if (static_cast<unsigned>(words[1]) == FIONREAD) noteUseOf(words[0]); break;
  // At the exit, stdio steps back over what it has read ahead. That takes nothing.
  case SYS_lseek: if (words[2] != SEEK_CUR || words[1] >= 0) noteUseOf(words[0]); break;
  default: break;
  }
  // clang-format on
}

void followDescriptors(const SystemCall& call, long result) {
  if (result == 0 && (call.number == SYS_pipe || call.number == SYS_pipe2))
    notePipe(call.pointer<const int>(0));
  if (result < 0 || table.count == 0) return;
  const long* words = call.arguments;
  if (call.number == SYS_close) setOpening(words[0], {});
  if (call.number == SYS_close_range && words[2] == 0)
    for (unsigned each = words[0]; isInTable(each) && each <= unsigned(words[1]); ++each)
      setOpening(each, {});
  if (call.number == SYS_dup || call.number == SYS_dup2 || call.number == SYS_dup3 ||
      (call.number == SYS_fcntl && copiesDescriptor(words[1])))
    setOpening(result, openingOf(words[0]));
}

} // namespace breakpath::runtime
