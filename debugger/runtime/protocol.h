// What breakpath and its preloaded runtime agree on.
//
// They share one `Control`, which is no part of a checkpoint, and a socket on which each sends a
// single byte when it is the other's turn:
//
//   runtime: the modules are described.   breakpath: the patches are ready.
//
// A replayed program then runs. A debugged one stays behind as a pristine parent, and for each
// further byte ends its last child and forks a new one, which answers and waits for the debugger.
#pragma once

#include "debugger/channel.h"
#include "debugger/runtime/harness_names.h"

#include <cstdint>

namespace breakpath::runtime {

using debugger::Channel;
using debugger::mostConnections;

inline constexpr int channelDescriptor = 3;
inline constexpr int controlDescriptor = 4;

/// An environment variable that breakpath overrides is handed on with this before its name.
inline constexpr char savedVariablePrefix[] = "BREAKPATH_SAVED_";

/// In a debugged process, nothing from here to `privateEnd` is the program's.
inline constexpr uint64_t controlAddress = 0x2200'0000'0000;
inline constexpr uint64_t privateEnd = 0x2201'0000'0000;

/// Below this size, comparing pages is cheaper than having the kernel note each first write.
inline constexpr uint64_t smallestTrackedSize = 256 << 10;

/// The clocks start here. They advance by each sleep, and by a tick after each reading.
inline constexpr int64_t startSeconds = 1'700'000'000;
inline constexpr int64_t clockTickNanoseconds = 1'000'000;
inline constexpr int processId = 4'200'000;

/// The objects of a harness are served byte by byte, as results of this function.
inline constexpr char objectFunction[] = "klee_make_symbolic";
inline constexpr char nondetPrefix[] = "__VERIFIER_nondet_";
/// These are input only if they are named. A reading takes one result, or two with a fraction.
inline constexpr const char* clockFunctions[] = {"time", "gettimeofday", "clock_gettime", "clock"};

/// If it is named, each result says whether a `malloc`, `calloc` or `realloc` of the program fails.
inline constexpr char allocationFunction[] = "allocation fails";

#define BREAKPATH_NAME(name) #name,
#define BREAKPATH_NONDET_NAME(type) "__VERIFIER_nondet_" #type,
/// The first input functions, in this order.
inline constexpr const char* servedFunctions[] = {
    "rand",         "random",
    "lrand48",      "mrand48",
    "rand_r",       "time",
    "gettimeofday", "clock_gettime",
    "clock",        allocationFunction,
    objectFunction, BREAKPATH_NONDET_TYPES(BREAKPATH_NONDET_NAME)};
inline constexpr const char* harnessActions[] = {BREAKPATH_HARNESS_ACTIONS(BREAKPATH_NAME)};
#undef BREAKPATH_NAME
#undef BREAKPATH_NONDET_NAME
inline constexpr unsigned maxInputFunctions = 128;

inline constexpr unsigned maxSources = 64;
/// Stands for standard input where it was opened once more, as `/dev/stdin`.
inline constexpr unsigned standardInputSource = maxSources;
inline constexpr unsigned maxOwnFiles = 64;
inline constexpr int maxDescriptors = 1024;
inline constexpr unsigned inputPermissions = 0644;
/// At the other end of every connection, as a `sockaddr_in`: port 49152 of 127.0.0.1.
inline constexpr uint8_t peerAddress[16] = {2, 0, 0xc0, 0, 127, 0, 0, 1};

/// One of the input's strings.
struct Source {
  Channel channel;
  bool isAbsent;
  /// What the program calls a variable or a file, and where its contents or those of a connection
  /// really are.
  char name[4096], file[4096];
};

/// What a descriptor leads to. Copies of a descriptor have the same.
struct Opening {
  enum Kind : uint8_t { None, Socket, File, Connection, OwnFile };
  /// A file is partial if it started with bytes that the program did not write.
  enum Flag : uint8_t { Reads = 1, Writes = 2, Appends = 4, IsPipe = 8, IsPartial = 16 };

  Kind kind;
  /// Of an own file.
  uint8_t flags;
  /// Or the number of an own file: a pipe, or a file that the program has written to.
  uint16_t source;
  /// Counts from one.
  uint32_t serial;

