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
  if (isVariable && string.isAbsent) {
    // With that name, nothing finds it.
    const Term first = path.term(string.isAbsent)
                           .choose(path.constant('=', 8), path.constant(string.option.name[0], 8));
    path.state.memory.store(address, 1, Value::of(first.expr()));
    patches.push_back({{address}, first.expr()});
  }
  const ObjectId object = libraryBlock(path, address, lead + string.bytes.size() + 1,
                                       isVariable ? "an environment variable" : "an argument");
  ObjectRecords& objects = path.state.objects.edit();
  objects.blocks.back().size = Value::of((length.resize(64) + (lead + 1)).expr());
  // Any code can walk through `environ`.
  if (isVariable && (path.image().hasCodeWithoutSource || isReadByLibrary(string.option.name)))
    objects.escaped.push_back(object);
}

constexpr const char* argumentList = "the list of arguments";
constexpr const char* variableList = "the list of variables";

uint64_t launchedWord(ExecutionContext& path, uint64_t address, unsigned size = sizeof(void*)) {
  Value word;
  Memory(path.image().launched, {}).peek(path.terms(), address, size, word);
  return word.bits;
}

Term argumentCount(ExecutionContext& path) {
  const uint64_t most = launchedWord(path, path.image().library.vectors.begin.value);
  const Expr absent = path.inputs().absentArguments();
  return absent ? path.constant(most, 64) - path.term(absent).resize(64) : path.constant(most, 64);
}

/// Stores the count, and a null for each argument that is absent.
std::vector<ResumePoint::Patch> storeArgumentCount(ExecutionContext& path, Term count) {
  const uint64_t start = path.image().library.vectors.begin.value;
  std::vector<ResumePoint::Patch> patches{{{start}, count.expr()}};
  for (uint64_t index = 1; index < launchedWord(path, start); ++index) {
    const uint64_t slot = start + (index + 1) * sizeof(void*);
    patches.push_back(
        {{slot},
         (count > index).choose(count.like(launchedWord(path, slot)), count.like(0)).expr()});
  }
  for (const ResumePoint::Patch& patch : patches)
    path.state.memory.store(patch.address.value, sizeof(void*), Value::of(patch.bytes),
                            Prediction::Loose);
  return patches;
}

/// `argv` and each of its strings are objects.
void boundArguments(ExecutionContext& path) {
  const debugger::LibraryAddresses& library = path.image().library;
  const uint64_t list = library.vectors.begin.value + sizeof(void*);
  const uint64_t count = launchedWord(path, library.vectors.begin.value);
  const uint64_t variables = list + (count + 1) * sizeof(void*);
  libraryBlock(path, list, variables - list, argumentList);
  libraryBlock(path, variables, library.vectors.end.value - variables, variableList);
  for (uint64_t index = 0; index < count; ++index) {
    const uint64_t text = launchedWord(path, list + index * sizeof(void*));
    uint64_t size = 1;
    while (launchedWord(path, text + size - 1, 1) != 0) ++size;
    libraryBlock(path, text, size, "an argument");
  }
}

/// How many arguments `main` can tell apart. None if it looks only at the name of the program.
uint64_t argumentsRead(const ir::Program& program) {
  constexpr uint64_t least = 2;
  constexpr uint64_t most = 8;
  const auto main = std::ranges::find(program.functions, "main", &ir::Function::name);
  if (main == program.functions.end() ||
      std::ranges::count(program.functions, "LLVMFuzzerTestOneInput", &ir::Function::name) > 0)
    return 0;
  uint64_t count = 0;
  for (size_t position = 0; position < std::min<size_t>(main->parameters.size(), 2); ++position)
    for (auto node = main->nodes.begin(); node != main->nodes.end(); ++node) {
      if ((node->op != ir::Op::LoadLocal && node->op != ir::Op::LocalAddress) ||
          node->local != main->parameters[position].local)
        continue;
      const auto isConstant = [](const ir::Node& each) { return each.op == ir::Op::Constant; };
      const uint64_t number = isConstant(node[1])    ? node[1].constant
                              : isConstant(node[-1]) ? node[-1].constant
                                                     : least;
      const bool takesName = position == 1 && node->op == ir::Op::LoadLocal &&
                             (node[1].op == ir::Op::Load || (isConstant(node[1]) && number == 0));
      if (!takesName) count = std::max(count, std::clamp(number, least, most));
    }
  return count;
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

std::vector<ResumePoint::Patch> placeStrings(ExecutionContext& path) {
  const debugger::LibraryAddresses& library = path.image().library;
  const std::vector<SymbolicString>& sources = path.inputs().sources();
  std::vector<ResumePoint::Patch> patches;
  for (size_t number = 0; number < sources.size() && sources[number].option.isText(); ++number) {
    placeString(path, sources[number], library.strings[number].value, patches);
    // A plain load takes them, so only the launch is known to come before all input.
    path.state.input.anyTaken = true;
  }
  if (library.vectors.size() == 0) return patches;
  boundArguments(path);
  if (path.inputs().absentArguments())
    std::ranges::copy(storeArgumentCount(path, argumentCount(path)), std::back_inserter(patches));
  else if (path.options().input.isAutomatic && argumentCount(path).constant() == 1 &&
           argumentsRead(path.program) > 0)
    path.state.input.hasOpenArgumentCount = true;
  return patches;
}

void makeArgumentCountInput(ExecutionContext& path) {
  const Frame& frame = path.frame();
  if (!path.inputs().absentArguments() || frame.function().parameters.empty()) return;
  path.state.memory.store(frame.localAddresses[frame.function().parameters[0].local], sizeof(int),
                          Value::of(argumentCount(path).resize(32).expr()));
}

void settleArgumentCount(ExecutionContext& path) {
  const Frame& frame = path.frame();
  if (frame.function().name != "main") return;
  if (!path.inputs().absentArguments()) {
    path.state.input.hasOpenArgumentCount = false;
    return path.wantInput({Channel::Argument, "", argumentsRead(path.program)},
                          "`main` reads arguments that are not input; try --arg auto");
  }
  constexpr uint64_t mostArguments = 64;
  const uint64_t count =
      path.splitOn(argumentCount(path), mostArguments, "the number of arguments");
  path.state.input.hasOpenArgumentCount = false;
  storeArgumentCount(path, path.constant(count, 64));
  if (!frame.function().parameters.empty())
    path.state.memory.store(frame.localAddresses[frame.function().parameters[0].local], sizeof(int),
                            {count});
  Block& list =
      *std::ranges::find(path.state.objects.edit().blocks, argumentList, &Block::description);
  list.size = {(count + 1) * sizeof(void*)};
}

void noteWalkOfVariables(ExecutionContext& path, ObjectId block) {
  const Block* found = findBlock(path.state, block.number());
  if (found && found->description == variableList && path.options().input.isAutomatic)
    path.markIncomplete(Incompleteness::NarrowInput,
                        "the program walks through its environment, which is not input; name the "
                        "variables with --env, and add --inputs named");
}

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
