// The user's program, running under LLDB with our runtime preloaded. LLDB stays behind this header.
//
// The process is stopped between calls. Whatever the program does, a run comes back with a Stop.
// A Process owns the program and lldb-server, and ends both when it dies.
#pragma once

#include "debugger/checkpoint.h"
#include "debugger/launch/options.h"
#include "support/cancellation.h"

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace breakpath::debugger {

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
  /// Whether it has looked, on any path, at a file that is neither input nor its own.
  bool sawUsersFiles() const;
  /// Whether it has seen standard input without moving in it since this was last asked.
  bool takeLookAtInput();
  /// A bit for each of its own files that it has looked at, or written, since the last call.
  uint64_t takeSeenOwnFiles();
  uint64_t takeWrittenOwnFiles();
  /// The first file since this was last asked that it has looked for in vain, that an input
  /// argument names, or that gives random bytes. Empty if there is none.
  std::string takeWantedFile();
  /// Passes a command to LLDB, unless it would run or end the process. After one that may have
  /// changed the process, restore() fails until restart().
  Reply askDebugger(const std::string& command);

private:
  struct Session;
  std::unique_ptr<Session> session_;
};

} // namespace breakpath::debugger
