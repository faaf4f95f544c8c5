// The system calls that name a file. They reach input, the overlay, or a real file to read it.
#include "debugger/runtime/overlay.h"

#include <cerrno>
#include <fcntl.h>
#include <unistd.h>

namespace breakpath::runtime {
namespace {

/// The keys of the files that are input, by their source.
uint64_t inputKeys[maxSources];

bool leadToSameFile(int folder, const char* path, const char* other) {
  struct stat one, two;
  return kernel(SYS_newfstatat, AT_FDCWD, other, &two, 0) == 0 &&
         kernel(SYS_newfstatat, folder, path, &one, 0) == 0 && one.st_dev == two.st_dev &&
         one.st_ino == two.st_ino;
}

/// The source that `path` names, or is a link to, or -1. Its folder need not exist.
int findInputFile(const Place& place, const char* path) {
  // What the program has done under that name hides the input.
  const bool isHidden = place.kind() == Place::Own || place.isGone();
  for (unsigned number = 0; number < control().sourceCount; ++number) {
    const Source& source = control().sources[number];
    if (source.channel != Channel::File || place.error() == -EFAULT) continue;
    if (equal(source.name, debugger::fileOfArgument) && isInputArgument(path))
      return static_cast<int>(number);
    if (isHidden) continue;
    if (equal(path, source.name) || (place.key() && place.key() == inputKeys[number]) ||
        (place.kind() == Place::Real && leadToSameFile(AT_FDCWD, place.name(), source.name)))
      return static_cast<int>(number);
  }
  return -1;
}

void wantFile(const char* name) {
  if (!control().wantedFile[0]) copyText(control().wantedFile, name, sizeof control().wantedFile);
}

/// For a file that is no input and is to be read.
void noteIfMissing(const Place& place, int folder, const char* path) {
  if (isInputArgument(path))
    wantFile(debugger::fileOfArgument);
  else if (folder == AT_FDCWD && place.kind() == Place::Missing && place.isAsGiven() &&
           place.error() != -EFAULT && kernel(SYS_access, path, F_OK) != 0)
    wantFile(path);
}

void noteUseThroughProc(const char* path) {
  const char* name = after(path, "/proc/");
  for (const char* at = name; at && *at; ++at)
    if (*at == '/') name = at + 1;
  if (name && equal(name, "cmdline")) noteUseOfStrings(Channel::Argument);
  if (name && equal(name, "environ")) noteUseOfStrings(Channel::Variable);
}

long openNoise() {
  char path[sizeof(Control::scratchFolder) + 8];
  copyText(copyText(path, control().scratchFolder, sizeof(Control::scratchFolder)), "/noise", 8);
  const long file = kernel(SYS_open, path, O_CREAT | O_EXCL | O_WRONLY, S_IRUSR | S_IWUSR);
  if (file >= 0) {
    uint8_t bytes[256];
    for (int i = 0; i < 256; ++i)
      kernel(SYS_write, file, bytes, fillWithNoise(bytes, sizeof bytes));
    kernel(SYS_close, file);
  }
  return kernel(SYS_open, path, O_RDONLY);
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

bool changes(int flags) { return (flags & O_ACCMODE) != O_RDONLY || (flags & O_TRUNC); }

/// `original` is the file whose contents it starts with, if any.
long openOwn(Place& place, const char* original, int flags) {
  const bool isEmpty = (place.kind() != Place::Own && !original) || (flags & O_TRUNC);
  if (original && !(flags & O_TRUNC) && place.copyFrom(original) < 0)
    return refuse("open for writing", EACCES);
  place.prepare();
  const long descriptor =
      kernel(SYS_open, place.own(), original ? flags | O_CREAT : flags, S_IRUSR | S_IWUSR);
  if (!place.isFolder()) noteOwnFile(descriptor, place.key(), flags, isEmpty);
  return descriptor;
}

long openInputFile(Place& place, const char* path, unsigned source, int flags) {
  if ((flags & O_CREAT) && (flags & O_EXCL)) return -EEXIST;
  if (!changes(flags)) return openSource(source, Opening::File, flags & ~O_CREAT);
  if (place.error() || isInputArgument(path)) return refuse("open for writing", EACCES);
  if (!(flags & O_TRUNC)) noteUse(source);
  return openOwn(place, control().sources[source].file, flags);
}

long openRealFile(Place& place, int flags) {
  if ((flags & O_CREAT) && (flags & O_EXCL)) return -EEXIST;
  if (place.isFolder()) return -EISDIR;
  if (const long error = kernel(SYS_access, place.name(), W_OK); error < 0) return error;
  return place.isPlainFile() ? openOwn(place, place.name(), flags)
                             : refuse("open for writing", EACCES);
}

} // namespace

long openFile(int folder, const char* path, int flags, int mode) {
  control().touchedFiles = true;
  Place place(folder, path, flags & O_NOFOLLOW ? Place::Links::Kept : Place::Links::Followed);
  if (place.error() == -EFAULT) return -EFAULT;
  if (const int source = findInputFile(place, path); source >= 0) {
    const bool isAbsent = control().sources[source].isAbsent || !*path;
    const bool replaces =
        (flags & O_CREAT) && (isAbsent || ((flags & O_TRUNC) && !(flags & O_EXCL)));
    if (!replaces) return isAbsent ? -ENOENT : openInputFile(place, path, source, flags);
    if (!place.error()) return openOwn(place, nullptr, flags);
  }
  noteUseThroughProc(path);
  if (const int standard = standardDescriptor(path); standard >= 0)
    return standard == STDIN_FILENO && !changes(flags) ? openStandardInput(flags)
                                                       : copyDescriptor(standard);
  if (equal(path, "/dev/urandom") || equal(path, "/dev/random")) return wantFile(path), openNoise();
  if ((flags & (O_ACCMODE | O_CREAT | O_DIRECTORY)) == O_RDONLY) noteIfMissing(place, folder, path);
  if ((flags & O_TMPFILE) == O_TMPFILE) {
    const long descriptor =
        kernel(SYS_open, NamelessFile().path, (flags & ~O_TMPFILE) | O_CREAT, S_IRUSR | S_IWUSR);
    return noteOwnFile(descriptor, 0, flags, true), descriptor;
  }
  if (place.isFolder()) control().sawUsersFiles = true;
  if (place.kind() == Place::Own) return openOwn(place, nullptr, flags);
  if (equal(path, "/dev/null") || equal(path, "/dev/zero") || isCoverageOutput(path, false))
    return kernel(SYS_openat, folder, path, flags, mode);
  if (!(flags & O_TRUNC)) control().sawUsersFiles = true;
  const bool onlyReads = !changes(flags) && !(flags & O_CREAT);
  if (onlyReads && place.isAsGiven()) return kernel(SYS_openat, folder, path, flags, mode);
  if (place.kind() == Place::Real)
    return onlyReads ? kernel(SYS_open, place.name(), flags) : openRealFile(place, flags);
  if (place.error()) return place.error();
  return flags & O_CREAT ? openOwn(place, nullptr, flags) : -ENOENT;
}

long inspectFile(const SystemCall& call, int folder, unsigned pathArgument) {
  const char* path = call.pointer<const char>(pathArgument);
  const Place place(folder, path);
  const bool tellsSize =
      call.number != SYS_access && call.number != SYS_faccessat && call.number != SYS_faccessat2;
  SystemCall redirected = call;
  if (const int source = findInputFile(place, path); source >= 0) {
    if (control().sources[source].isAbsent) return -ENOENT;
    redirected.arguments[pathArgument] = reinterpret_cast<long>(control().sources[source].file);
    if (tellsSize) noteUse(source);
    control().openedSources |= uint64_t{1} << source;
    return redirected.run();
  }
  noteIfMissing(place, folder, path);
  if (place.kind() != Place::Own) control().sawUsersFiles = true;
  if (place.error() != -EFAULT && standardDescriptor(path) >= 0)
    return noteLookAt(standardDescriptor(path)), call.run();
  if (place.isAsGiven()) return call.run();
  if (place.kind() == Place::Missing) return place.error() ? place.error() : -ENOENT;
  if (tellsSize) noteLookAtOwnFile(place.key());
  redirected.arguments[pathArgument] = reinterpret_cast<long>(place.actual());
  return redirected.run();
}

/// `realpath` asks this of each part of a path, and takes ENOENT for the end.
long readLink(const SystemCall& call, int folder, const char* path) {
  const Place place(folder, path, Place::Links::Kept);
  if (place.kind() == Place::Own) return -EINVAL;
  const long result = place.isGone() ? -ENOENT : call.run();
  return result == -ENOENT && findInputFile(place, path) >= 0 ? -EINVAL : result;
}

long removeFile(int folder, const char* path, int flags) {
  Place place(folder, path, Place::Links::Kept);
  if (findInputFile(place, path) >= 0) return refuse("unlink", EACCES);
  if (place.kind() == Place::Missing) return place.error() ? place.error() : -ENOENT;
  if (place.isFolder() != ((flags & AT_REMOVEDIR) != 0))
    return place.isFolder() ? -EISDIR : -ENOTDIR;
  control().touchedFiles = true;
  if (place.isFolder())
    return place.kind() == Place::Own ? kernel(SYS_rmdir, place.own()) : refuse("rmdir", EACCES);
  place.markGone();
  renameOwnFile(place.key(), 0);
  // It may still be open, and only a file with a name can be opened again after a rewind.
  return place.kind() == Place::Own ? kernel(SYS_rename, place.own(), NamelessFile().path) : 0;
}

long renameFile(int fromFolder, const char* from, int toFolder, const char* to) {
  Place source(fromFolder, from, Place::Links::Kept);
  Place target(toFolder, to, Place::Links::Kept);
  if (findInputFile(source, from) >= 0 || (isInputArgument(to) && findInputFile(target, to) >= 0))
    return refuse("rename", EACCES);
  if (source.kind() == Place::Missing) return source.error() ? source.error() : -ENOENT;
  if (target.error() || source.key() == target.key()) return target.error();
  if (target.kind() != Place::Missing && source.isFolder() != target.isFolder())
    return source.isFolder() ? -ENOTDIR : -EISDIR;
  if ((target.kind() == Place::Real && target.isFolder()) ||
      (source.kind() == Place::Real &&
       (!source.isPlainFile() || source.copyFrom(source.name()) < 0)))
    return refuse("rename", EACCES);
  target.prepare();
  if (const long error = kernel(SYS_rename, source.own(), target.own()); error < 0) return error;
  source.markGone();
  if (source.isFolder()) noteLookAtOwnFiles();
  renameOwnFile(target.key(), 0);
  renameOwnFile(source.key(), target.key());
  return 0;
}

long makeFolder(const SystemCall& call, const char* path) {
  Place place(call.number == SYS_mkdirat ? static_cast<int>(call.arguments[0]) : AT_FDCWD, path,
              Place::Links::Kept);
  if (place.kind() != Place::Missing || place.error())
    return place.error() ? place.error() : -EEXIST;
  if (isCoverageOutput(path, true)) return call.run();
  place.prepare();
  return kernel(SYS_mkdir, place.own(), S_IRWXU);
}

long enterFolder(const SystemCall& call) {
  control().touchedFiles = true;
  const Place place(AT_FDCWD, call.pointer<const char>(0));
  if (place.isAsGiven()) return call.run();
  return place.kind() == Place::Missing ? -ENOENT : kernel(SYS_chdir, place.actual());
}

void locateInputFiles() {
  for (unsigned number = 0; number < control().sourceCount; ++number)
    if (const Source& source = control().sources[number]; source.channel == Channel::File)
      inputKeys[number] = Place(AT_FDCWD, source.name).key();
}

} // namespace breakpath::runtime
