#include "interp/models/library.h"

#include "interp/models/stdio/channels.h"
#include "interp/semantics/context/checks.h"
#include "interp/semantics/control/calls.h"
#include "interp/semantics/memory/region.h"
#include "interp/semantics/values/arithmetic.h"

#include <unordered_map>

namespace breakpath::interp {
namespace {

using Index = std::unordered_map<std::string_view, const LibraryFunction*>;

Index makeIndex() {
  Index index;
  for (const auto& [title, rows] : librarySubjects()) {
    for (const LibraryFunction& row : rows) {
      for (std::string_view names = row.names; !names.empty();) {
        const std::string_view name = names.substr(0, names.find(' '));
        index.emplace(name, &row);
        names.remove_prefix(std::min(names.size(), name.size() + 1));
      }
    }
  }
  return index;
}

} // namespace

LibraryCall::LibraryCall(ExecutionContext& context, const ir::Function& function)
    : context(context), function(function),
      call_(context.frame().function().calls[context.frame().node().index]),
      arguments_(argumentsOf(context.frame())) {}

Term LibraryCall::integer(size_t index, unsigned width) const {
  const ir::Type type = typeOf(index);
  return context.term(addressOf(context, (*this)[index]), type.bits).resize(width, type.isSigned);
}

Value LibraryCall::length(size_t index) const {
  Value length = Value::of(integer(index, 64).expr());
  length.indeterminate = (*this)[index].indeterminate;
  return length;
}

bool LibraryCall::is(size_t index, debugger::Address address) const {
  const Value& pointer = (*this)[index];
  if (pointer.expr) return false;
  const auto start = pointer.object ? knownAddress(context, pointer.object) : 0;
  return start && *start + pointer.bits == address.value;
}

Value LibraryCall::result(Term number) const {
  const ir::Type type = call_.result.type;
  return type.kind == ir::Type::Void ? Value{} : Value::of(number.resize(type.bits, true).expr());
}

void LibraryCall::setErrorNumber(Term when, int number) const {
  if (when.isFalse()) return;
  const uint64_t address = context.engine.process.library().errorNumber.value;
  const Term old = context.term(loadPlain(context, {}, address, sizeof(int)), 32);
  // Calls that we only model, such as `printf`, may change the real one.
  context.state.memory.store(address, sizeof(int),
                             Value::of(when.choose(old.like(number), old).expr()),
                             Prediction::Loose);
}

bool isExpandedInPlace(const LibraryCall& call) {
  const Frame& frame = call.context.frame();
  const bool isDirect = frame.function().calls[frame.node().index].callee != ir::none;
  return isDirect && frame.routine->code && !frame.routine->code->calls[frame.node().index];
}

bool isCompiledByGcc(const LibraryCall& call) {
  return call.context.engine.program.units[call.context.frame().function().unit].isGcc;
}

void checkFortified(LibraryCall& call, Term lacksRoom) {
  checkFatal(call.context, BugKind::Abort, lacksRoom,
             "`" + call.function.name + "` detects a buffer overflow");
}

std::vector<LibrarySubject> librarySubjects() {
  return {
      {"Filling and copying", copyingFunctions()},
      {"Measuring and comparing", stringFunctions()},
      {"Searching and splitting", searchingFunctions()},
      {"Characters and the locale", characterFunctions()},
      {"Text to numbers", numberFunctions()},
      {"Integers", bitFunctions()},
      {"Floats", floatFunctions()},
      {"Allocation", allocationFunctions()},
      {"Sorting", sortingFunctions()},
      {"Input", inputFunctions()},
      {"The environment, files and sockets", channelFunctions()},
      {"The command line", commandLineFunctions()},
      {"Harnesses", harnessFunctions()},
      {"Scanning", scanningFunctions()},
      {"Output", outputFunctions()},
      {"Printing into memory", stringPrintingFunctions()},
      {"The standard streams", standardStreamFunctions()},
      {"Exits and jumps", controlFunctions()},
      {"C++: objects", cppObjectFunctions()},
      {"C++: streams", cppStreamFunctions()},
      {"C++: exceptions", cppExceptionFunctions()},
      {"C++: what libstdc++ throws", cppThrowingFunctions()},
      {"Native, with a known effect", nativeFunctions()},
  };
}

const LibraryFunction* findLibraryFunction(std::string_view symbol) {
  static const Index index = makeIndex();
  const auto found = index.find(symbol);
  return found == index.end() ? nullptr : found->second;
}

/// A FILE is a block of the library's, which `fclose` frees. No model touches it through a Region.
static void checkHandlesAreOpen(const LibraryCall& call, size_t fixedArguments) {
  ExecutionContext& context = call.context;
  const std::string& name = call.function.linkName;
  if (name == "free" || name.starts_with("realloc") || name.starts_with("_Zd")) return;
  const Frame& frame = context.frame();
  const auto& arguments = frame.function().calls[frame.node().index].arguments;
  for (size_t i = 0; i < std::min(fixedArguments, call.size()); ++i) {
    const Value& argument = frame.registers[arguments[i].value];
    const bool isLibrarysBlock = argument.object ? argument.object.kind() == ObjectId::LibraryHeap
                                                 : runtime::libraryArena.holdsData(argument.bits);
    if (isLibrarysBlock && !argument.expr && call.typeOf(i).kind == ir::Type::Pointer)
      Region(context, call[i], Access::Read).check({0});
  }
}

std::optional<Value> applyModel(ExecutionContext& context, const Routine& callee) {
  LibraryCall call(context, *callee.source);
  checkHandlesAreOpen(call, std::max(callee.library->arity, 1U));
  if (!callee.library->model || call.size() < callee.library->arity) return std::nullopt;
  const auto& effect = callee.library->effect;
  if (effect && effect->readsInput) context.note({TraceEvent::UsesInput});
  const ir::Type expected = context.frame().node().type;
  const std::optional<Value> result = callee.library->model(call);
  // A call with no prototype takes a pointer for an `int`.
  if (result && result->object && expected.kind == ir::Type::Integer)
    return convert(context, *result, pointerType, expected);
  return result;
}

Term takeResult(ExecutionContext& context, const std::string& function, unsigned width) {
  State& state = context.state;
  // A result does not depend on what input was taken before it.
  if (context.trace) context.trace->retract(TraceEvent::UsesInput);
  state.input.anyTaken = true;
  state.workAtLastInputUse = state.work;
  const Term result =
      context.engine.inputs.result(function, state.input.calls.edit()[function]++, width);
  context.engine.listener.nondetCalls(function);
  context.note({.kind = TraceEvent::NondetCall, .value = Value::of(result.expr())});
  return result;
}

} // namespace breakpath::interp
