// The user's program, running under LLDB with our runtime preloaded. LLDB stays behind this header.
//
// The process is stopped between calls. Whatever the program does, a run comes back with a Stop.
// A Process owns the program and lldb-server, and ends both when it dies.
#pragma once

#include "debugger/address.h"
#include "debugger/input.h"
#include "debugger/instruction.h"
#include "support/cancellation.h"

#include <array>
#include <chrono>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace breakpath::debugger {

struct LaunchOptions {
  std::filesystem::path program;
  std::vector<std::string> arguments;
  /// Besides `rand` and its kin, which the runtime always serves. They are replaced whole.
  std::vector<std::string> inputFunctions;
  /// One run that takes longer is a hang.
  std::chrono::milliseconds hangLimit{10'000};
  /// A debugged program that touches more memory than this is Lost.
  uint64_t memoryLimit = uint64_t{2} << 30;
  /// The arguments, variables and files that are input, each as long as it will ever be. Whoever
  /// changes an argument or a variable later writes it to the process.
  std::vector<InputString> strings;
};

struct Module {
  std::filesystem::path path;
  /// Added to the addresses in the file.
  uint64_t bias = 0;
  /// This thread's copy of the module's thread-local variables, if it has any.
  Address threadLocals;
};

struct Registers {
  std::array<uint64_t, 17> general{};
  uint64_t operator[](Gpr name) const { return general[static_cast<size_t>(name)]; }
  Address pc() const { return {(*this)[Gpr::Rip]}; }
  Address sp() const { return {(*this)[Gpr::Rsp]}; }
};

struct NativeFrame {
  /// The return address, in all but the innermost frame.
  Address pc;
  Address sp;
  /// The value of rbp.
  Address framePointer;
  /// The stack pointer before the call that made this frame.
  Address cfa;
};

struct Stop {
  enum Reason : uint8_t {
    Arrived,
    /// The program is about to end with status `code`. It can still be rewound.
    Exited,
    /// Signal `code` is about to end the program. It can still be inspected and rewound. Signals
    /// that the program handles or ignores are delivered and are no stops.
    Signalled,
    /// The runtime was asked to free a block twice, or something that is no block.
    DoubleFree,
    InvalidFree,
    Hung,
    Cancelled,
    /// It did what cannot be followed, or the debugger failed. `detail` says what.
    Lost,
  };
  Reason reason = Arrived;
  int code = 0;
  /// What a SIGSEGV or SIGBUS touched, or what was to be freed.
  Address faultAddress;
  std::string detail;
};

/// How much of its input the program has taken.
struct InputProgress {
  /// Standard input is a file that stdio does not buffer, so this is exact, bar a pushed-back byte.
  uint64_t standardInputOffset = 0;
  /// What `feof(stdin)` says.
  bool endOfFileFlag = false;
  /// stdio holds a byte that `ungetc` or `scanf` pushed back.
  bool hasPushedBackByte = false;
  /// How often `read` was called on standard input.
  uint64_t readCalls = 0;
  /// How often each input function was called, if at all.
  std::map<std::string, uint64_t> calls;
};

/// The process at one moment. It is immutable, and shares unchanged pages with earlier ones.
class Checkpoint {
public:
  static constexpr uint64_t pageSize = 4096;
  virtual ~Checkpoint() = default;

