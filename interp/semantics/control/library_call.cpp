#include "interp/semantics/control/library_call.h"

#include "interp/semantics/context/checks.h"
#include "interp/semantics/context/library_state.h"
#include "interp/semantics/control/self_check.h"
#include "interp/semantics/memory/region.h"
#include "interp/semantics/values/arithmetic.h"

namespace breakpath::interp {
namespace {

/// A FILE is a block of the library's, which `fclose` frees. No model touches it through a Region.
void checkHandlesAreOpen(const LibraryCall& call, size_t fixedArguments) {
  ExecutionContext& path = call.path;
  const std::string& name = call.function.linkName;
  if (name == "free" || name.starts_with("realloc") || name.starts_with("_Zd")) return;
  const Frame& frame = path.frame();
  const auto& arguments = frame.call().arguments;
  for (size_t i = 0; i < std::min(fixedArguments, call.size()); ++i) {
    const Value& argument = frame.registers[arguments[i].value];
    const bool isLibrarysBlock = argument.object ? argument.object.kind() == ObjectId::LibraryHeap
                                                 : runtime::libraryArena.holdsData(argument.bits);
    if (isLibrarysBlock && !argument.expr && call.typeOf(i).kind == ir::Type::Pointer)
      Region(path, call[i], Access::Read).check({0});
  }
}

} // namespace

LibraryCall::LibraryCall(ExecutionContext& path, const ir::Function& function)
    : path(path), function(function), call_(path.frame().call()),
      arguments_(path.frame().arguments()) {}

Term LibraryCall::integer(size_t index, unsigned width) const {
  const ir::Type type = typeOf(index);
  return path.term(addressOf(path, (*this)[index]), type.bits).resize(width, type.isSigned);
}

Value LibraryCall::length(size_t index) const {
  Value length = Value::of(integer(index, 64).expr());
  length.indeterminate = (*this)[index].indeterminate;
  return length;
}

bool LibraryCall::is(size_t index, debugger::Address address) const {
  const Value& pointer = (*this)[index];
  if (pointer.expr) return false;
  const auto start = pointer.object ? knownAddress(path, pointer.object) : 0;
  return start && *start + pointer.bits == address.value;
}

Value LibraryCall::result(Term number) const {
  const ir::Type type = call_.result.type;
  return type.kind == ir::Type::Void ? Value{} : Value::of(number.resize(type.bits, true).expr());
}

void LibraryCall::setErrorNumber(Term when, int number) const {
  if (when.isFalse()) return;
  const uint64_t address = path.image().library.errorNumber.value;
  const Term old = path.term(loadPlain(path, {}, address, sizeof(int)), 32);
  // Calls that we only model, such as `printf`, may change the real one.
  path.state.memory.store(address, sizeof(int),
                          Value::of(when.choose(old.like(number), old).expr()), Prediction::Loose);
}

bool isExpandedInPlace(const LibraryCall& call) {
  const Frame& frame = call.path.frame();
  const bool isDirect = frame.call().callee != ir::none;
  return isDirect && frame.routine->code && !frame.routine->code->calls[frame.node().call];
}

bool isCompiledByGcc(const LibraryCall& call) {
  return call.path.program.units[call.path.frame().function().unit].isGcc;
}

void checkFortified(LibraryCall& call, Term lacksRoom) {
  checkFatal(call.path, BugKind::Abort, lacksRoom,
             "`" + call.function.name + "` detects a buffer overflow");
}

std::optional<Value> applyModel(ExecutionContext& path, const Routine& callee) {
  LibraryCall call(path, *callee.source);
  checkHandlesAreOpen(call, std::max(callee.library->arity, 1U));
  if (!callee.library->model || call.size() < callee.library->arity) return std::nullopt;
  const auto& effect = callee.library->effect;
  if (effect && effect->readsInput) path.note({TraceEvent::UsesInput});
  const size_t depth = path.state.frames.size();
  const ir::Type expected = path.frame().node().type;
  const std::optional<Value> result = callee.library->model(call);
  // One that has called back or jumped is no longer at its call.
  if (result && path.state.frames.size() == depth && !path.frame().hasLanded)
    scheduleSelfCheck(call);
  // A call with no prototype takes a pointer for an `int`.
  if (result && result->object && expected.kind == ir::Type::Integer)
    return convert(path, *result, pointerType, expected);
  return result;
}

Term takeResult(ExecutionContext& path, const std::string& function, unsigned width) {
  State& state = path.state;
  // A result does not depend on what input was taken before it.
  if (path.trace) path.trace->retract(TraceEvent::UsesInput);
  path.noteEffect();
  state.input.anyTaken = true;
  state.workAtLastInputUse = state.work;
  const Term result =
      path.inputs().result(function, state.input.calls.edit()[function]++, width, &state.model);
  path.controller.nondetCall(function, state);
  path.note({.kind = TraceEvent::NondetCall, .value = Value::of(result.expr())});
  return result;
}

void assume(ExecutionContext& path, Term condition) {
  if (condition.isTrue()) return;
  std::optional<solver::Model> model = path.findInput(condition);
  if (!model) throw Ending{Ending::Excluded};
  path.narrow(condition, std::move(*model));
  path.state.workAtLastInputUse = path.state.work;
}

void keepCallbackResult(ExecutionContext& path, const Value& result, unsigned width) {
  Value kept = Value::of(path.term(result, width).resize(64).expr());
  kept.indeterminate = result.indeterminate;
  Note(path, Note::Callbacks, path.state.frames.size()).set(kept);
}

} // namespace breakpath::interp
