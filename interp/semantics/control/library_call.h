// How the model of a library function is called.
//
// A model does to the path's memory what the real function will do when the process is
// synchronized. It checks the buffers that it touches, and builds formulas where it can instead of
// forking. Like any node, it makes its decisions before it changes anything. A function without a
// model runs natively.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// One call of a library function, from the innermost frame's Call node.
class LibraryCall {
public:
  LibraryCall(ExecutionContext& path, const ir::Function& function);

  ExecutionContext& path;
  const ir::Function& function;

  size_t size() const { return arguments_.size(); }
  /// The trace is told which arguments a model looks at, so that the others do not keep paths
  /// apart.
  const Value& operator[](size_t index) const {
    path.noteUse(call_.arguments[index].value);
    return arguments_[index];
  }
  ir::Type typeOf(size_t index) const { return call_.arguments[index].passing.type; }
  /// An argument as a number of this width.
  Term integer(size_t index, unsigned width) const;
  /// An argument as a `size_t`.
  Value length(size_t index) const;
  /// Whether a pointer is surely to this address.
  bool is(size_t index, debugger::Address address) const;

  bool resultIsUsed() const { return path.frame().node().result != ir::none; }
  /// Extends or truncates a signed number to the type that the caller expects.
  Value result(Term number) const;
  Value result(int64_t number) const { return result(path.constant(number, 64)); }

  /// Sets `errno` for the inputs that meet `when`.
  void setErrorNumber(Term when, int number) const;

private:
  const ir::Call& call_;
  std::vector<Value> arguments_;
};

/// Gives nothing, having changed nothing, if the call should run natively after all.
using Model = std::optional<Value> (*)(LibraryCall& call);

/// What a function that runs natively does with the memory that its arguments reach.
enum class Exposure : uint8_t {
  /// Nothing that the program can notice.
  None,
  /// It reads it, and neither uses nor changes any state of the library but `errno`.
  Pure,
  Reads,
  /// It goes on using it in later calls.
  Keeps,
};

struct LibraryFunction {
  /// Symbols, separated by spaces.
  std::string_view names;
  /// For docs/library.md.
  std::string_view summary;
  /// A call with fewer arguments runs natively.
  unsigned arity = 0;
  Model model = nullptr;
  /// Without one, the static pass assumes the worst.
  std::optional<taint::LibraryEffect> effect;
  Exposure exposure = Exposure::Reads;
  /// After it has run natively. Gives the result that the program gets.
  Value (*afterwards)(LibraryCall& call, const Value& result) = nullptr;
};

std::optional<Value> applyModel(ExecutionContext& path, const Routine& callee);

/// For the model of the innermost frame's call, which runs again now that its callback has
/// returned.
void keepCallbackResult(ExecutionContext& path, const Value& result, unsigned width);

/// The next result of an input function, as a variable of this width.
Term takeResult(ExecutionContext& path, const std::string& function, unsigned width);

/// Whether the compiler did the work itself, or called another function instead.
bool isExpandedInPlace(const LibraryCall& call);
bool isCompiledByGcc(const LibraryCall& call);
/// For a `_chk` spelling, which aborts for the inputs that meet `lacksRoom`.
void checkFortified(LibraryCall& call, Term lacksRoom);

/// Goes on with only the inputs that meet `condition`. With none, the path ends without a test.
void assume(ExecutionContext& path, Term condition);

} // namespace breakpath::interp
