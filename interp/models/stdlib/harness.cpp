// What harnesses for KLEE and for SV-COMP call, as debugger/runtime/harness.cpp defines it.
#include "debugger/runtime/protocol.h"
#include "interp/models/library.h"
#include "interp/models/text/text.h"
#include "interp/models/text/units.h"
#include "interp/semantics/context/checks.h"
#include "interp/semantics/values/pointers.h"

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

/// Nothing if it is missing or depends on input.
std::optional<std::string> textAt(LibraryCall& call, size_t argument) {
  if (argument >= call.size() || isNull(call.path, call[argument])) return std::nullopt;
  return constantString(call.path, call[argument]);
}

/// Makes no decision.
std::vector<Term> takeObject(ExecutionContext& path, uint64_t size, std::string name) {
  InputState& input = path.state.input;
  const auto taken = input.calls->find(runtime::objectFunction);
  if (size > 0)
    input.objects.edit().push_back(
        {std::move(name), taken == input.calls->end() ? 0 : taken->second, size});
  std::vector<Term> bytes;
  bytes.reserve(size);
  while (bytes.size() < size) bytes.push_back(takeResult(path, runtime::objectFunction, 8));
  return bytes;
}

Term takeNumber(LibraryCall& call, uint64_t size, size_t nameArgument) {
  const std::vector<Term> bytes =
      takeObject(call.path, size, textAt(call, nameArgument).value_or(""));
  Term number = bytes[0];
  for (const Term byte : std::span(bytes).subspan(1)) number = byte.above(number);
  return number;
}

std::optional<Value> makeSymbolic(LibraryCall& call) {
  constexpr uint64_t mostSizes = 256;
  constexpr uint64_t largest = 1 << 20;
  ExecutionContext& path = call.path;
  std::string name = textAt(call, 2).value_or("");
  const Term wanted = call.integer(1, 64);
  std::optional<Region> target = checkedRegion(path, call[0], wanted, Access::Write);
  const uint64_t size = path.splitOn(wanted, mostSizes, "the size of a symbolic object");
  if (!target || size == 0) return Value{};
  if (size > largest) path.abandon(Incompleteness::Limit, "a symbolic object is larger than 1 MiB");
  target->settleOffset();
  uint64_t at = 0;
  for (const Term byte : takeObject(path, size, std::move(name)))
    target->store(at++, 1, Value::of(byte.expr()));
  return Value{};
}

std::optional<Value> anyInteger(LibraryCall& call) {
  return call.result(takeNumber(call, sizeof(int), 0));
}

std::optional<Value> integerInRange(LibraryCall& call) {
  const Term begin = call.integer(0, 32);
  const Term end = call.integer(1, 32);
  const Term number = takeNumber(call, sizeof(int), 2);
  assume(call.path, begin.apply(solver::Op::SLessEqual, number));
  assume(call.path, number.apply(solver::Op::SLess, end));
  return call.result(number);
}

std::optional<Value> choice(LibraryCall& call) {
  const Term count = call.integer(0, 64);
  const Term number = takeNumber(call, sizeof(uint64_t), call.size());
  assume(call.path, number < count);
  return call.result(number);
}

/// Each name has one width, so that a result means the same whatever type a caller declares.
template <unsigned width>
std::optional<Value> anyNumber(LibraryCall& call) {
  const ir::Type type = call.path.frame().node().type;
  const Term number = takeResult(call.path, call.function.linkName, width);
  return type.kind == ir::Type::Void ? Value{} : Value::of(number.resize(type.bits).expr());
}

template <unsigned width>
std::optional<Value> assumption(LibraryCall& call) {
  call.path.relyOn(call[0]);
  assume(call.path, call.integer(0, width) != 0);
  return Value{};
}

std::optional<Value> exitSilently(LibraryCall&) { throw Ending{Ending::Excluded}; }

std::optional<Value> prefer(LibraryCall& call) {
  if (const Term wish = call.integer(1, 64) != 0; !wish.constant())
    call.path.state.input.preferences.edit().push_back(wish.expr());
  return Value{};
}

template <BugKind kind>
std::optional<Value> reachError(LibraryCall& call) {
  failFatally(call.path, kind, fmt::format("the program calls `{}`", call.function.name));
}

std::optional<Value> reportError(LibraryCall& call) {
  failFatally(call.path, BugKind::Assertion,
              textAt(call, 2).value_or("the program reports an error"));
}

std::optional<Value> doNothing(LibraryCall&) { return Value{}; }

constexpr taint::LibraryEffect givesInput{.readsInput = true};
constexpr taint::LibraryEffect isWatched{.alwaysStops = true};

constexpr LibraryFunction rows[] = {
    {"klee_make_symbolic",
     "Fills an object with input.",
     2,
     makeSymbolic,
     {{.readsInput = true, .writes = 0}}},
    {"klee_int", "An object of four bytes.", 0, anyInteger, givesInput},
    {"klee_range", "The same, assumed to be in the range.", 2, integerInRange, givesInput},
    {"klee_choose", "The same with eight bytes.", 1, choice, givesInput},
    {"__VERIFIER_nondet_bool __VERIFIER_nondet__Bool", "One bit of input.", 0, anyNumber<1>,
     givesInput},
    {"__VERIFIER_nondet_char __VERIFIER_nondet_schar __VERIFIER_nondet_uchar __VERIFIER_nondet_u8",
     "8 bits of input.", 0, anyNumber<8>, givesInput},
    {"__VERIFIER_nondet_short __VERIFIER_nondet_ushort __VERIFIER_nondet_u16", "16 bits of input.",
     0, anyNumber<16>, givesInput},
    {"__VERIFIER_nondet_int __VERIFIER_nondet_uint __VERIFIER_nondet_unsigned "
     "__VERIFIER_nondet_u32 __VERIFIER_nondet_float",
     "32 bits of input.", 0, anyNumber<32>, givesInput},
    {"__VERIFIER_nondet_long __VERIFIER_nondet_ulong __VERIFIER_nondet_longlong "
     "__VERIFIER_nondet_ulonglong __VERIFIER_nondet_size_t __VERIFIER_nondet_loff_t "
     "__VERIFIER_nondet_sector_t __VERIFIER_nondet_u64 __VERIFIER_nondet_double",
     "64 bits of input.", 0, anyNumber<64>, givesInput},
    {"klee_assume", "Leaves out the inputs that break it.", 1, assumption<64>, isWatched},
    {"__VERIFIER_assume assume_abort_if_not", "The same.", 1, assumption<32>, isWatched},
    {"klee_silent_exit", "Ends the path with no test.", 0, exitSilently, isWatched},
    {"klee_prefer_cex", "A wish for the input of a finding.", 2, prefer, onlyReads},
    {"reach_error __VERIFIER_error", "An `assertion` finding.", 0, reachError<BugKind::Assertion>,
     isWatched},
    {"klee_report_error", "The same, with its message.", 0, reportError, isWatched},
    {"klee_abort", "An `abort` finding.", 0, reachError<BugKind::Abort>, isWatched},
    {"klee_warning klee_warning_once klee_print_expr", "No effect.", 0, doNothing, onlyReads},
};

} // namespace

std::span<const LibraryFunction> harnessFunctions() { return rows; }

} // namespace breakpath::interp
