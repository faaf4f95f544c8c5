#include "interp/semantics/memory/launch_strings.h"

#include "interp/semantics/values/objects.h"

#include <algorithm>
#include <array>

namespace breakpath::interp {
namespace {

using debugger::Channel;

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

} // namespace breakpath::interp
