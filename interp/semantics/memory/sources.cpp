#include "interp/semantics/memory/sources.h"

#include "interp/semantics/context/library_state.h"
#include "interp/semantics/memory/own_files.h"
#include "interp/semantics/values/objects.h"
#include "support/text.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

using debugger::Channel;
using runtime::Opening;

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

/// Set once native code has seen standard input, and may have moved in a second opening of it.
Note nativeLookAtInput(ExecutionContext& path) {
  return {path, Note::Redirection, runtime::maxDescriptors};
}

void concretizeBytes(ExecutionContext& path, Term length, const InputBytes& bytes,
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
  if (source.isAbsent)
    path.concretize(path.term(source.isAbsent), "whether there is " + nameOf(source.option));
  input.concretizedSources |= uint64_t{1} << number;
  dropOpenSources(path, [&](const OpenSource& open) { return open.source == number; });
}

/// Those whose FILE the arguments lead to.
void concretizeStreams(ExecutionContext& path, std::span<const Value> arguments, Reach reach) {
  uint64_t sources = 0;
  uint64_t ownFiles = 0;
  bool seesStandardInput = false;
  const auto visit = [&](uint64_t address, uint64_t size) {
    for (const OpenSource& open : path.state.input.openSources) {
      if (open.file != address) continue;
      seesStandardInput |= open.source == runtime::standardInputSource;
      if (open.source < runtime::maxSources) sources |= uint64_t{1} << open.source;
    }
    const auto descriptor =
        size >= sizeof(FILE) && isReal(address) ? descriptorOfFile(path, address) : std::nullopt;
    if (const Opening opening = descriptor ? openingOf(path, *descriptor) : Opening{};
        opening.kind == Opening::OwnFile)
      ownFiles |= uint64_t{1} << opening.source;
    return true;
  };
  const debugger::LibraryAddresses& library = path.image().library;
  for (const debugger::Address file :
       {library.standardInput, library.standardOutput, library.standardError})
    if (std::ranges::any_of(
            arguments, [&](const Value& each) { return !each.object && each.bits == file.value; }))
      visit(file.value, sizeof(FILE));
  bool takesLibraryBlock = false;
  for (const Value& argument : arguments) {
    const ObjectId object = withObject(path, argument).object;
    if (object.kind() != ObjectId::LibraryHeap) continue;
    takesLibraryBlock = true;
    visit(extentOf(path, object).address, extentOf(path, object).capacity);
  }
  // Each FILE points to the next, but the C library does not read the one through the other.
  if (!takesLibraryBlock || reach == Reach::Everything)
    forEachReachable(path, {arguments.begin(), arguments.end()}, reach, visit, [](const Value&) {});
  concretizeSources(path, sources);
  concretizeOwnFiles(path, ownFiles);
  if (seesStandardInput)
    concretizeStandardInput(path, "what code without a model takes from standard input");
}

} // namespace

bool hasOpenings(ExecutionContext& path) {
  Value count;
  path.load(path.image().library.openings.value + offsetof(runtime::Openings, count),
            sizeof(uint32_t), count);
  return count.bits != 0;
}

const SymbolicString& sourceNumbered(ExecutionContext& path, unsigned number) {
  return number == runtime::standardInputSource ? path.inputs().standardInput()
                                                : path.inputs().sources()[number];
}

bool takesNothingFromStream(std::string_view function) {
  constexpr std::array names{"fclose",  "fileno",  "fileno_unlocked", "flockfile", "funlockfile",
                             "fopen",   "fopen64", "freopen",         "freopen64", "fdopen",
                             "setvbuf", "setbuf",  "setlinebuf"};
  if (function.starts_with("_Z") &&
      function.find("fstreamIcSt11char_traitsIcEE") != std::string_view::npos)
    return std::ranges::any_of(
        std::array{"EEC1E", "EE4openE", "EE7is_openEv", "EE5closeEv", "EED1Ev"},
        [&](const char* part) { return function.find(part) != std::string_view::npos; });
  return std::ranges::count(names, function) > 0;
}

Opening openingOf(ExecutionContext& path, uint64_t descriptor) {
  if (descriptor >= runtime::maxDescriptors) return {};
  const uint64_t table =
      path.image().library.openings.value + offsetof(runtime::Openings, descriptors);
  Value entry;
  path.load(table + descriptor * sizeof(Opening), sizeof(Opening), entry);
  return std::bit_cast<Opening>(entry.bits);
}

