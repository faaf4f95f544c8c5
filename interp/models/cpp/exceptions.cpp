#include "interp/models/cpp/exceptions.h"

#include "interp/models/cpp/type_info.h"
#include "interp/models/stdlib/allocation.h"
#include "interp/semantics/context/checks.h"
#include "interp/semantics/context/library_state.h"
#include "interp/semantics/control/frames.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/values/objects.h"
#include "interp/semantics/values/pointers.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace breakpath::interp {
namespace {

/// It begins with the number of owners, which `std::exception_ptr` adds to.
constexpr uint64_t headerSize = 128;
constexpr ir::Type countType{ir::Type::Integer, 32};

struct Exception {
  Value object;
  Value destructor;
  /// What the handler that takes it gets.
  Value caught;
  uint64_t type = 0;
  uint64_t handlers = 0;
  bool isInFlight = true;
};

/// The path's exceptions, oldest first. Those that the process has disposed of are left out.
class Exceptions {
public:
  explicit Exceptions(ExecutionContext& path) : path_(path) {
    for (uint64_t at = 1, count = note(0, 0).get().bits; at <= count; ++at) {
      const auto field = [&](uint64_t index) { return note(at, index).get(); };
      if (extentOf(path, field(0).object).isAlive)
        all.push_back(
            {field(0), field(1), field(2), field(3).bits, field(4).bits, field(5).bits != 0});
    }
  }

  void save() const {
    path_.state.memory.forget(Note::area(Note::Exceptions), uint64_t{1} << 32);
    uint64_t at = 0;
    for (const Exception& each : all) {
      ++at;
      uint64_t index = 0;
      for (const Value& field : {each.object, each.destructor, each.caught, Value{each.type},
                                 Value{each.handlers}, Value{each.isInFlight}})
        note(at, index++).set(field);
    }
    note(0, 0).set(Value{at});
  }

  Exception& inFlight() {
    return latest([](const Exception& each) { return each.isInFlight; });
  }
  Exception& beingHandled() {
    return latest([](const Exception& each) { return each.handlers > 0; });
  }

  std::vector<Exception> all;

private:
  Note note(uint64_t exception, uint64_t field) const {
    return {path_, Note::Exceptions, 0, exception * 8 + field};
  }

  template <typename Predicate>
  Exception& latest(Predicate matches) {
    const auto found = std::find_if(all.rbegin(), all.rend(), matches);
    if (found == all.rend()) throw NeedsNativeRun{"an exception that native code threw"};
    return *found;
  }

