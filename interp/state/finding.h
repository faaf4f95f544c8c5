// What an exploration tells of, from the check to the report: bugs in the program, and reasons why
// its own work is not complete.
#pragma once

#include "debugger/input.h"
#include "frontend/location.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace breakpath::interp {

enum class BugKind : uint8_t {
  OutOfBoundsRead,
  OutOfBoundsWrite,
  NullDereference,
  UseAfterFree,
  UseAfterReturn,
  DoubleFree,
  InvalidFree,
  DivisionByZero,
  DivisionOverflow,
  OversizedLimit,
  Assertion,
  Abort,
  Crash,
  InfiniteLoop,
  SignedOverflow,
  Shift,
  Leak,
  UninitializedRead,
  OverlappingCopy,
  FormatString,
  Precondition,
};

/// As in reports.
std::string_view nameOf(BugKind kind);
std::optional<BugKind> bugKindCalled(std::string_view name);
/// The weakness that the kind is, where nothing more is known.
int cweOf(BugKind kind);

/// A bug that the process was seen to have.
struct Finding {
  struct Object {
    static constexpr const char* heapBlock = "a heap block";

    /// Such as "`seats`" or "a heap block".
    std::string name;
    uint64_t size = 0;
    /// Of a heap block, where it was allocated.
    std::optional<ir::Location> declared;
    std::optional<ir::Location> freed;
  };
  struct Call {
    std::string function;
    ir::Location location;
  };
  struct Step {
    ir::Location location;
    /// Such as "`row < 1` is false".
    std::string what;
  };
  BugKind kind = BugKind::Crash;
  int cwe = 0;
  /// In the innermost frame of the user's own source.
  ir::Location location;
  std::string message;
  std::optional<Object> object;
  /// Innermost first.
  std::vector<Call> stack;
  debugger::Input input;

  // The executor's observers add the rest.
  /// Relative to the suite.
  std::string test;
  /// Without its blanks. The bug is known by it when lines have moved.
  std::string sourceLine;
  /// The decisions on input and the calls that lead to it.
  std::vector<Step> path;
  /// If it was found in an -O0 copy: what its input does to the user's binary.
  std::string inOwnBinary;
  /// If the user has accepted it: why.
  std::string suppressedBecause;

  bool isSuppressed() const { return !suppressedBecause.empty(); }
  /// That which `location` lies in. Empty if the stack does not tell.
  std::string function() const;
  /// Where its object came from and went, such as "the block is freed here".
  std::vector<Step> notes() const;
};

/// What a run needs as input besides what it has: a new string of this channel, or with none, a
/// greater default size. A string of no size has the default size, and may be absent. The size of
/// arguments is their number.
struct WantedInput {
  std::optional<debugger::Channel> channel;
  std::string name;
  uint64_t size = 0;
};

/// A reason why some inputs were not followed.
struct Incompleteness {
  enum Kind : uint8_t {
    ConcretizedValue,
    SolverGaveUp,
    Divergence,
    UnconfirmedFinding,
    UninitializedValue,
    Hang,
    Unsupported,
    Limit,
    MissingJob,
    SourceMismatch,
    Unchecked,
    NarrowInput,
  };
  /// As in reports.
  static constexpr auto kindNames = std::to_array<std::string_view>(
      {"fixed-value", "solver", "divergence", "unconfirmed-finding", "uninitialized-value", "hang",
       "unsupported", "limit", "missing-job", "source-mismatch", "unchecked", "narrow-input"});

  Kind kind = Unsupported;
  std::string message;
  std::optional<ir::Location> location;
  /// Of NarrowInput.
  std::optional<WantedInput> wanted;

  /// Reasons with the same key are told once. Divergences on one line mostly have one cause.
  using Key = std::tuple<Kind, std::string, std::string, uint32_t>;
  Key key() const {
    return {kind, kind == Divergence ? "" : message, location ? location->file : "",
            location ? location->caret.line : 0};
  }
};

} // namespace breakpath::interp