OpenSource* findOpenSource(ExecutionContext& path, uint64_t descriptor, uint64_t file) {
  const Opening opening = openingOf(path, descriptor);
  const bool isOwn = opening.kind == Opening::OwnFile;
  if (!opening.isInput() && !isOwn) return nullptr;
  path.note({TraceEvent::UsesInput});
  InputState& input = path.state.input;
  const uint32_t source = opening.source + (isOwn ? firstOwnSource : 0);
  if (source < runtime::maxSources && (input.concretizedSources >> source & 1)) return nullptr;
  if (source == runtime::standardInputSource && nativeLookAtInput(path).isSet()) return nullptr;
  // What one FILE has in its buffer is not, or no longer, what the file has.
  const auto isInTheWay = [&](const OpenSource& other) {
    return other.source == source && other.file != 0 && other.serial != opening.serial;
  };
  if (isOwn && std::ranges::any_of(input.openSources, isInTheWay)) return nullptr;
  auto open = std::ranges::find(input.openSources, opening.serial, &OpenSource::serial);
  if (open == input.openSources.end())
    open = input.openSources.insert(open, {opening.serial, source, 0,
                                           path.constant(0, Inputs::positionBits).expr(),
                                           path.boolean(false).expr()});
  // A FILE reads ahead, so nothing else knows where its descriptor stands.
  if (open->file != 0 && open->file != file) return nullptr;
  open->file = file;
  return &*open;
}

void concretizeSourcesPassedTo(ExecutionContext& path, std::string_view function,
                               std::span<const Value> arguments, Reach reach) {
  const std::vector<SymbolicString>& sources = path.inputs().sources();
  if (function == "wordexp" || function == "glob" || function == "glob64")
    for (unsigned number = 0; number < sources.size(); ++number)
      if (sources[number].option.channel == Channel::Variable) concretizeSource(path, number);
  // These look at names only.
  for (const SymbolicString& source : sources) {
    const bool isConcerned =
        source.option.channel == Channel::Variable
            ? function == "setenv" || function == "unsetenv" || function == "putenv"
            : source.option.channel == Channel::File &&
                  std::ranges::any_of(std::array{"open", "access", "stat", "realpath",
                                                 "fstreamIcSt11char_traitsIcEEC1E"},
                                      [&](const char* part) {
                                        return function.find(part) != std::string_view::npos;
                                      });
    if (isConcerned && source.isAbsent) path.branch(!path.term(source.isAbsent));
  }
  if (hasOpenings(path) && !takesNothingFromStream(function))
    concretizeStreams(path, arguments, reach);
}

bool namesInputFile(ExecutionContext& path, const Value& name) {
  const std::vector<SymbolicString>& sources = path.inputs().sources();
  const Value pointer = withObject(path, name);
  if (pointer.object.kind() != ObjectId::Block || pointer.expr || pointer.bits != 0 ||
      std::ranges::count(path.options().input.strings, debugger::fileOfArgument,
                         &StringOption::name) == 0)
    return false;
  const uint64_t address = extentOf(path, pointer.object).address;
  // There is only one such file, so a second argument cannot lead to it too.
  const Note first(path, Note::FileArgument);
  if (first.isSet() && first.get().bits != address) return false;
  for (size_t number = 0; sources[number].option.channel == Channel::Argument; ++number) {
    if (path.image().library.strings[number].value != address) continue;
    // An empty name leads nowhere.
    path.branch(path.term(sources[number].length) != 0);
    path.repeatably([&] { first.set(Value{address}); });
    return true;
  }
  return false;
}

void wantFile(ExecutionContext& path, const std::string& name) {
  // The devices never end, so they get more than programs take.
  constexpr uint64_t randomBytes = 512;
  const bool isRandom = name == "/dev/urandom" || name == "/dev/random";
  const InputOptions& input = path.options().input;
  if (isRandom ? input.isAutomatic : input.choosesFiles())
    path.wantInput(
        {Channel::File, name, isRandom ? randomBytes : 0},
        fmt::format("the file {} is not input; try --file {}:auto", name, shellWord(name)));
}

void concretizeStandardInput(ExecutionContext& path, std::string_view what) {
  concretizeBytes(path, path.inputs().length(), path.inputs().bytes(), what);
  path.repeatably([&] { nativeLookAtInput(path).set(Value{1}); });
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
  // Much that writes to a standard stream does not name it.
  for (const Opening& opening : std::span(table.descriptors).subspan(1, 2))
    if (opening.kind == Opening::OwnFile) OwnFile(path, opening.source).degrade(OwnFile::Constant);
  dropOpenSources(path, [&](const OpenSource& open) {
    return std::ranges::count(table.descriptors, open.serial, &Opening::serial) == 0;
  });
}

} // namespace breakpath::interp