  ExecutionContext& path_;
};

bool wasCalledByMachine(const State& state, size_t depth) {
  return depth == 0 || state.frames[depth - 1]->awaits != Frame::Awaits::Nothing;
}

Value headerOf(ExecutionContext& path, const Value& object) {
  return advance(path, object, {headerSize}, -1);
}

void unwind(ExecutionContext& path) {
  size_t depth = path.state.frames.size() - 1;
  for (; path.state.frames[depth]->call().landing == ir::none; --depth)
    if (wasCalledByMachine(path.state, depth)) throw NeedsNativeRun{"an exception"};
  while (path.state.frames.size() > depth + 1) popFrame(path);
  Frame& frame = path.frame();
  frame.pc = frame.call().landing;
  frame.callsBack = false;
  frame.hasLanded = true;
}

std::optional<Value> modelAllocate(LibraryCall& call) {
  return allocateException(call, call.length(0).bits);
}

std::optional<Value> modelThrow(LibraryCall& call) {
  const uint64_t type = plainAddress(call.path, call[1]);
  const Value object = withObject(call.path, call[0]);
  expectHandler(call.path, type, object);
  throwException(call.path, object, type, call[2]);
  return Value{};
}

std::optional<Value> rethrow(LibraryCall& call) {
  Exceptions exceptions(call.path);
  Exception& current = exceptions.beingHandled();
  expectHandler(call.path, current.type, current.object);
  current.isInFlight = true;
  current.caught = current.object;
  exceptions.save();
  return unwind(call.path), Value{};
}

std::optional<Value> resume(LibraryCall& call) { return unwind(call.path), Value{}; }

std::optional<Value> catches(LibraryCall& call) {
  Exceptions exceptions(call.path);
  Exception& current = exceptions.inFlight();
  const auto caught =
      catchAs(call.path, plainAddress(call.path, call[0]), current.type, current.object);
  if (!caught) return call.result(0);
  current.caught = *caught;
  exceptions.save();
  return call.result(1);
}

std::optional<Value> beginCatch(LibraryCall& call) {
  Exceptions exceptions(call.path);
  Exception& current = exceptions.inFlight();
  current.isInFlight = false;
  ++current.handlers;
  exceptions.save();
  return current.caught;
}

/// Gives the object if this was its last use, and stores its destructor.
std::optional<Value> leaveHandler(LibraryCall& call) {
  ExecutionContext& path = call.path;
  Exceptions exceptions(path);
  Exception& current = exceptions.beingHandled();
  const Exception left = current;
  if (--current.handlers > 0 || current.isInFlight) return exceptions.save(), Value{};
  const Value header = headerOf(path, left.object);
  const uint64_t owners = load(path, header, countType).bits;
  exceptions.all.erase(exceptions.all.begin() + (&current - exceptions.all.data()));
  exceptions.save();
  store(path, header, countType, {owners - 1}, Prediction::Loose);
  store(path, call[0], pointerType, left.destructor);
  return owners == 1 ? left.object : Value{};
}

// Those without an effect let the static pass carry the object from the throw to any handler.
constexpr LibraryFunction rows[] = {
    {"__cxa_allocate_exception",
     "Allocates as libstdc++ does.",
     1,
     modelAllocate,
     {{.allocates = true}}},
    {"__cxa_throw", "Reports `abort` if nothing catches it.", 3, modelThrow},
    {"__cxa_rethrow", "As `__cxa_throw`.", 0, rethrow, onlyReads},
    {"_Unwind_Resume", "Goes on to the next cleanup or handler.", 0, resume, onlyReads},
    {"__breakpath_catches", "Whether a handler takes the exception.", 1, catches, onlyReads},
    {"__cxa_begin_catch", "Gives the handler its object.", 0, beginCatch, onlyReads},
    {"__breakpath_leave_handler", "Whether the exception is done with.", 1, leaveHandler},
};

} // namespace

void expectHandler(ExecutionContext& path, uint64_t type, const Value& object) {
  const auto takes = [&](ir::GlobalId wanted) {
    if (wanted == ir::none) return true;
    // A compiler drops the handlers that it knows to be of no use, and their types with them.
    const uint64_t address = path.image().global(wanted).begin.value;
    return address != 0 && catchAs(path, address, type, object).has_value();
  };
  const auto fail = [&](const std::string& how) {
    failFatally(path, BugKind::Abort,
                fmt::format("an exception of type `{}` {}", typeName(path, type), how));
  };
  for (size_t depth = path.state.frames.size() - 1;; --depth) {
    const ir::Function& function = path.state.frames[depth]->function();
    const ir::Call& call = path.state.frames[depth]->call();
    if (std::ranges::any_of(call.catches, takes)) return;
    if (function.isNoexcept || call.isUnwinding)
      fail(fmt::format("leaves `{}`, which must not throw", function.name));
    if (depth == 0 && function.name == "main") fail("is never caught");
    if (wasCalledByMachine(path.state, depth)) throw NeedsNativeRun{"an exception", {object}};
  }
}

Value allocateException(LibraryCall& call, uint64_t size) {
  ExecutionContext& path = call.path;
  const Value header = allocateOrAbandon(call, path.constant(headerSize + size, 64));
  fillBytes(path, header, {}, {headerSize}, Prediction::Loose);
  return advance(path, header, {headerSize});
}

void throwException(ExecutionContext& path, const Value& object, uint64_t type,
                    const Value& destructor) {
  store(path, headerOf(path, object), countType, {1}, Prediction::Loose);
  Exceptions exceptions(path);
  exceptions.all.push_back({object, destructor, object, type});
  exceptions.save();
  unwind(path);
}

void forgetExceptions(ExecutionContext& path) {
  Exceptions exceptions(path);
  if (!std::exchange(exceptions.all, {}).empty()) exceptions.save();
}

std::span<const LibraryFunction> cppExceptionFunctions() { return rows; }

} // namespace breakpath::interp
