// What the interpreter tells of: bugs in the program, and reasons for incompleteness in its own
// work.
#pragma once

#include "debugger/input.h"
#include "frontend/program.h"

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
};

/// As in reports.
std::string_view nameOf(BugKind kind);
/// The weakness that the kind is, where nothing more is known.
int cweOf(BugKind kind);

struct Finding {
  struct Object {
    /// Such as "`seats`" or "a heap block".
    std::string name;
    uint64_t size = 0;
    std::optional<ir::Place> declared;
  };
  struct Call {
    std::string function;
    ir::Place place;
  };

  BugKind kind = BugKind::Crash;
  int cwe = 0;
  /// In the innermost frame of the user's own source.
  ir::Place place;
  std::string message;
  std::optional<Object> object;
  /// Innermost first.
  std::vector<Call> stack;
  debugger::Input input;
};

/// Why some inputs were not followed.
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
  };

  Kind kind = Unsupported;
  std::string what;
  std::optional<ir::Place> place;
};

} // namespace breakpath::interp
