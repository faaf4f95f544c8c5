#include "interp/native/arguments.h"

#include "interp/models/contracts/table.h"
#include "interp/models/text/text.h"
#include "interp/native/exposure.h"
#include "interp/native/native_reads.h"
#include "interp/semantics/context/library_state.h"
#include "interp/semantics/control/library_call.h"
#include "interp/semantics/memory/leaks.h"
#include "interp/semantics/memory/region.h"
#include "interp/semantics/memory/sources.h"
#include "interp/semantics/values/pointers.h"

#include <algorithm>
#include <fcntl.h>
#include <fmt/core.h>
#include <ios>
#include <llvm/ADT/StringExtras.h>
#include <unistd.h>

namespace breakpath::interp {
namespace {

bool has(std::string_view symbol, std::string_view part) {
  return symbol.find(part) != std::string_view::npos;
}

bool isFileStreams(std::string_view symbol) {
  return symbol.starts_with("_Z") && takesNothingFromStream(symbol);
}

/// The argument that names a file which is only looked up, or opened for reading.
std::optional<size_t> fileThatIsRead(NativeContext& path, const std::string& symbol,
                                     const std::vector<Value>& arguments) {
  if (isFileStreams(symbol)) {
    const bool reads =
        has(symbol, "ifstream")
            ? !(arguments.back().bits & (std::ios::out | std::ios::app | std::ios::trunc))
            : has(symbol, "_fstream") && arguments.back().bits == std::ios::in;
    return has(symbol, "EPKc") && !arguments.back().expr && reads ? std::optional(1) : std::nullopt;
  }
  if (arguments.size() < 2 || arguments[1].expr) return std::nullopt;
  bool reads = symbol == "access" || ((symbol == "open" || symbol == "open64") &&
                                      (arguments[1].bits & (O_ACCMODE | O_CREAT)) == O_RDONLY);
  if (symbol.starts_with("fopen") || symbol.starts_with("freopen")) {
    const std::optional<std::string> mode = constantString(path, arguments[1]);
    reads = mode && mode->starts_with('r') && !has(*mode, "+");
  }
  return reads ? std::optional(0) : std::nullopt;
}

/// Substitutes leave input only in the state and the count of a file stream. Opening and closing
/// may change the state, and a constructor starts afresh.
void settleFileStream(NativeContext& path, std::string_view symbol, const Value& stream) {
  constexpr uint64_t sizeOfSmallest = 512;
  constexpr uint64_t offsetOfState = 32;
  Region object(path, stream, Access::Write);
  object.settleOffset();
  Memory& memory = path.state.memory;
  if (has(symbol, "EEC1E")) {
    for (const Shadow& shadow : memory.shadows(*object.address(), sizeOfSmallest))
      path.repeatably([&] { memory.forget(shadow.address, shadow.size); });
  } else if (has(symbol, "4open") || has(symbol, "5close")) {
    const uint64_t table = path.evaluate(addressOf(path, object.load(0, sizeof(void*))));
    const uint64_t at =
        loadPlain(path, {}, table - 3 * sizeof(void*), sizeof(void*)).bits + offsetOfState;
    const uint64_t state =
        path.splitOn(path.term(object.load(at, sizeof(int)), 32), 16, "the state of a stream");
    path.repeatably([&] { object.store(at, sizeof(int), {state}); });
  }
}

/// A function that writes one of its buffers and never reads it.
struct Overwriter {
  enum Extent : uint8_t { Count, CountAndTerminator, Text };
  std::string_view name;
  size_t argument;
  Extent extent;
};

const Overwriter* overwriterCalled(std::string_view symbol) {
  using enum Overwriter::Extent;
  static constexpr Overwriter all[] = {{"strftime", 0, CountAndTerminator},
                                       {"sprintf", 0, CountAndTerminator},
                                       {"snprintf", 0, Text},
                                       {"vsnprintf", 0, Text},
                                       {"read", 1, Count},
                                       {"pread", 1, Count},
                                       {"readlink", 1, Count},
                                       {"getcwd", 0, Text},
                                       {"realpath", 1, Text},
                                       {"inet_ntop", 2, Text},
                                       {"ctime_r", 1, Text},
                                       {"asctime_r", 1, Text}};
  const Overwriter* found = std::ranges::find(all, symbol, &Overwriter::name);
  return found == std::end(all) ? nullptr : found;
}

/// Confines each pointer to the bytes that the contract gives it.
void confineByContract(NativeContext& path, const std::string& symbol,
                       std::vector<Value>& arguments) {
  static const std::string unnamed;
  const auto clauses = symbol.starts_with("_Z") ? std::nullopt : clausesOf(symbol, 0);
  for (size_t at = 0; clauses && at < std::min(clauses->size(), arguments.size()); ++at) {
    const llvm::StringRef clause = (*clauses)[at];
    const Value pointer = withObject(path, arguments[at]);
    if (uint64_t size = 0; (clause[0] == 'r' || clause[0] == 'w') &&
                           llvm::to_integer(clause.substr(1), size) && pointer.object &&
                           pointer.object.kind() != ObjectId::Null && !pointer.expr)
      arguments[at] = narrowToMember(path, pointer, size, unnamed);
  }
}

} // namespace

void concretizeArguments(NativeContext& path, const Routine* callee, const std::string& name) {
  const Exposure exposure = callee && callee->library ? callee->library->exposure : Exposure::Reads;
  if (exposure == Exposure::None) return;
  const auto address = callee ? path.code.pointerTo(callee->id) : std::nullopt;
  const bool isLibrary = (callee && callee->library) || !path.image().hasCodeWithoutSource ||
                         (address && path.code.isSystemCode(*address));
  const Reach reach = isLibrary ? Reach::Arguments : Reach::Everything;
  const std::string symbol = callee ? callee->source->linkName : std::string();
  std::vector<Value> arguments = path.frame().arguments();
  if (const auto at = fileThatIsRead(path, symbol, arguments);
      at && namesInputFile(path, arguments[*at]))
    arguments[*at] = {};
  if (isFileStreams(symbol)) settleFileStream(path, symbol, arguments[0]);
  concretizeSourcesPassedTo(path, symbol, arguments, reach);
  // `%m` shows what the program has put in `errno`. What models put there is loose.
  if (has(symbol, "printf") || has(symbol, "err") || has(symbol, "warn"))
    for (const Shadow& shadow :
         path.state.memory.shadows(path.image().library.errorNumber.value, sizeof(int)))
      if (shadow.prediction == Prediction::Exact) arguments.push_back(shadow.value);

  std::vector<Value> read = arguments;
  // The pointer itself still counts.
  const auto spareTargetOf = [&](size_t at) {
    if (at < read.size()) read[at] = {.expr = read[at].expr};
  };
  if (isLibrary) confineByContract(path, symbol, read);
  if (const Overwriter* overwriter = overwriterCalled(symbol);
      overwriter && path.frame().call().callee != ir::none)
    spareTargetOf(overwriter->argument);
  if (isFileStreams(symbol)) spareTargetOf(0);
  if (symbol == "pthread_setspecific") spareTargetOf(1);
  if (symbol.starts_with("mmap") && Note(path, Note::ModelledCall).isSet()) read[1] = {};
  path.history.callSawInput = concretizeReachable(path, read, reach, "an argument of " + name);
  noteNativeCall(path, arguments, reach, exposure == Exposure::Pure);
  for (const Value& argument : arguments) {
    const ObjectId object = withObject(path, argument).object;
    if (!callee || !callee->library || !callee->library->effect) noteMayKeep(path, argument);
    if (exposure == Exposure::Keeps && object) path.state.objects.edit().escaped.push_back(object);
    if (!object && argument.bits == path.process.library().standardInput.value &&
        !openingOf(path, STDIN_FILENO).isInput())
      concretizeInputPosition(path, fmt::format("what {} reads", name));
  }
}

void forgetOverwritten(NativeContext& path) {
  const Frame& frame = path.frame();
  const ir::Function* callee = frame.namedCallee(path.program);
  const Overwriter* overwriter =
      callee && !callee->hasSource() ? overwriterCalled(callee->linkName) : nullptr;
  const std::vector<Value> arguments = overwriter ? frame.arguments() : std::vector<Value>{};
  if (!overwriter || overwriter->argument >= arguments.size()) return;
  const Value buffer = withObject(path, arguments[overwriter->argument]);
  if (!buffer.object || buffer.object.kind() == ObjectId::Null) return;
  const ir::Type type = frame.call().result.type;
  const int64_t result = signExtended(path.process.registers()[debugger::Gpr::Rax], type.bits);
  const Extent extent = extentOf(path, buffer.object);
  const uint64_t start = extent.address + path.evaluate(buffer);
  const bool isCut = callee->linkName.ends_with("nprintf") && path.evaluate(arguments[1]) == 0;
  if (isCut || (overwriter->extent == Overwriter::Count && result <= 0)) return;
  // What a call that fails leaves in its buffer is not specified.
  if (result < 0 || (result == 0 && !callee->linkName.ends_with("printf"))) {
    concretizeReachable(path, {&buffer, 1}, Reach::Arguments,
                        fmt::format("the buffer of `{}`", callee->name));
    return;
  }
  uint64_t size = result + (overwriter->extent == Overwriter::CountAndTerminator);
  if (callee->linkName.ends_with("nprintf"))
    size = std::min<uint64_t>(result + 1, path.evaluate(arguments[1]));
  else if (overwriter->extent == Overwriter::Text)
    for (size = 1; path.read<uint8_t>(start + size - 1).value_or(0) != 0;) ++size;
  path.state.memory.forget(start, size);
}

} // namespace breakpath::interp
