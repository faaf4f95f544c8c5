// The user's files can be read but not changed. Those that the program creates go to a flat scratch
// folder, where it finds them again by name.
#include "debugger/runtime/runtime.h"

#include <cerrno>
#include <climits>
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace breakpath::runtime {
namespace {

uint64_t namelessFiles;
/// The keys of the files that are input, by their source.
uint64_t inputKeys[maxSources];

class ScratchFile {
public:
  explicit ScratchFile(uint64_t key) { name(key); }

  /// The stand-in for `path`, which is known by its real folder and its last part.
  ScratchFile(int folder, const char* path) : folder_(folder) {
    error_ = kernel(SYS_faccessat, folder, path, F_OK);
    shadowsRealFile_ = error_ == 0;
    if (error_ != 0 && error_ != -ENOENT) return;

    const char* last = path;
    for (const char* at = path; *at; ++at)
      if (*at == '/') last = at + 1;
    copyText(copyText(path_, path, last - path + 1), ".", 2);
    struct stat parent;
    error_ = *last ? kernel(SYS_newfstatat, folder, path_, &parent, 0) : -ENOENT;
    if (error_ != 0) return;
    constexpr uint64_t prime = 0x100000001b3;
    uint64_t key = (parent.st_dev * prime ^ parent.st_ino) * prime;
    for (; *last; ++last) key = (key ^ static_cast<uint8_t>(*last)) * prime;
    name(key_ = key);
  }

  /// Why there can be no such file, or zero.
  long error() const { return error_; }
  /// The same for all paths to one file, or zero.
  uint64_t key() const { return key_; }
  int folder() const { return folder_; }
  bool shadowsRealFile() const { return shadowsRealFile_; }
  bool exists() const { return !error_ && kernel(SYS_access, path_, F_OK) == 0; }
  const char* path() const { return path_; }
  long open(int flags) const { return kernel(SYS_open, path_, flags, S_IRUSR | S_IWUSR); }

private:
  void name(uint64_t key) {
    char* end = copyText(path_, control().scratchFolder, sizeof control().scratchFolder);
    *end++ = '/';
    for (int shift = 60; shift >= 0; shift -= 4) *end++ = "0123456789abcdef"[key >> shift & 15];
    *end = 0;
  }

  char path_[PATH_MAX + 2];
  int folder_ = AT_FDCWD;
  uint64_t key_ = 0;
  long error_ = 0;
  bool shadowsRealFile_ = false;
};

bool leadToSameFile(int folder, const char* path, const char* other) {
  struct stat one, two;
  return kernel(SYS_newfstatat, AT_FDCWD, other, &two, 0) == 0 &&
         kernel(SYS_newfstatat, folder, path, &one, 0) == 0 && one.st_dev == two.st_dev &&
         one.st_ino == two.st_ino;
}

/// The source that `path` names, or is a link to, or -1. Its folder need not exist.
int findInputFile(const ScratchFile& scratch, const char* path) {
  for (unsigned number = 0; number < control().sourceCount; ++number) {
    const Source& source = control().sources[number];
    if (source.channel != Channel::File || scratch.error() == -EFAULT) continue;
    if (equal(source.name, debugger::fileOfArgument) && isInputArgument(path))
      return static_cast<int>(number);
    // What the program has written under that name hides the input.
    if (scratch.exists()) continue;
    if (equal(path, source.name) || (scratch.key() && scratch.key() == inputKeys[number]) ||
        (scratch.shadowsRealFile() && leadToSameFile(scratch.folder(), path, source.name)))
      return static_cast<int>(number);
  }
  return -1;
}

void wantFile(const char* name) {
  if (!control().wantedFile[0]) copyText(control().wantedFile, name, sizeof control().wantedFile);
}

/// For a file that is no input and is to be read.
void noteIfMissing(const ScratchFile& scratch, const char* path) {
  if (isInputArgument(path))
    wantFile(debugger::fileOfArgument);
  else if (!scratch.shadowsRealFile() && !scratch.exists() && scratch.folder() == AT_FDCWD &&
           scratch.error() != -EFAULT)
    wantFile(path);
}

long openInputFile(unsigned source, int flags) {
  if ((flags & O_CREAT) && (flags & O_EXCL)) return -EEXIST;
  if ((flags & O_ACCMODE) != O_RDONLY || (flags & O_TRUNC))
    return refuse("open for writing", EACCES);
  return openSource(source, Opening::File, flags & ~O_CREAT);
}

void noteUseThroughProc(const char* path) {
  const char* name = after(path, "/proc/");
  for (const char* at = name; at && *at; ++at)
    if (*at == '/') name = at + 1;
  if (name && equal(name, "cmdline")) noteUseOfStrings(Channel::Argument);
  if (name && equal(name, "environ")) noteUseOfStrings(Channel::Variable);
}

long openNoise() {
  const ScratchFile noise(0);
  if (!noise.exists()) {
    const long file = noise.open(O_CREAT | O_WRONLY);
    uint8_t bytes[256];
    for (int i = 0; i < 256; ++i)
      kernel(SYS_write, file, bytes, fillWithNoise(bytes, sizeof bytes));
    kernel(SYS_close, file);
  }
  return noise.open(O_RDONLY);
}

/// Which standard descriptor `path` names, or -1.
int standardDescriptor(const char* path) {
  constexpr const char* names[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
  const char* number = after(path, "/dev/fd/");
  if (!number) number = after(path, "/proc/self/fd/");
  for (int descriptor = 0; descriptor < 3; ++descriptor)
    if (equal(path, names[descriptor]) || (number && *number == '0' + descriptor && !number[1]))
      return descriptor;
  return -1;
}

} // namespace

long openFile(int folder, const char* path, int flags, int mode) {
  control().touchedFiles = true;
  const ScratchFile scratch(folder, path);
  if (scratch.error() == -EFAULT) return -EFAULT;
  if (const int source = findInputFile(scratch, path); source >= 0) {
    const bool isAbsent = control().sources[source].isAbsent || !*path;
    const bool replaces =
        (flags & O_CREAT) && (isAbsent || ((flags & O_TRUNC) && !(flags & O_EXCL)));
    if (!replaces) return isAbsent ? -ENOENT : openInputFile(source, flags);
  }
  noteUseThroughProc(path);
  if (const int standard = standardDescriptor(path); standard >= 0)
    return noteLookAt(standard), kernel(SYS_dup, standard);
  if (equal(path, "/dev/urandom") || equal(path, "/dev/random")) return wantFile(path), openNoise();
  if ((flags & (O_ACCMODE | O_CREAT | O_DIRECTORY)) == O_RDONLY) noteIfMissing(scratch, path);
  if ((flags & O_TMPFILE) == O_TMPFILE)
    return ScratchFile(++namelessFiles).open((flags & ~O_TMPFILE) | O_CREAT);
  if (scratch.exists()) return scratch.open(flags);

  const bool changes = (flags & O_ACCMODE) != O_RDONLY || (flags & (O_CREAT | O_TRUNC));
  if (!changes) control().sawUsersFiles = true;
  if (!changes || equal(path, "/dev/null") || equal(path, "/dev/zero") ||
      isCoverageOutput(path, false))
    return kernel(SYS_openat, folder, path, flags, mode);
  if (scratch.shadowsRealFile())
    return (flags & O_CREAT) && (flags & O_EXCL) ? -EEXIST : refuse("open for writing", EACCES);
  return scratch.error() ? scratch.error() : scratch.open(flags);
}

long inspectFile(const SystemCall& call, int folder, unsigned pathArgument) {
  const ScratchFile scratch(folder, call.pointer<const char>(pathArgument));
  SystemCall redirected = call;
  if (scratch.exists()) redirected.arguments[pathArgument] = reinterpret_cast<long>(scratch.path());
  if (const int source = findInputFile(scratch, call.pointer<const char>(pathArgument));
      source >= 0) {
    if (control().sources[source].isAbsent) return -ENOENT;
    redirected.arguments[pathArgument] = reinterpret_cast<long>(control().sources[source].file);
    const bool tellsSize =
        call.number != SYS_access && call.number != SYS_faccessat && call.number != SYS_faccessat2;
    if (tellsSize) noteUse(source);
    control().openedSources |= uint64_t{1} << source;
  } else {
    if (!scratch.exists()) control().sawUsersFiles = true;
    noteIfMissing(scratch, call.pointer<const char>(pathArgument));
  }
  if (scratch.shadowsRealFile())
    noteLookAt(standardDescriptor(call.pointer<const char>(pathArgument)));
  return redirected.run();
}

/// `realpath` asks this of each part of a path, and takes ENOENT for the end.
long readLink(const SystemCall& call, int folder, const char* path) {
  const long result = call.run();
  if (result != -ENOENT) return result;
  const ScratchFile scratch(folder, path);
  return scratch.exists() || findInputFile(scratch, path) >= 0 ? -EINVAL : result;
}

long removeFile(int folder, const char* path) {
  const ScratchFile scratch(folder, path);
  if (scratch.shadowsRealFile() || findInputFile(scratch, path) >= 0)
    return refuse("unlink", EACCES);
  if (scratch.error()) return scratch.error();
  control().touchedFiles = true;
  // It may still be open, and only a file with a name can be opened again after a rewind.
  return kernel(SYS_rename, scratch.path(), ScratchFile(++namelessFiles).path());
}

long renameFile(int fromFolder, const char* from, int toFolder, const char* to) {
  const ScratchFile source(fromFolder, from);
  const ScratchFile target(toFolder, to);
  if (source.shadowsRealFile() || target.shadowsRealFile() || findInputFile(source, from) >= 0 ||
      findInputFile(target, to) >= 0)
    return refuse("rename", EACCES);
  if (source.error() || target.error()) return source.error() ? source.error() : target.error();
  control().touchedFiles = true;
  return kernel(SYS_rename, source.path(), target.path());
}

long makeFolder(const SystemCall& call, const char* path) {
  const int folder = call.number == SYS_mkdirat ? static_cast<int>(call.arguments[0]) : AT_FDCWD;
  const long found = kernel(SYS_faccessat, folder, path, F_OK);
  if (found != -ENOENT) return found == 0 ? -EEXIST : found;
  return isCoverageOutput(path, true) ? call.run() : refuse("mkdir", EACCES);
}

void locateInputFiles() {
  for (unsigned number = 0; number < control().sourceCount; ++number)
    if (const Source& source = control().sources[number]; source.channel == Channel::File)
      inputKeys[number] = ScratchFile(AT_FDCWD, source.name).key();
}

void emptyScratchFolder() {
  const long folder = kernel(SYS_open, control().scratchFolder, O_RDONLY | O_DIRECTORY);
  alignas(dirent64) char entries[4096];
  for (long size; (size = kernel(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
    for (long offset = 0; offset < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries + offset);
      kernel(SYS_unlinkat, folder, entry->d_name, 0);
      offset += entry->d_reclen;
    }
  }
  kernel(SYS_close, folder);
}

} // namespace breakpath::runtime
