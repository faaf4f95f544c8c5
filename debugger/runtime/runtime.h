// What the parts of the preloaded runtime share.
//
// It lives inside the user's program, beside any sanitizer, and much of it runs in a signal
// handler. So it makes its own system calls, leaves errno alone and avoids the C library. Its
// variables are ordinary memory, and are rewound with the program's.
#pragma once

#include "debugger/runtime/protocol.h"

#include <optional>

#include <sys/syscall.h>
#include <ucontext.h>

#define BREAKPATH_EXPORT extern "C" __attribute__((visibility("default")))

#pragma GCC visibility push(hidden)

// From stubs.S.
extern "C" {
/// The one place from which the filter lets every system call pass. Errors are negative.
long breakpathSystemCall(long number, long, long, long, long, long, long);
void breakpathAfterSystemCall();
void breakpathSignalReturn();
void breakpathServeInput();
[[noreturn]] void breakpathStop(breakpath::runtime::Event event, uint64_t detail);
void breakpathPause(breakpath::runtime::Event event);
}

namespace breakpath::runtime {

inline constexpr uint64_t pageSize = 4096;
constexpr uint64_t pageFloor(uint64_t address) { return address & ~(pageSize - 1); }
constexpr uint64_t pageCeiling(uint64_t address) { return pageFloor(address + pageSize - 1); }

template <typename... Arguments>
long kernel(long number, Arguments... arguments) {
  const long words[7] = {(long)arguments...};
  return breakpathSystemCall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

/// A system call of the program's that the filter stopped.
struct SystemCall {
  long number;
  long arguments[6];
  ucontext_t& context;

  long run() const {
    const long* words = arguments;
    return breakpathSystemCall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
  }
  template <typename T>
  T* pointer(unsigned index) const {
    return reinterpret_cast<T*>(arguments[index]);
  }
};

struct CodeRange {
  uint64_t begin, end;
  bool contains(uint64_t address) const { return begin <= address && address < end; }
};

// debugged.cpp or replayed.cpp, whichever this library was made from.
bool isDebugged();
/// Has the kernel note which pages of a large range are written, if it can.
void trackWrites(uint64_t address, uint64_t size);
/// Whether the program may really write `path`, or make it as a folder.
bool isCoverageOutput(const char* path, bool folder);

// start.cpp
Control& control();
bool isStarted();
/// Does all that both kinds of run need, but for the filter.
void start(char** environment);
[[noreturn]] void failToStart(const char* step, long error);
void passTurn();
/// False if breakpath is gone.
bool awaitTurn();
CodeRange moduleHolding(uint64_t address);
CodeRange libraryCode();
CodeRange loaderCode();

// inputs.cpp
Consumption& consumption();
void unbufferStandardInput();
void bufferStandardInput();
extern "C" uint64_t breakpathNextInput(unsigned function);

// strings.cpp
void describeStrings(char** arguments, char** environment);
/// Gives each a block of its exact size, whose ends a sanitizer guards.
void moveStringsToHeap(char** arguments, char** environment);
/// Whether this very pointer is an argument that is input.
bool isInputArgument(const char* text);
void setInputArgument(unsigned source, const char* text);
void noteUseOfStrings(Channel channel);

// descriptors.cpp
Openings& openings();
Opening openingOf(long descriptor);
void setOpening(long descriptor, Opening opening);
long openSource(unsigned source, Opening::Kind kind, int flags);
/// Anew, from its start.
long openStandardInput(int flags);
long copyDescriptor(int descriptor);
void noteUse(unsigned source);
/// Does nothing unless the descriptor is standard input.
void noteLookAt(long descriptor);
/// Notes the source that a call takes from, if there is one.
void noteUseBy(const SystemCall& call);
/// After a call that may have copied or closed one.
void followDescriptors(const SystemCall& call, long result);
/// Whether it is `fstat`, in any spelling.
bool inspectsDescriptor(const SystemCall& call);

// sockets.cpp
/// Nothing if the call is not about a socket of ours.
std::optional<long> serveSocket(const SystemCall& call);

// clock.cpp
long sleepAtOnce(const SystemCall& call);
long waitWithoutDelay(const SystemCall& call);
long fillWithNoise(uint8_t* bytes, uint64_t size);
void disguiseProcessNumber();
void rewindClock();

// filter.cpp
/// `sanitizer` is an address in one, or zero. A sanitizer makes its own system calls and runs its
/// symbolizer, so beside one, code outside the C library is only kept from the network. In the
/// fuzzer, which has no symbolizer, that holds for the sanitizer alone.
void installFilter(uint64_t sanitizer);
/// From now on, calls on this descriptor are stopped even if they are harmless.
void watchDescriptor(long descriptor);
bool isWatchedCall(long number);

// system_calls.cpp
long serve(const SystemCall& call);
/// Makes it look as if the program had called breakpathStop, so that its stack can be unwound.
long stopAfterReturn(const SystemCall& call, Event event, long detail = 0);
/// Reports `name`, and gives the negated `error`.
long refuse(const char* name, int error);

// files.cpp
long openFile(int folder, const char* path, int flags, int mode);
long inspectFile(const SystemCall& call, int folder, unsigned pathArgument);
long readLink(const SystemCall& call, int folder, const char* path);
long removeFile(int folder, const char* path, int flags);
long renameFile(int fromFolder, const char* from, int toFolder, const char* to);
long makeFolder(const SystemCall& call, const char* path);
long enterFolder(const SystemCall& call);
/// Before the program can change its working folder.
void locateInputFiles();

// overlay.cpp
long nameWorkingFolder(const SystemCall& call);
long listFolder(const SystemCall& call);
void emptyScratchFolder();

// own_files.cpp. A file is known by the key of its Place, and zero is none.
void noteOwnFile(long descriptor, uint64_t key, int flags, bool isEmpty);
void notePipe(const int* ends);
void renameOwnFile(uint64_t from, uint64_t to);
void noteLookAtOwnFile(uint64_t key);
void noteLookAtOwnFiles();
void noteSeekInOwnFile(long descriptor);
void noteUseOfOwnFiles(const SystemCall& call);

// signals.cpp
long setSignalAction(const SystemCall& call);
long setSignalMask(const SystemCall& call);
long setSignalStack(const SystemCall& call);
long awaitSignal(const SystemCall& call);
long sendSignal(const SystemCall& call);

// allocator.cpp
void mapArenas();

// A sanitizer would check the C library's string functions against its shadow of our stack.

/// What follows `prefix` in `text`, or null if it does not start so.
constexpr const char* after(const char* text, const char* prefix) {
  for (; *prefix; ++text, ++prefix)
    if (*text != *prefix) return nullptr;
  return text;
}
constexpr bool equal(const char* left, const char* right) {
  const char* rest = after(left, right);
  return rest && !*rest;
}
consteval unsigned numberOf(const char* servedFunction) {
  unsigned number = 0;
  while (!equal(servedFunctions[number], servedFunction)) ++number;
  return number;
}
/// Copies as much as fits, and gives the new end.
inline char* copyText(char* to, const char* from, uint64_t room) {
  for (; *from && room > 1; --room) *to++ = *from++;
  *to = 0;
  return to;
}

} // namespace breakpath::runtime

#pragma GCC visibility pop
