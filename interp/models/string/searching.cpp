// The functions of string.h and wchar.h that search and split. A pointer cannot be null for only
// some inputs, so each forks once, on whether it finds anything.
#include "interp/models/text/characters.h"
#include "interp/models/text/text.h"
#include "interp/semantics/context/library_state.h"
#include "interp/semantics/control/frames.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/values/pointers.h"

namespace breakpath::interp {
namespace {

/// Where a search stopped.
struct Stop {
  Value pointer;
  /// How many units it passed.
  Term count;
  /// It stopped at what it looked for, not at the end.
  Term isFound;

  Value orNull(ExecutionContext& path) const { return path.branch(isFound) ? pointer : Value{}; }
};

/// Without a limit, a terminator ends the search.
template <typename Matches>
Stop find(ExecutionContext& path, const Value& pointer, unsigned unit, std::optional<Term> limit,
          Matches matches) {
  Term isFound = path.boolean(false);
  if (limit && touchesNothing(path, pointer, *limit)) return {pointer, limit->like(0), isFound};
  TextScan scan(path, pointer, unit, limit);
  while (const auto next = scan.next()) {
    const Term isMatch = matches(*next, scan.isHere());
    isFound = isFound || (scan.isHere() && isMatch);
    scan.stopIf(limit ? isMatch : isMatch || *next == 0);
  }
  const Term count = scan.finish();
  return {scan.pointerTo(scan.stop()), count, isFound};
}

Stop findUnit(LibraryCall& call, unsigned unit, std::optional<Term> limit = std::nullopt) {
  const Term wanted = call.integer(1, 8 * unit);
  return find(call.path, call[0], unit, limit, [&](Term each, Term) { return each == wanted; });
}

template <unsigned unit>
std::optional<Value> findInString(LibraryCall& call) {
  return findUnit(call, unit).orNull(call.path);
}

template <unsigned unit>
std::optional<Value> findOrEnd(LibraryCall& call) {
  return findUnit(call, unit).pointer;
}

template <unsigned unit>
std::optional<Value> findInMemory(LibraryCall& call) {
  return findUnit(call, unit, call.integer(2, 64)).orNull(call.path);
}

std::optional<Value> findWithoutLimit(LibraryCall& call) {
  return findUnit(call, narrow, call.path.constant(-1, 64)).pointer;
}

Value findLast(LibraryCall& call, unsigned unit, std::optional<Term> limit) {
  ExecutionContext& path = call.path;
  if (limit && touchesNothing(path, call[0], *limit)) return {};
  const Term wanted = call.integer(1, 8 * unit);
  TextScan scan(path, call[0], unit, limit);
  Term isFound = path.boolean(false);
  Term last = scan.start().like(0);
  while (const auto next = scan.next()) {
    const Term isMatch = scan.isHere() && *next == wanted;
    isFound = isFound || isMatch;
    last = isMatch.choose(last.like(scan.index()), last);
    scan.stopIf(limit ? path.boolean(false) : *next == 0);
  }
  scan.finish();
  return path.branch(isFound) ? scan.pointerTo(last) : Value{};
}

template <unsigned unit>
std::optional<Value> findLastInString(LibraryCall& call) {
  return findLast(call, unit, std::nullopt);
}

std::optional<Value> findLastInMemory(LibraryCall& call) {
  return findLast(call, narrow, call.integer(2, 64));
}

enum class Case : bool { Exact, Any };

Value findText(LibraryCall& call, unsigned unit, Text needle, Case letters,
               std::optional<Term> limit) {
  ExecutionContext& path = call.path;
  if (path.branch(needle.length == 0)) return call[0];
  const auto folded = [&](Term each) {
    return letters == Case::Any ? lowerCase(path, each) : each;
  };
  for (Term& each : needle.units) each = folded(each);
  // Whether the first i + 1 units of the needle end at the current unit.
  const Term no = path.boolean(false);
  std::vector<Term> ends(needle.units.size(), no);
  const Stop stop = find(path, call[0], unit, limit, [&](Term each, Term isHere) {
    each = folded(each);
    Term isWhole = no;
    for (size_t i = ends.size(); i-- > 0;) {
      const Term before = i == 0 ? isHere : ends[i - 1];
      ends[i] = before.isFalse() ? no : before && each == needle.units[i];
      if (i + 1 >= needle.length.least()) isWhole = isWhole || (ends[i] && needle.length == i + 1);
    }
    return isWhole;
  });
  if (!path.branch(stop.isFound)) return {};
  return advance(path, stop.pointer, -(needle.length - 1) * unit);
}

template <unsigned unit, Case letters = Case::Exact>
std::optional<Value> findString(LibraryCall& call) {
  return findText(call, unit, readString(call.path, call[1], unit), letters, std::nullopt);
}

std::optional<Value> findBlock(LibraryCall& call) {
  ExecutionContext& path = call.path;
  Text needle{{}, call.integer(3, 64)};
  checkedRegion(path, call[0], call.integer(1, 64), Access::Read);
  if (auto source = checkedRegion(path, call[2], needle.length, Access::Read))
    for (uint64_t i = 0, most = longestOf(path, needle.length, source->room()); i < most; ++i)
      needle.units.push_back(source->byte(i));
  return findText(call, narrow, needle, Case::Exact, call.integer(1, 64));
}

enum class Until : bool { Outsider, Member };

Stop span(ExecutionContext& path, const Value& pointer, unsigned unit, const Text& set,
          Until until) {
  return find(path, pointer, unit, std::nullopt, [&](Term each, Term) {
    Term isMember = path.boolean(false);
    for (size_t i = 0; i < set.units.size() && !isMember.isTrue(); ++i)
      isMember = isMember || (each == set.units[i] && set.length > i);
    return until == Until::Member ? isMember : !isMember && each != 0;
  });
}

template <unsigned unit, Until until>
std::optional<Value> spanLength(LibraryCall& call) {
  ExecutionContext& path = call.path;
  return call.result(span(path, call[0], unit, readString(path, call[1], unit), until).count);
}

template <unsigned unit>
std::optional<Value> findAnyOf(LibraryCall& call) {
  ExecutionContext& path = call.path;
  return span(path, call[0], unit, readString(path, call[1], unit), Until::Member).orNull(path);
}

/// Overwrites the delimiter, if one was found, and gives what follows. It may fork first.
Value cutAt(ExecutionContext& path, const Stop& stop, unsigned unit) {
  const Term bytes = stop.isFound.resize(64) * unit;
  const Value rest = advance(path, stop.pointer, bytes);
  if (auto target = checkedRegion(path, stop.pointer, bytes, Access::Write)) {
    if (stop.pointer.expr) prepareToSynchronize(path);
    target->storeIf(stop.isFound, 0, path.constant(0, 8 * unit));
  }
  return rest;
}

struct Token {
  Value start;
  Value rest;
};

Token cutToken(LibraryCall& call, const Value& from, unsigned unit) {
  ExecutionContext& path = call.path;
  const Text delimiters = readString(path, call[1], unit);
  const Stop start = span(path, from, unit, delimiters, Until::Outsider);
  if (!path.branch(start.isFound)) return {{}, start.pointer};
  const Stop end = span(path, start.pointer, unit, delimiters, Until::Member);
  return {start.pointer, cutAt(path, end, unit)};
}

std::optional<Value> nextToken(LibraryCall& call) {
  const Note place(call.path, Note::Tokenizer);
  const Token token = cutToken(call, isNull(call.path, call[0]) ? place.get() : call[0], narrow);
  place.set(token.rest);
  return token.start;
}

std::optional<Value> nextTokenOfCaller(LibraryCall& call) {
  ExecutionContext& path = call.path;
  Region place = pointerHolder(path, call[2]);
  const Value from = isNull(path, call[0]) ? load(path, place.pointer(), pointerType) : call[0];
  const Token token = cutToken(call, from, narrow);
  place.store(0, sizeOf(pointerType), token.rest);
  return token.start;
}

std::optional<Value> nextField(LibraryCall& call) {
  ExecutionContext& path = call.path;
  Region place = pointerHolder(path, call[0]);
  const Value start = load(path, place.pointer(), pointerType);
  if (isNull(path, start)) return Value{};
  Stop end = span(path, start, narrow, readString(path, call[1]), Until::Member);
  end.isFound = path.boolean(path.branch(end.isFound));
  place.store(0, sizeOf(pointerType), end.isFound.isTrue() ? cutAt(path, end, narrow) : Value{});
  return start;
}

constexpr taint::LibraryEffect finds{.pointsInto = 0};

constexpr LibraryFunction rows[] = {
    {"strchr index", "Forks on whether it finds anything.", 2, findInString<narrow>, finds},
    {"wcschr", "As `strchr`.", 2, findInString<wide>, finds},
    {"strchrnul", "No fork.", 2, findOrEnd<narrow>, finds},
    {"wcschrnul", "No fork.", 2, findOrEnd<wide>, finds},
    {"memchr", "As `strchr`. It reads only up to what it finds.", 3, findInMemory<narrow>, finds},
    {"wmemchr", "As `memchr`.", 3, findInMemory<wide>, finds},
    {"rawmemchr", "No fork.", 2, findWithoutLimit, finds},
    {"strrchr rindex", "As `strchr`.", 2, findLastInString<narrow>, finds},
    {"wcsrchr", "As `strchr`.", 2, findLastInString<wide>, finds},
    {"memrchr", "As `strchr`.", 3, findLastInMemory, finds},
    {"strstr", "As `strchr`. The needle may depend on input too.", 2, findString<narrow>, finds},
    {"strcasestr", "As `strstr`.", 2, findString<narrow, Case::Any>, finds},
    {"wcsstr", "As `strstr`.", 2, findString<wide>, finds},
    {"memmem", "As `strstr`.", 4, findBlock, finds},
    {"strspn", "No fork.", 2, spanLength<narrow, Until::Outsider>, onlyReads},
    {"strcspn", "No fork.", 2, spanLength<narrow, Until::Member>, onlyReads},
    {"wcsspn", "No fork.", 2, spanLength<wide, Until::Outsider>, onlyReads},
    {"wcscspn", "No fork.", 2, spanLength<wide, Until::Member>, onlyReads},
    {"strpbrk", "As `strchr`.", 2, findAnyOf<narrow>, finds},
    {"wcspbrk", "As `strchr`.", 2, findAnyOf<wide>, finds},
    // A call that the process made alone would leave our note of its place behind.
    {"strtok",
     "Forks on whether there is another token.",
     2,
     nextToken,
     {{.writes = 0, .pointsInto = 0, .alwaysStops = true}}},
    // No effect can say that they write through a pointer that they load.
    {"strtok_r __strtok_r", "As `strtok`.", 3, nextTokenOfCaller},
    {"strsep", "Forks on whether the field is the last.", 2, nextField},
};

} // namespace

std::span<const LibraryFunction> searchingFunctions() { return rows; }

} // namespace breakpath::interp
