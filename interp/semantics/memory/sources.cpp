#include "interp/semantics/memory/sources.h"

#include "interp/semantics/memory/library_state.h"
#include "interp/semantics/values/objects.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

using debugger::Channel;
using runtime::Opening;

/// The C library looks these up in ways that the runtime does not see.
bool isReadByLibrary(std::string_view variable) {
  constexpr std::array starts{"LC_", "LD_", "GLIBC_", "MALLOC_", "RES_", "RESOLV_"};
  constexpr std::array names{"LANG",    "LANGUAGE",   "LOCPATH",        "NLSPATH",
                             "TZ",      "TZDIR",      "TMPDIR",         "POSIXLY_CORRECT",
                             "DATEMSK", "GCONV_PATH", "OUTPUT_CHARSET", "ARGP_HELP_FMT"};
  return std::ranges::count(names, variable) > 0 ||
         std::ranges::any_of(starts, [&](const char* each) { return variable.starts_with(each); });
}

void placeString(ExecutionContext& path, const SymbolicString& string, uint64_t address,
                 std::vector<ResumePoint::Patch>& patches) {
  const bool isVariable = string.option.channel == Channel::Variable;
  const uint64_t lead = isVariable ? string.option.name.size() + 1 : 0;
  const Term length = path.term(string.length);
  for (uint64_t i = 0; i < string.bytes.size(); ++i) {
    const Term byte = (length > i).choose(path.term(string.bytes[i]), path.constant(0, 8));
    path.state.memory.store(address + lead + i, 1, Value::of(byte.expr()));
    patches.push_back({{address + lead + i}, byte.expr()});
  }
  const ObjectId object = libraryBlock(path, address, lead + string.bytes.size() + 1,
                                       isVariable ? "an environment variable" : "an argument");
  ObjectRecords& objects = path.state.objects.edit();
  objects.blocks.back().size = Value::of((length.resize(64) + (lead + 1)).expr());
  // Any code can walk through `environ`.
  if (isVariable && (path.image().hasCodeWithoutSource || isReadByLibrary(string.option.name)))
    objects.escaped.push_back(object);
}

std::string nameOf(const StringOption& option) {
  switch (option.channel) {
  case Channel::Argument: return "an argument";
  case Channel::Variable: return fmt::format("the variable {}", option.name);
  case Channel::File: return fmt::format("the file {}", option.name);
  default: return "a connection";
  }
}

template <typename Predicate>
void dropOpenSources(ExecutionContext& path, Predicate isGone) {
  std::erase_if(path.state.input.openSources, [&](const OpenSource& open) {
    if (!isGone(open)) return false;
    path.state.memory.forget(Note::area(Note::Streams, open.serial),
                             debugger::Checkpoint::pageSize);
    return true;
  });
}

void concretizeBytes(ExecutionContext& path, Term length, std::span<const Expr> bytes,
                     std::string_view what) {
  Term holdsNow = path.isAsNow(length);
  for (const Expr byte : bytes.first(path.evaluate(length)))
    holdsNow = holdsNow && path.isAsNow(path.term(byte));
  path.state.input.anyTaken = true;
  path.concretizeTo(holdsNow, what);
}

void concretizeSource(ExecutionContext& path, unsigned number) {
  InputState& input = path.state.input;
  path.note({TraceEvent::UsesInput});
  if (input.concretizedSources >> number & 1) return;
  const SymbolicString& source = path.inputs().sources()[number];
  concretizeBytes(path, path.term(source.length), source.bytes,
                  "what code without a model takes from " + nameOf(source.option));
  input.concretizedSources |= uint64_t{1} << number;
  dropOpenSources(path, [&](const OpenSource& open) { return open.source == number; });
}

/// Those whose FILE the arguments lead to.
uint64_t sourcesBehind(ExecutionContext& path, std::span<const Value> arguments, Reach reach) {
  uint64_t numbers = 0;
  const auto visit = [&](uint64_t address, uint64_t) {
    for (const OpenSource& open : path.state.input.openSources)
      if (open.file == address) numbers |= uint64_t{1} << open.source;
    return true;
  };
  bool takesLibraryBlock = false;
  for (const Value& argument : arguments) {
    const ObjectId object = withObject(path, argument).object;
    if (object.kind() != ObjectId::LibraryHeap) continue;
    takesLibraryBlock = true;
    visit(extentOf(path, object).address, 0);
  }
  // Each FILE points to the next, but the C library does not read the one through the other.
  if (!takesLibraryBlock || reach == Reach::Everything)
    forEachReachable(path, {arguments.begin(), arguments.end()}, reach, visit, [](const Value&) {});
  return numbers;
}

} // namespace

