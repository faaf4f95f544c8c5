// `getopt` and its kin: what they read from memory and from notes, and what they leave there.
#include "interp/models/library.h"
#include "interp/models/stdlib/option_parser.h"
#include "interp/models/text/text.h"
#include "interp/semantics/context/library_state.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/values/pointers.h"

#include <cstdlib>

#include <getopt.h>

namespace breakpath::interp {
namespace {

constexpr ir::Type intType{ir::Type::Integer, 32, true};

enum Slot : uint8_t {
  IsNative,
  /// One more than OptionSyntax::Operands, once the first call has settled them.
  Ordering,
  Index,
  FirstOperand,
  EndOperand,
  NextLetter,
  Culprit,
};

Note noteOf(ExecutionContext& path, Slot slot) { return {path, Note::Options, 0, slot}; }

/// Nothing if the program never names it, and so cannot tell what it holds.
std::optional<Value> libraryVariable(ExecutionContext& path, std::string_view name) {
  const auto& globals = path.program.globals;
  for (ir::GlobalId id{}; id < globals.size(); ++id)
    if (globals[id].linkName == name && !globals[id].isStatic && path.image().global(id).size() > 0)
      return Value::startOf({ObjectId::Global, id});
  return std::nullopt;
}

std::optional<std::vector<LongOption>> readLongOptions(ExecutionContext& path, Value entry) {
  std::vector<LongOption> options;
  for (;; entry = advance(path, entry, {sizeof(option)})) {
    const auto field = [&](uint64_t offset, ir::Type type) {
      return load(path, advance(path, entry, {offset}), type);
    };
    const Value start = field(offsetof(option, name), pointerType);
    if (isNull(path, start)) return options;
    const std::optional<std::string> name = constantString(path, start);
    const Value takes = field(offsetof(option, has_arg), intType);
    const Value flag = withObject(path, field(offsetof(option, flag), pointerType));
    if (!name || takes.expr || flag.expr) return std::nullopt;
    options.push_back({*name, static_cast<uint32_t>(takes.bits), flag,
                       path.term(field(offsetof(option, val), intType), 32)});
  }
}

bool wantsPosixOrder(ExecutionContext& path) {
  constexpr std::string_view variable = "POSIXLY_CORRECT";
  return std::getenv(std::string(variable).c_str()) != nullptr ||
         std::ranges::count(path.options().input.strings, variable, &StringOption::name) > 0;
}

std::optional<OptionSyntax> readSyntax(LibraryCall& call) {
  ExecutionContext& path = call.path;
  const std::optional<std::string> letters = constantString(path, call[2]);
  if (!letters || letters->find("W;") != std::string::npos) return std::nullopt;
  OptionSyntax syntax{.letters = *letters,
                      .oneDashWillDo = call.function.linkName.ends_with("_only")};
  if (call.function.linkName == "__posix_getopt" || letters->starts_with('+') ||
      wantsPosixOrder(path))
    syntax.operands = OptionSyntax::EndOptions;
  if (letters->starts_with('-')) syntax.operands = OptionSyntax::AreReturned;
  if (letters->starts_with('-') || letters->starts_with('+')) syntax.letters.erase(0, 1);
  if (call.size() < 5 || isNull(path, call[3])) return syntax;
  syntax.longOptions = readLongOptions(path, call[3]);
  return syntax.longOptions ? std::optional(syntax) : std::nullopt;
}

/// The first call, and one after `optind = 0`, start anew. Later ones keep that call's ordering.
OptionCursor readCursor(ExecutionContext& path, OptionSyntax& syntax) {
  const auto number = [&](Slot slot) {
    return static_cast<int64_t>(noteOf(path, slot).get().bits);
  };
  OptionCursor cursor{.index = std::max<int64_t>(number(Index), 1),
                      .culprit = noteOf(path, Culprit).get()};
  if (const auto variable = libraryVariable(path, "optind"))
    cursor.index = path.splitOn(path.term(load(path, *variable, intType), 32), 256, "`optind`");
  if (cursor.index == 0 || number(Ordering) == 0) {
    cursor.firstOperand = cursor.endOperand = cursor.index = std::max<int64_t>(cursor.index, 1);
    return cursor;
  }
  syntax.operands = static_cast<OptionSyntax::Operands>(number(Ordering) - 1);
  cursor.firstOperand = number(FirstOperand);
  cursor.endOperand = number(EndOperand);
  cursor.nextLetter = noteOf(path, NextLetter).get();
  return cursor;
}

void writeCursor(ExecutionContext& path, const OptionSyntax& syntax, const OptionCursor& cursor) {
  const Value index{static_cast<uint64_t>(cursor.index)};
  noteOf(path, Ordering).set(Value{syntax.operands + 1U});
  noteOf(path, Index).set(index);
  noteOf(path, FirstOperand).set(Value{static_cast<uint64_t>(cursor.firstOperand)});
  noteOf(path, EndOperand).set(Value{static_cast<uint64_t>(cursor.endOperand)});
  noteOf(path, NextLetter).set(cursor.nextLetter);
  const Term culprit = path.term(cursor.culprit, 32).resize(32);
  noteOf(path, Culprit).set(culprit);
  if (const auto variable = libraryVariable(path, "optind")) store(path, *variable, intType, index);
  if (const auto variable = libraryVariable(path, "optarg"))
    store(path, *variable, pointerType, cursor.argument);
  if (const auto variable = libraryVariable(path, "optopt"))
    store(path, *variable, intType, Value::of(culprit.expr()));
}

/// The real function's own state is then ahead of our notes, so it serves all later calls too.
std::optional<Value> leaveToLibrary(ExecutionContext& path) {
  noteOf(path, IsNative).set(Value{1});
  return std::nullopt;
}

std::optional<Value> nextOption(LibraryCall& call) {
  constexpr int64_t mostWords = 4096;
  ExecutionContext& path = call.path;
  if (noteOf(path, IsNative).isSet()) return std::nullopt;
  const int64_t count = signExtended(path.splitOn(call.integer(0, 32), 256, "`argc`"), 32);
  if (count < 1) return call.result(-1);
  std::optional<OptionSyntax> syntax = readSyntax(call);
  if (!syntax || count > mostWords) return leaveToLibrary(path);
  OptionCursor cursor = readCursor(path, *syntax);
  if (cursor.index > count) return leaveToLibrary(path);
  const auto slotOf = [&](uint64_t index) {
    return advance(path, call[1], {index}, sizeof(char*));
  };
  std::vector<Value> words(count);
  for (int64_t index = 1; index < count; ++index)
    words[index] = load(path, slotOf(index), pointerType);

  const std::vector<Value> before = words;
  OptionParser parser(path, *syntax, cursor, words);
  Term result = parser.next();
  if (const std::optional<size_t> index = parser.longOption()) {
    const Value& flag = (*syntax->longOptions)[*index].flag;
    if (!isNull(path, call[4])) store(path, call[4], intType, {*index});
    if (!isNull(path, flag))
      store(path, flag, intType, Value::of(std::exchange(result, result.like(0)).expr()));
  }
  for (int64_t index = 1; index < count; ++index)
    if (words[index].object != before[index].object || words[index].bits != before[index].bits)
      store(path, slotOf(index), pointerType, words[index]);
  writeCursor(path, *syntax, cursor);
  return call.result(result);
}

constexpr LibraryFunction rows[] = {
    {"getopt __posix_getopt", "Forks on the kind of each word and letter, and reorders `argv`.", 3,
     nextOption},
    {"getopt_long getopt_long_only", "The same, and on each name that a word may start.", 5,
     nextOption},
};

} // namespace

std::span<const LibraryFunction> commandLineFunctions() { return rows; }

} // namespace breakpath::interp
