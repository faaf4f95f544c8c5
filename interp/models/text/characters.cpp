// ctype.h. The tables are the process's own, so they are right in any locale.
#include "interp/models/text/characters.h"

#include "interp/models/text/text.h"
#include "interp/semantics/context/library_state.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/values/pointers.h"

#include <cctype>

namespace breakpath::interp {
namespace {

using debugger::Address;
using debugger::LibraryAddresses;

/// A table serves both `signed char` and `unsigned char`.
constexpr uint64_t entriesBelowZero = 128;
constexpr uint64_t entryCount = 384;

struct Table {
  /// Where the library keeps its pointer to entry zero.
  Address LibraryAddresses::* holder;
  ir::Type entry;
  const char* description;

  uint64_t holderIn(const ExecutionContext& path) const {
    return (path.image().library.*holder).value;
  }

  Value pointer(ExecutionContext& path) const {
    const Value held = loadPlain(path, {}, holderIn(path), sizeof(void*));
    if (held.object) return held;
    const uint64_t offset = entriesBelowZero * sizeOf(entry);
    return {offset,
            {},
            libraryBlock(path, held.bits - offset, entryCount * sizeOf(entry), description)};
  }

  Term at(ExecutionContext& path, Term index) const {
    const Value place = advance(path, pointer(path), index.resize(64, true) * sizeOf(entry));
    return path.term(load(path, place, entry), entry.bits);
  }
};

constexpr Table classes{
    &LibraryAddresses::characterClasses, {ir::Type::Integer, 16}, "the table of character classes"};
constexpr Table lower{
    &LibraryAddresses::lowerCaseTable, {ir::Type::Integer, 32}, "the table of `tolower`"};
constexpr Table upper{
    &LibraryAddresses::upperCaseTable, {ir::Type::Integer, 32}, "the table of `toupper`"};

/// The pointer that the macros load from there then carries the table's bounds.
template <const Table& table>
std::optional<Value> locate(LibraryCall& call) {
  ExecutionContext& path = call.path;
  path.state.memory.store(table.holderIn(path), sizeof(void*), table.pointer(path));
  return Value{table.holderIn(path)};
}

template <unsigned mask>
std::optional<Value> classify(LibraryCall& call) {
  const Term character = call.integer(0, 32);
  if (mask == _ISdigit && isExpandedInPlace(call))
    return call.result((character - '0' < 10).resize(32));
  return call.result((classes.at(call.path, character) & mask).resize(32));
}

Term mapCase(ExecutionContext& path, const Table& table, Term character) {
  if (isInCLocale(path)) {
    const char first = &table == &lower ? 'A' : 'a';
    // Like its table, it takes a negative `char` to the `unsigned char`, but leaves EOF alone.
    const Term plain = character.width() == 8
                           ? character
                           : (character + entriesBelowZero < entriesBelowZero - 1)
                                 .choose(character & 0xff, character);
    return (character - first < 26).choose(character ^ 0x20, plain);
  }
  const Term index = character.resize(32);
  const Term isListed = index + entriesBelowZero < entryCount;
  const Term mapped = table.at(path, isListed.choose(index, index.like(0)));
  return isListed.choose(mapped, index).resize(character.width());
}

template <const Table& table>
std::optional<Value> changeCase(LibraryCall& call) {
  return call.result(mapCase(call.path, table, call.integer(0, 32)));
}

std::optional<Value> isAscii(LibraryCall& call) {
  return call.result((call.integer(0, 32) < 0x80).resize(32));
}

std::optional<Value> toAscii(LibraryCall& call) { return call.result(call.integer(0, 32) & 0x7f); }

void leaveCLocale(ExecutionContext& path) { Note(path, Note::Locale).set(Value{1}); }

std::optional<Value> setLocale(LibraryCall& call) {
  if (isNull(call.path, call[1])) return std::nullopt;
  const std::optional<std::string> name = constantString(call.path, call[1]);
  if (name != "C" && name != "POSIX") leaveCLocale(call.path);
  return std::nullopt;
}

std::optional<Value> useLocale(LibraryCall& call) { return leaveCLocale(call.path), std::nullopt; }

constexpr LibraryFunction rows[] = {
    {"__ctype_b_loc", "Behind the macros `isalpha` and its kin. The index is checked.", 0,
     locate<classes>, onlyReads},
    {"__ctype_tolower_loc", "As `__ctype_b_loc`.", 0, locate<lower>, onlyReads},
    {"__ctype_toupper_loc", "As `__ctype_b_loc`.", 0, locate<upper>, onlyReads},
    {"isalnum", "As the macro.", 1, classify<_ISalnum>, onlyReads},
    {"isalpha", "As the macro.", 1, classify<_ISalpha>, onlyReads},
    {"isblank", "As the macro.", 1, classify<_ISblank>, onlyReads},
    {"iscntrl", "As the macro.", 1, classify<_IScntrl>, onlyReads},
    {"isdigit", "As the macro.", 1, classify<_ISdigit>, onlyReads},
    {"isgraph", "As the macro.", 1, classify<_ISgraph>, onlyReads},
    {"islower", "As the macro.", 1, classify<_ISlower>, onlyReads},
    {"isprint", "As the macro.", 1, classify<_ISprint>, onlyReads},
    {"ispunct", "As the macro.", 1, classify<_ISpunct>, onlyReads},
    {"isspace", "As the macro.", 1, classify<_ISspace>, onlyReads},
    {"isupper", "As the macro.", 1, classify<_ISupper>, onlyReads},
    {"isxdigit", "As the macro.", 1, classify<_ISxdigit>, onlyReads},
    {"tolower", "Takes any `int`.", 1, changeCase<lower>, onlyReads},
    {"toupper", "Takes any `int`.", 1, changeCase<upper>, onlyReads},
    {"isascii", "Takes any `int`.", 1, isAscii, onlyReads},
    {"toascii", "Takes any `int`.", 1, toAscii, onlyReads},
    {"setlocale",
     "Native. Models note that the locale may have changed.",
     2,
     setLocale,
     {{.alwaysStops = true}}},
    {"uselocale", "As `setlocale`.", 1, useLocale, {{.alwaysStops = true}}},
};

} // namespace

bool isInCLocale(ExecutionContext& path) { return !Note(path, Note::Locale).isSet(); }

Term lowerCase(ExecutionContext& path, Term byte) { return mapCase(path, lower, byte); }

std::span<const LibraryFunction> characterFunctions() { return rows; }

} // namespace breakpath::interp
