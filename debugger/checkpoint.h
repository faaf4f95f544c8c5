// What can be known of the process without holding it: its modules, frames and memory at one
// moment.
#pragma once

#include "debugger/instruction.h"

#include <array>
#include <filesystem>
#include <map>

namespace breakpath::debugger {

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
  /// As in "2.36".
  std::string version;
};

/// A block of the program's arena that sets aside more than its size, because input decides that.
struct Reservation {
  /// How many allocations the program's arena served before it.
  uint64_t ordinal = 0;
  uint64_t bytes = 0;
};

} // namespace breakpath::debugger