  /// The page that starts at `address`, or null if it was not readable. Takes nanoseconds, and
  /// stays true whatever the process has done since.
  virtual const uint8_t* page(Address address) const = 0;
  virtual bool isWritable(Address address) const = 0;
  virtual const Registers& registers() const = 0;
  virtual const InputProgress& progress() const = 0;
  /// Not if the program held a pipe, or had a signal pending.
  virtual bool canBeRestored() const { return true; }
};

/// Where the C library keeps what models need.
struct LibraryAddresses {
  Address errorNumber;
  /// The FILE objects.
  Address standardInput;
  Address standardOutput;
  Address standardError;
  /// What `__ctype_b_loc`, `__ctype_tolower_loc` and `__ctype_toupper_loc` return.
  Address characterClasses;
  Address lowerCaseTable;
  Address upperCaseTable;
  /// Of `environ`.
  Address environment;
  /// Holds the lists that `argv` and `environ` first point to.
  AddressRange vectors;
  /// Of the arguments and variables that are input, by their source. A variable's name comes first.
  std::vector<Address> strings;
  /// Of the runtime's `Openings`.
  Address openings;
};

/// A block of the program's arena that sets aside more than its size, because input decides that.
struct Reservation {
  /// How many allocations the program's arena served before it.
  uint64_t ordinal = 0;
  uint64_t bytes = 0;
};

struct ProcessStatistics {
  uint64_t stops = 0;
  uint64_t launches = 0;
  uint64_t rewinds = 0;
  /// Spent in running, looking at and rewinding the process, and the program's own part of that.
  std::chrono::nanoseconds time{0};
  std::chrono::nanoseconds nativeTime{0};
};

/// What LLDB says to a command of the user's.
struct Reply {
  std::string text;
  bool isError = false;
  /// The command may have changed the process in ways that a rewind does not undo.
  bool mayHaveChangedProcess = false;
};

class Process {
public:
  /// Starts the program and stops it once its libraries are loaded, before its own constructors.
  /// Throws UserError if it cannot.
  Process(const LaunchOptions& options, const Cancellation& cancellation);
  ~Process();

  /// The program first.
  const std::vector<Module>& modules() const;
  const LibraryAddresses& library() const;
  const ProcessStatistics& statistics() const;

  /// What the program is served from now on. Neither is part of a checkpoint.
  void setInput(const Input& input);
  void setReservations(std::span<const Reservation> reservations);

  // Being at an address when a run starts does not count as reaching it. After any Stop but
  // Arrived, Hung and Cancelled, runs give that Stop again until the process is rewound.

  /// Runs until `anchor` is reached for the `visit`th time, counted from 1, in any frame.
  Stop runTo(Anchor anchor, uint64_t visit);
  /// Runs until any of these is reached. Those of the last call that are named again stay set.
  Stop runToAny(std::span<const Address> breakpoints);
  /// Runs with no breakpoint. It is Hung if it still runs after this long.
  Stop runFor(std::chrono::milliseconds time);
  /// Runs until an instruction within `code` is about to touch `data`. Gives up, as Hung, after
  /// `patience` instructions there that touch something else. The instruction that the process is
  /// at counts, unless this same function has just arrived there.
  Stop runUntilAccess(std::span<const AddressRange> code, AddressRange data, uint64_t patience);

  const Registers& registers();
  /// The low halves of xmm0 and xmm1, and st0.
  uint64_t floatResult(unsigned index);
  unsigned __int128 longDoubleResult();
  /// Innermost first, through code of any kind, at most `limit` frames.
  std::vector<NativeFrame> backtrace(size_t limit);
  /// False if any of it is not mapped.
  bool read(Address address, std::span<uint8_t> bytes);
  bool write(Address address, std::span<const uint8_t> bytes);

  std::shared_ptr<const Checkpoint> checkpoint();
  /// Takes the process back, or forward, to `checkpoint`, after any Stop. False if that cannot be
  /// done because of state outside the process; then restart() is needed.
  [[nodiscard]] bool restore(const std::shared_ptr<const Checkpoint>& checkpoint);
  /// A new process, at the same point and with the same addresses as after the constructor.
  void restart();
  /// After restore(), for an input that had been read up to another point.
  void moveStandardInput(uint64_t offset, bool endOfFileFlag);

  /// What the program tried since this was last asked and was kept from doing, such as "connect".
  std::vector<std::string> takeRefusals();
  /// A bit for each source that the program has taken from since this was last asked.
  uint64_t takeUsedSources();
  /// The same for the sources that it has opened on any path.
  uint64_t openedSources() const;
  /// Whether it has seen standard input without moving in it since this was last asked.
  bool takeLookAtInput();
  /// Passes a command to LLDB, unless it would run or end the process. After one that may have
  /// changed the process, restore() fails until restart().
  Reply askDebugger(const std::string& command);

private:
  struct Session;
  std::unique_ptr<Session> session_;
};

} // namespace breakpath::debugger