std::vector<ResumePoint::Patch> placeStrings(ExecutionContext& path) {
  const debugger::LibraryAddresses& library = path.image().library;
  const std::vector<SymbolicString>& sources = path.inputs().sources();
  std::vector<ResumePoint::Patch> patches;
  if (sources.empty() || !sources.front().option.isText()) return patches;
  // As an object, it is searched for pointers when native code is given `argv`.
  libraryBlock(path, library.vectors.begin.value, library.vectors.size(),
               "the lists of arguments and variables");
  for (size_t number = 0; number < sources.size() && sources[number].option.isText(); ++number)
    placeString(path, sources[number], library.strings[number].value, patches);
  // A plain load takes them, so only the launch is known to come before all input.
  path.state.input.anyTaken = true;
  return patches;
}

Opening openingOf(ExecutionContext& path, uint64_t descriptor) {
  if (!path.inputs().hasOpenableSources() || descriptor >= runtime::maxDescriptors) return {};
  const uint64_t table =
      path.image().library.openings.value + offsetof(runtime::Openings, descriptors);
  Value entry;
  path.load(table + descriptor * sizeof(Opening), sizeof(Opening), entry);
  return std::bit_cast<Opening>(entry.bits);
}

OpenSource* findOpenSource(ExecutionContext& path, uint64_t descriptor, uint64_t file) {
  const Opening opening = openingOf(path, descriptor);
  if (!opening.isInput()) return nullptr;
  path.note({TraceEvent::UsesInput});
  InputState& input = path.state.input;
  if (input.concretizedSources >> opening.source & 1) return nullptr;
  auto open = std::ranges::find(input.openSources, opening.serial, &OpenSource::serial);
  if (open == input.openSources.end())
    open = input.openSources.insert(open, {opening.serial, opening.source, 0,
                                           path.constant(0, Inputs::positionBits).expr(),
                                           path.boolean(false).expr()});
  // A FILE reads ahead, so nothing else knows where its descriptor stands.
  if (open->file != 0 && open->file != file) return nullptr;
  open->file = file;
  return &*open;
}

void concretizeSourcesPassedTo(ExecutionContext& path, std::string_view function,
                               std::span<const Value> arguments, Reach reach) {
  constexpr std::array takesNothing{"fclose", "fileno", "fileno_unlocked", "flockfile",
                                    "funlockfile"};
  const std::vector<SymbolicString>& sources = path.inputs().sources();
  if (function == "wordexp" || function == "glob" || function == "glob64")
    for (unsigned number = 0; number < sources.size(); ++number)
      if (sources[number].option.channel == Channel::Variable) concretizeSource(path, number);
  if (!path.state.input.openSources.empty() && std::ranges::count(takesNothing, function) == 0)
    concretizeSources(path, sourcesBehind(path, arguments, reach));
}

void concretizeStandardInput(ExecutionContext& path, std::string_view what) {
  concretizeBytes(path, path.inputs().length(), path.inputs().bytes(), what);
}

void concretizeInputPosition(ExecutionContext& path, std::string_view what) {
  const Term position = path.term(path.state.input.position);
  const Term length = path.inputs().length();
  const Term isAtEnd = position >= length;
  path.state.input.anyTaken = true;
  path.note({TraceEvent::UsesInput});
  path.concretizeTo(
      (path.evaluate(isAtEnd) ? isAtEnd : path.isAsNow(position) && path.isAsNow(length)) &&
          path.isAsNow(path.term(path.state.input.endOfFileFlag)),
      what);
}

void concretizeSources(ExecutionContext& path, uint64_t numbers) {
  for (unsigned number = 0; number < path.inputs().sources().size(); ++number)
    if (numbers >> number & 1) concretizeSource(path, number);
}

void adoptOpenings(ExecutionContext& path, const runtime::Openings& table) {
  path.state.input.connections = table.connections;
  dropOpenSources(path, [&](const OpenSource& open) {
    return std::ranges::count(table.descriptors, open.serial, &Opening::serial) == 0;
  });
}

} // namespace breakpath::interp
