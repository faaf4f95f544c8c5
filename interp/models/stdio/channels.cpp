// What the environment, files and sockets need besides the models that read any Stream.
#include "interp/models/stdio/channels.h"

#include "interp/models/stdio/stream.h"
#include "interp/models/text/text.h"
#include "interp/models/text/units.h"
#include "interp/models/text/write_checks.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/memory/sources.h"
#include "interp/semantics/values/pointers.h"
#include "support/text.h"

#include <fmt/core.h>
#include <set>
#include <sys/socket.h>
#include <sys/stat.h>

namespace breakpath::interp {
namespace {

using runtime::Opening;

/// Nothing unless the bytes there are one plain number.
std::optional<uint64_t> plainAt(ExecutionContext& path, uint64_t address, unsigned size) {
  Value value;
  const auto loaded = path.load(address, size, value);
  if (loaded != Memory::Load::Done || value.expr || value.object) return std::nullopt;
  return value.bits;
}

bool isValidName(const std::string& variable) {
  return !variable.empty() && variable.find('=') == std::string::npos;
}

bool isInput(ExecutionContext& path, const std::string& variable) {
  return std::ranges::any_of(path.options().input.strings, [&](const StringOption& each) {
    return each.channel == debugger::Channel::Variable && each.name == variable;
  });
}

/// The name of a variable that may be absent depends on input.
Term startsWith(ExecutionContext& path, uint64_t address, std::string_view start) {
  Term matches = path.boolean(true);
  for (size_t at = 0; at < start.size() && !matches.isFalse(); ++at)
    matches = matches &&
              path.term(loadPlain(path, {}, address + at, 1), 8) == static_cast<uint8_t>(start[at]);
  return matches;
}

/// It asks for all names that the source spells out too, which spares the run from starting again
/// for each.
[[noreturn]] void wantVariable(LibraryCall& call, const std::string& name) {
  ExecutionContext& path = call.path;
  std::set<std::string> names{name};
  for (const ir::Function& function : path.program.functions)
    for (const ir::Call& each : function.calls)
      if (const ir::Node& before = function.nodes[each.node - 1];
          each.callee != ir::none && &path.program.functions[each.callee] == &call.function &&
          before.op == ir::Op::LiteralAddress && !function.isLibrary)
        names.emplace(path.program.literals[before.literal].c_str());
  for (const std::string& each : names)
    if (isValidName(each) && !isInput(path, each))
      path.wantInput(
          {debugger::Channel::Variable, each},
          fmt::format("the variable {} is not input; try --env {}:auto", each, shellWord(each)));
  // What the variable holds may be a secret, and must not get into a test.
  throw Ending{Ending::Abandoned};
}

/// A list that the program has built itself is searched natively.
std::optional<Value> findVariable(LibraryCall& call) {
  ExecutionContext& path = call.path;
  const std::optional<std::string> name = constantString(path, call[0]);
  const debugger::LibraryAddresses& library = path.image().library;
  const auto list = plainAt(path, library.environment.value, sizeof(char*));
  if (!name || !isValidName(*name) || !list || *list == 0) return std::nullopt;

  checkKeptBuffers(call);
  const std::string start = *name + '=';
  const bool isWanted = path.options().input.isAutomatic && !isInput(path, *name);
  for (uint64_t slot = *list;; slot += sizeof(char*)) {
    const std::optional<uint64_t> entry = plainAt(path, slot, sizeof(char*));
    if (!entry) return std::nullopt;
    if (*entry != 0 && !path.branch(startsWith(path, *entry, start))) continue;
    // Those that the program has set itself lie in some object.
    const bool isInherited = *entry == 0 || !objectAt(path, *entry);
    if (isWanted && isInherited) wantVariable(call, *name);
    if (*entry == 0) return Value{};
    if (isInherited)
      libraryBlock(path, *entry, stringLength(path, {*entry}).greatest() + 1,
                   "an environment variable");
    return Value{*entry + start.size()};
  }
}

/// The rest comes from the real file behind the input, and is not known until the process has it.
Value giveStatus(LibraryCall& call, Term length) {
  ExecutionContext& path = call.path;
  Region status = settledRegion(path, call[1], sizeof(struct stat), Access::Write);
  for (uint64_t at = 0; at < sizeof(struct stat); at += sizeof(int))
    status.store(at, sizeof(int), {.indeterminate = true}, Prediction::Loose);
  status.store(offsetof(struct stat, st_mode), sizeof(mode_t),
               {S_IFREG | runtime::inputPermissions});
  status.store(offsetof(struct stat, st_size), sizeof(off_t), Value::of(length.resize(64).expr()));
  path.state.input.anyTaken = true;
  return call.result(0);
}

Opening openingAt(const LibraryCall& call, size_t argument) {
  const std::optional<uint64_t> descriptor = call.integer(argument, 32).constant();
  return descriptor ? openingOf(call.path, *descriptor) : Opening{};
}

std::optional<Value> statusOfDescriptor(LibraryCall& call) {
  ExecutionContext& path = call.path;
  const Opening opening = openingAt(call, 0);
  if (opening.kind == Opening::File)
    return giveStatus(call, path.term(sourceNumbered(path, opening.source).length));
  if (opening.kind != Opening::None) return std::nullopt;
  if (!path.branch(call.integer(0, 32) == 0)) return std::nullopt;
  const std::optional<Stream> stream = Stream::standardInput(path);
  return stream ? std::optional(giveStatus(call, stream->length())) : std::nullopt;
}

/// Another spelling of the path is left to the runtime.
std::optional<Value> statusOfPath(LibraryCall& call) {
  ExecutionContext& path = call.path;
  const bool isArgument = namesInputFile(path, call[0]);
  const std::optional<std::string> name =
      isArgument ? debugger::fileOfArgument : constantString(path, call[0]);
  for (const SymbolicString& source : path.inputs().sources()) {
    if (source.option.channel != debugger::Channel::File || source.option.name != name) continue;
    const bool isAbsent = (source.isAbsent && path.branch(path.term(source.isAbsent))) ||
                          (isArgument && path.branch(stringLength(path, call[0]) == 0));
    if (!isAbsent) return giveStatus(call, path.term(source.length));
    // The program may have made the file since.
    if (!isArgument) break;
    return call.setErrorNumber(path.boolean(true), ENOENT), call.result(-1);
  }
  return std::nullopt;
}

std::optional<Value> receive(LibraryCall& call) {
  const std::optional<uint64_t> flags = call.integer(3, 32).constant();
  if (!flags || !isConnection(call, 0)) return std::nullopt;
  OpenSource* open = findOpenSource(call.path, *call.integer(0, 32).constant(), 0);
  if (!open) return std::nullopt;
  const Expr before = open->position;
  const std::optional<Value> count = findLibraryFunction("read")->model(call);
  if (*flags & MSG_PEEK) open->position = before;
  return count;
}

std::optional<Value> receiveFrom(LibraryCall& call) {
  constexpr ir::Type sizeType{ir::Type::Integer, 8 * sizeof(socklen_t)};
  ExecutionContext& path = call.path;
  if (isNull(path, call[4]) || isNull(path, call[5])) return receive(call);
  Region size = settledRegion(path, call[5], sizeof(socklen_t), Access::Write);
  const Value room = load(path, size.pointer(), sizeType);
  path.relyOn(room);
  if (room.expr || room.bits < sizeof runtime::peerAddress) return std::nullopt;
  Region address = settledRegion(path, call[4], sizeof runtime::peerAddress, Access::Write);
  const std::optional<Value> count = receive(call);
  if (!count) return count;
  for (size_t i = 0; i < sizeof runtime::peerAddress; ++i)
    address.store(i, 1, {runtime::peerAddress[i]});
  size.store(0, sizeof(socklen_t), {sizeof runtime::peerAddress});
  return count;
}

std::optional<Value> sendBytes(LibraryCall& call) {
  if (!isConnection(call, 0)) return std::nullopt;
  checkedRegion(call.path, call[1], call.integer(2, 64), Access::Read);
  return call.result(call.integer(2, 64));
}

constexpr taint::LibraryEffect fillsSecond{.readsInput = true, .writes = 1};

constexpr LibraryFunction rows[] = {
    {"getenv secure_getenv", "Searches `environ`.", 1, findVariable, {{.alwaysStops = true}}},
    {"fopen fopen64 fdopen open open64 openat openat64",
     "Native. What they open may be [input](inputs.md).", 0, nullptr, onlyReads},
    {"fstat fstat64", "The size of input is input. Native for other files.", 2, statusOfDescriptor,
     fillsSecond},
    {"stat lstat stat64 lstat64", "As `fstat`.", 2, statusOfPath, fillsSecond},
    {"socket bind listen connect setsockopt shutdown inet_addr",
     "Native, with no network behind them.", 0, nullptr, onlyReads},
    {"accept accept4 getsockname getpeername",
     "The same.",
     0,
     nullptr,
     {{.writes = 1, .writesRest = true}}},
    {"recv", "As `read`, or only peeks.", 4, receive, fillsSecond},
    {"recvfrom",
     "As `recv`, and gives the peer's address.",
     6,
     receiveFrom,
     {{.readsInput = true, .writes = 1, .writesRest = true}}},
    {"send sendto", "Checks the block.", 3, sendBytes, onlyReads},
};

} // namespace

bool isConnection(const LibraryCall& call, size_t argument) {
  return openingAt(call, argument).kind == Opening::Connection;
}

std::span<const LibraryFunction> channelFunctions() { return rows; }

} // namespace breakpath::interp
