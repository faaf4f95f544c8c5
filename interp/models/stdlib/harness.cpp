// What harnesses for KLEE and for SV-COMP call, as debugger/runtime/harness.cpp defines it.
#include "debugger/runtime/protocol.h"
#include "interp/models/library.h"
#include "interp/models/text/text.h"
#include "interp/models/text/units.h"
#include "interp/semantics/context/checks.h"
#include "interp/semantics/memory/digest.h"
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
  if (size > 0)
    input.objects.edit().push_back({std::move(name), input.callsOf(runtime::objectFunction), size});
  std::vector<Term> bytes;
  bytes.reserve(size);
  while (bytes.size() < size) bytes.push_back(takeResult(path, runtime::objectFunction, 8));
  return bytes;
}

Term takeNumber(LibraryCall& call, uint64_t size, std::optional<std::string> name) {
  const std::vector<Term> bytes = takeObject(call.path, size, std::move(name).value_or(""));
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
  return call.result(takeNumber(call, sizeof(int), textAt(call, 0)));
}

std::optional<Value> integerInRange(LibraryCall& call) {
  const Term begin = call.integer(0, 32);
  const Term end = call.integer(1, 32);
  const Term number = takeNumber(call, sizeof(int), textAt(call, 2));
  assume(call.path, begin.apply(solver::Op::SLessEqual, number));
  assume(call.path, number.apply(solver::Op::SLess, end));
  return call.result(number);
}

std::optional<Value> choice(LibraryCall& call) {
  const Term count = call.integer(0, 64);
  const Term number = takeNumber(call, sizeof(uint64_t), "klee_choose");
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

/// The process cannot work such an answer out, so it is served like input that has one value. A run
/// of a single input would have to take that input's word for it.
Value serveAnswer(LibraryCall& call, Term answer) {
  if (call.path.followsInput())
    call.path.abandon(Incompleteness::Unsupported,
                      fmt::format("only the exploration can answer `{}`", call.function.name));
  assume(call.path, takeResult(call.path, call.function.linkName, 64) == answer);
  return call.result(answer);
}

std::optional<Value> isSymbolic(LibraryCall& call) {
  return serveAnswer(call, call.path.constant(call[0].isSymbolic(), 64));
}

std::optional<Value> sizeOfObject(LibraryCall& call) {
  const ObjectId object = Region(call.path, call[0], Access::Read).pointer().object;
  if (!object)
    call.path.abandon(Incompleteness::Unsupported, "the size of that object is not known");
  return serveAnswer(call, call.path.term(extentOf(call.path, object).size, 64));
}

std::optional<Value> isReplay(LibraryCall& call) { return call.result(0); }

std::optional<Value> errorNumber(LibraryCall& call) {
  return loadPlain(call.path, {}, call.path.image().library.errorNumber.value, sizeof(int));
}

std::optional<Value> sameValue(LibraryCall& call) {
  return call.resultIsUsed() ? call[0] : Value{};
}

std::optional<Value> checkAccess(LibraryCall& call) {
  checkedRegion(call.path, call[0], call.integer(1, 64), Access::Read);
  return Value{};
}

/// The process maps the pages.
std::optional<Value> placeFixedObject(LibraryCall& call) {
  constexpr uint64_t lowestMappable = 1 << 16;
  call.path.concretize(call.integer(1, 64), "the size of a fixed object");
  if (call.path.concretize(call.integer(0, 64), "the address of a fixed object") < lowestMappable)
    call.path.abandon(Incompleteness::Unsupported,
                      "a process cannot have an object in its first 64 KiB");
  return std::nullopt;
}

Value boundFixedObject(LibraryCall& call, const Value& result) {
  ExecutionContext& path = call.path;
  const uint64_t address = path.evaluate(call[0]), size = path.evaluate(call[1]);
  if (!path.state.memory.isMapped(address, size))
    path.abandon(Incompleteness::Unsupported, "the fixed object cannot be put at that address");
  libraryBlock(path, address, size, "a fixed object");
  // Paths that differ in what is mapped must not merge.
  Digest digest(path.state);
  for (const uint64_t word : {path.state.machineState, address, size}) digest.add(word);
  path.state.machineState = static_cast<uint64_t>(digest.finish());
  return result;
}

std::optional<Value> doNothing(LibraryCall&) { return Value{}; }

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
    {"klee_prefer_cex klee_posix_prefer_cex", "A wish for the input of a finding.", 2, prefer,
     onlyReads},
    {"reach_error __VERIFIER_error", "An `assertion` finding.", 0, reachError<BugKind::Assertion>,
     isWatched},
    {"klee_report_error", "The same, with its message.", 0, reportError, isWatched},
    {"klee_abort", "An `abort` finding.", 0, reachError<BugKind::Abort>, isWatched},
    {"klee_check_memory_access", "Is checked as a read.", 2, checkAccess, isWatched},
    {"klee_is_symbolic", "Whether the value depends on input.", 1, isSymbolic, givesInput},
    {"klee_get_obj_size", "The size of the object that is pointed into.", 1, sizeOfObject,
     givesInput},
    {"klee_is_replay", "Zero.", 0, isReplay, onlyReads},
    {"klee_get_errno", "Gives `errno`.", 0, errorNumber, givesInput},
    {"klee_get_valuef klee_get_valued klee_get_valuel klee_get_valuell klee_get_value_i32 "
     "klee_get_value_i64",
     "Give their argument, which stays symbolic.", 1, sameValue, onlyReads},
    {"klee_define_fixed_object", "Maps memory at an address.", 2, placeFixedObject, isWatched,
     Exposure::None, boundFixedObject},
    {"klee_warning klee_warning_once klee_print_expr klee_print_range klee_stack_trace "
     "klee_mark_global klee_set_forking klee_open_merge klee_close_merge",
     "No effect.", 0, doNothing, onlyReads},
};

} // namespace

std::span<const LibraryFunction> harnessFunctions() { return rows; }

} // namespace breakpath::interp