  bool isInput() const { return kind == File || kind == Connection; }
};

/// Lies in the process's ordinary memory, so that it is rewound.
struct Openings {
  uint32_t count, connections;
  Opening descriptors[maxDescriptors];
};

/// Why the runtime stopped the process. It is in rdi, and a detail is in rsi.
enum class Event : uint64_t {
  Started,
  RemoteCallsDone,
  Exit,
  Kill,
  DoubleFree,
  InvalidFree,
  Fork,
  Thread,
  Exec
};

/// Lies in the process's ordinary memory, so that it is rewound.
struct Consumption {
  uint64_t readCalls;
  uint64_t calls[maxInputFunctions];
};

/// In the order in which `breakpathResume` pops it.
struct alignas(16) ResumeFrame {
  uint8_t floatState[512];
  /// In DWARF's order. rsp is skipped.
  uint64_t general[16];
  uint64_t pc, codeSegment, flags, sp, stackSegment;
};

/// Pages within a 32-bit jump of some code: input functions' stubs, trampolines, and their data.
struct NearPages {
  static constexpr uint64_t stubs = 0, trampolines = 4096, data = 8192, size = 12288;
};

/// What the runtime found out at its start.
struct Description {
  struct Module {
    char path[4096];
    uint64_t bias, threadLocals;
  };
  static constexpr unsigned maxModules = 512;

  uint64_t nearPages[2];
  uint64_t serveInput, resume, resumeEnd, makeRemoteCalls, stopped;
  uint64_t consumption, openings, threadPointer;
  /// Where `environ` is, where the lists of arguments and variables begin and end, and where those
  /// are that are sources.
  uint64_t environment, vectors[2], strings[maxSources];
  uint64_t errorNumber, streams[3], characterClasses, lowerCaseTable, upperCaseTable;
  char libraryVersion[32];
  /// Descriptors from here on are the runtime's. The first is a copy of standard input.
  int firstOwnDescriptor;
  bool replacesAllocator;
  unsigned moduleCount;
  Module modules[maxModules];
};

struct Patch {
  uint64_t address;
  uint8_t size;
  uint8_t bytes[23];
};

/// A system call that puts the kernel's state back.
struct RemoteSystemCall {
  int64_t number;
  uint64_t arguments[6];
  int64_t expected;
};

/// As the kernel has them.
struct SignalAction {
  uint64_t handler, flags, restorer, mask;
  bool operator==(const SignalAction&) const = default;
};
struct SignalStack {
  uint64_t base, flags, size;
  bool operator==(const SignalStack&) const = default;
};

struct Control {
  static constexpr unsigned maxPatches = 256, maxRemoteCalls = 4096, maxRefusals = 64;
  static constexpr uint64_t maxResults = 1 << 22, maxReservations = 1 << 20;
  static constexpr int signalCount = 64;
  /// As `childStatus`: the fork server has lost the run, which must be made again.
  static constexpr int lostRun = -1;

  ResumeFrame resume;

  // Written by breakpath.
  int supervisor;
  bool attached;
  /// A replayed program waits, and for each further byte runs a fork of itself and then answers.
  bool isForkServer;
  /// This many variables at the start of the environment are not the user's.
  unsigned ownVariables;
  char scratchFolder[2048];
  /// Empty but in the fuzzer, which may write there. It ends with a slash.
  char fuzzerFolder[2048];
  unsigned patchCount;
  Patch patches[maxPatches];
  struct {
    uint64_t first, count;
    bool isNamed;
  } resultsOf[maxInputFunctions];
  unsigned sourceCount;
  uint64_t reservationCount;
  unsigned remoteCallCount;

  // Written by the runtime.
  int child;
  int childStatus;
  /// The step that the runtime's start failed at, and its errno.
  char failure[64];
  int failureCode;
  bool touchedMappings, touchedFiles, touchedSignals;
  /// It has opened or asked after a file that is neither input nor its own.
  bool sawUsersFiles;
  /// A bit for each source that the program has taken from.
  uint64_t usedSources;
  /// The same for those that it has ever opened or asked after.
  uint64_t openedSources;
  /// A bit for each own file that it has looked at, and for each that it has only added to.
  uint64_t seenOwnFiles, writtenOwnFiles;
  /// It has seen standard input without moving in it, or has made itself a way to.
  bool lookedAtInput;
  /// The first file that it has wanted to read and that could be input: see
  /// Process::takeWantedFile.
  char wantedFile[4096];
  /// The descriptors that have a filter, which no rewind takes away.
  bool isWatched[maxDescriptors];
  /// A sanitizer ends the process without the C library.
  bool exitedThroughLibrary;
  SignalAction actions[signalCount + 1];
  SignalStack signalStack;
  unsigned refusalCount;
  char refusals[maxRefusals][32];
  Description description;

  // Large, and touched only as far as they are used.
  Source sources[maxSources];
  RemoteSystemCall remoteCalls[maxRemoteCalls];
  char remoteCallData[1 << 20];
  uint64_t results[maxResults];
  /// Sorted by ordinal.
  struct {
    uint64_t ordinal, bytes;
  } reservations[maxReservations];
};

} // namespace breakpath::runtime
