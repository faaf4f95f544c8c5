#include "debugger/runtime/overlay.h"

#include <cerrno>
#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

namespace breakpath::runtime {
namespace {

constexpr char ownFolder[] = "/files";

uint64_t namelessFiles;
/// Nothing need be looked up in the scratch folder before the first change.
bool hasChanges;
/// By descriptor of a real folder: how far the program's own entries in it have been listed.
int64_t listedUpTo[maxDescriptors];

char* endOf(char* text) {
  while (*text) ++text;
  return text;
}

char* appendHex(char* end, uint64_t number) {
  for (int shift = 60; shift >= 0; shift -= 4) *end++ = "0123456789abcdef"[number >> shift & 15];
  *end = 0;
  return end;
}

uint64_t hashOf(const char* text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (; *text; ++text) hash = (hash ^ static_cast<uint8_t>(*text)) * 0x100000001b3;
  return hash;
}

char* startWithScratch(char* path, const char* part) {
  return copyText(copyText(path, control().scratchFolder, sizeof control().scratchFolder), part,
                  16);
}

/// The file whose being there says that the real one is gone.
struct Mark {
  explicit Mark(const char* name) { appendHex(startWithScratch(path, "/gone-"), hashOf(name)); }
  bool exists() const { return hasChanges && kernel(SYS_access, path, F_OK) == 0; }
  char path[sizeof(Control::scratchFolder) + 32];
};

/// Turns a path of the kernel's into the one that the program knows. True if it is the program's
/// own.
bool disguise(char* path) {
  const char* rest = after(path, control().scratchFolder);
  rest = rest ? after(rest, ownFolder) : nullptr;
  if (rest) copyText(path, *rest ? rest : "/", PATH_MAX);
  return rest != nullptr;
}

long pathOfDescriptor(int descriptor, char* path) {
  if (descriptor == AT_FDCWD) return kernel(SYS_getcwd, path, PATH_MAX);
  if (descriptor < 0 || descriptor >= maxDescriptors) return -EBADF;
  char link[32];
  char* end = copyText(link, "/proc/self/fd/", sizeof link);
  for (int unit = 1000; unit > 0; unit /= 10)
    if (descriptor >= unit || unit == 1) *end++ = static_cast<char>('0' + descriptor / unit % 10);
  *end = 0;
  const long size = kernel(SYS_readlink, link, path, PATH_MAX - 1);
  if (size < 0) return -EBADF;
  path[size] = 0;
  return *path == '/' ? size : -ENOTDIR;
}

/// Keeps the entries for whose whole name `isWanted` holds. Gives their size.
template <typename IsWanted>
long filterEntries(char* entries, long size, char* folder, IsWanted isWanted) {
  char* end = endOf(folder);
  long kept = 0;
  for (long offset = 0, length = 0; offset < size; offset += length) {
    const auto* entry = reinterpret_cast<const dirent64*>(entries + offset);
    length = entry->d_reclen;
    copyText(copyText(end, end[-1] == '/' ? "" : "/", 2), entry->d_name, NAME_MAX + 1);
    if (!isWanted(folder)) continue;
    for (long at = 0; at < length; ++at) entries[kept++] = entries[offset + at];
  }
  *end = 0;
  return kept;
}

void empty(int parent, const char* name) {
  const long folder = kernel(SYS_openat, parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  alignas(dirent64) char entries[1024];
  for (long size; (size = kernel(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
    for (long offset = 0; offset < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries + offset);
      offset += entry->d_reclen;
      if (equal(entry->d_name, ".") || equal(entry->d_name, "..") ||
          kernel(SYS_unlinkat, folder, entry->d_name, 0) != -EISDIR)
        continue;
      empty(static_cast<int>(folder), entry->d_name);
      kernel(SYS_unlinkat, folder, entry->d_name, AT_REMOVEDIR);
    }
  }
  kernel(SYS_close, folder);
}

} // namespace

NamelessFile::NamelessFile() { appendHex(startWithScratch(path, "/"), ++namelessFiles); }

Place::Place(int folder, const char* path, Links links) {
  char* name = startWithScratch(path_, ownFolder);
  rootLength_ = name - path_;
  error_ = kernel(SYS_faccessat, folder, path, F_OK);
  if (error_ != -EFAULT && error_ != -ENAMETOOLONG) {
    error_ = !*path ? -ENOENT : *path == '/' ? 0 : pathOfDescriptor(folder, name);
    if (error_ > 0) error_ = 0, isAsGiven_ = !disguise(name);
    if (equal(name, "/")) *name = 0;
    char rest[PATH_MAX];
    copyText(rest, path, sizeof rest);
    if (error_ == 0) error_ = walk(rest, links);
  }
  if (error_ != 0) kind_ = Missing;
}

void Place::look() {
  struct stat real, mine;
  isGone_ = Mark(name()).exists();
  const bool isReal = !isGone_ && kernel(SYS_lstat, *name() ? name() : "/", &real) == 0;
  // A folder of ours may only be there to hold what was made in the real one.
  const bool isOwn =
      hasChanges && kernel(SYS_lstat, own(), &mine) == 0 && !(isReal && S_ISDIR(real.st_mode));
  kind_ = isOwn ? Own : isReal ? Real : Missing;
  mode_ = isOwn ? mine.st_mode : isReal ? real.st_mode : 0;
  isAsGiven_ &= !isOwn && !isGone_;
}

long Place::walk(char* rest, Links links) {
  constexpr int mostLinks = 40;
  char* const start = path_ + rootLength_;
  if (!isAsGiven_) look();
  for (int followed = 0, at = 0; true;) {
    const bool hasSlash = rest[at] == '/';
    while (rest[at] == '/') ++at;
    if (kind_ == Missing && rest[at]) return -ENOENT;
    if (kind_ != Missing && hasSlash && !S_ISDIR(mode_)) return -ENOTDIR;
    if (!rest[at]) break;
    char* const parentEnd = endOf(start);
    char* end = parentEnd;
    for (*end++ = '/'; rest[at] && rest[at] != '/'; *end++ = rest[at++])
      if (end - start >= PATH_MAX - 1) return -ENAMETOOLONG;
    *end = 0;
    if (equal(parentEnd, "/..")) {
      for (end = parentEnd; end > start;)
        if (*--end == '/') break;
      *end = 0;
    } else if (equal(parentEnd, "/.")) {
      *parentEnd = 0;
    }
    look();
    if (!S_ISLNK(mode_) || (!rest[at] && links == Links::Kept)) continue;
    char target[PATH_MAX];
    const long size = kernel(SYS_readlink, start, target, sizeof target - 1);
    if (size <= 0 || ++followed > mostLinks) return -ELOOP;
    target[size] = 0;
    // Through /proc, a descriptor leads to a file whose name may be gone.
    if (after(target, control().scratchFolder)) noteLookAtOwnFiles();
    isAsGiven_ &= !disguise(target);
    copyText(endOf(target), rest + at, sizeof target - size);
    copyText(rest, target, PATH_MAX);
    at = 0;
    *(*rest == '/' ? start : parentEnd) = 0;
    look();
  }
  if (!*start) copyText(start, "/", 2);
  return 0;
}

uint64_t Place::key() const { return error_ ? 0 : hashOf(name()); }

void Place::prepare() {
  hasChanges = control().touchedFiles = true;
  for (char* at = path_ + rootLength_; *at; ++at) {
    if (*at != '/') continue;
    *at = 0;
    kernel(SYS_mkdir, path_, S_IRWXU);
    *at = '/';
  }
}

long Place::copyFrom(const char* file) {
  constexpr long largest = 64 << 20;
  const long from = kernel(SYS_open, file, O_RDONLY);
  if (from < 0) return from;
  prepare();
  const long to = kernel(SYS_open, own(), O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  long copied = to < 0 ? to : 1;
  if (kernel(SYS_lseek, from, 0, SEEK_END) >= largest) copied = -EFBIG;
  kernel(SYS_lseek, from, 0, SEEK_SET);
  while (copied > 0) copied = kernel(SYS_sendfile, to, from, 0, largest);
  kernel(SYS_close, from);
  kernel(SYS_close, to);
  if (copied < 0) return kernel(SYS_unlink, own()), copied;
  kind_ = Own;
  return 0;
}

void Place::markGone() {
  struct stat real;
  if (kernel(SYS_lstat, name(), &real) != 0) return;
  hasChanges = control().touchedFiles = true;
  kernel(SYS_close, kernel(SYS_open, Mark(name()).path, O_CREAT | O_WRONLY, S_IRUSR | S_IWUSR));
}

long nameWorkingFolder(const SystemCall& call) {
  char path[PATH_MAX];
  if (!hasChanges || pathOfDescriptor(AT_FDCWD, path) < 0 || !disguise(path)) return call.run();
  const long size = endOf(path) - path + 1;
  if (size > call.arguments[1]) return -ERANGE;
  copyText(call.pointer<char>(0), path, size);
  return size;
}

long listFolder(const SystemCall& call) {
  const auto descriptor = static_cast<int>(call.arguments[0]);
  char path[sizeof(Control::scratchFolder) + PATH_MAX + NAME_MAX];
  char* const name = startWithScratch(path, ownFolder);
  if (!hasChanges || pathOfDescriptor(descriptor, name) < 0 || disguise(name)) return call.run();
  char* entries = call.pointer<char>(1);
  long size = 0;
  while ((size = call.run()) > 0) {
    listedUpTo[descriptor] = 0;
    size =
        filterEntries(entries, size, name, [](const char* each) { return !Mark(each).exists(); });
    if (size > 0) break;
  }
  if (size != 0) return size;
  const long own = kernel(SYS_open, path, O_RDONLY | O_DIRECTORY);
  if (own < 0) return 0;
  kernel(SYS_lseek, own, listedUpTo[descriptor], SEEK_SET);
  while ((size = kernel(SYS_getdents64, own, entries, call.arguments[2])) > 0) {
    size = filterEntries(entries, size, name, [](const char* each) {
      struct stat real;
      return kernel(SYS_lstat, each, &real) != 0 || Mark(each).exists();
    });
    if (size > 0) break;
  }
  listedUpTo[descriptor] = kernel(SYS_lseek, own, 0, SEEK_CUR);
  kernel(SYS_close, own);
  return size;
}

void emptyScratchFolder() { empty(AT_FDCWD, control().scratchFolder); }

} // namespace breakpath::runtime
