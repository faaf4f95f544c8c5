// The functions of string.h and wchar.h that search and split. A pointer cannot be null for only
// some inputs, so each forks once, on whether it finds anything.
#include "interp/models/text/characters.h"
#include "interp/models/text/text.h"
#include "interp/semantics/control/frames.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/memory/library_state.h"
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

  Value orNull(ExecutionContext& context) const {
    return context.branch(isFound) ? pointer : Value{};
  }
};

/// Without a limit, a terminator ends the search.
template <typename Matches>
Stop find(ExecutionContext& context, const Value& pointer, unsigned unit, std::optional<Term> limit,
          Matches matches) {
  Term isFound = context.boolean(false);
  if (limit && touchesNothing(context, pointer, *limit)) return {pointer, limit->like(0), isFound};
  TextScan scan(context, pointer, unit, limit);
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
  return find(call.context, call[0], unit, limit, [&](Term each, Term) { return each == wanted; });
}

template <unsigned unit>
std::optional<Value> findInString(LibraryCall& call) {
  return findUnit(call, unit).orNull(call.context);
}

template <unsigned unit>
std::optional<Value> findOrEnd(LibraryCall& call) {
  return findUnit(call, unit).pointer;
}

template <unsigned unit>
std::optional<Value> findInMemory(LibraryCall& call) {
  return findUnit(call, unit, call.integer(2, 64)).orNull(call.context);
}

std::optional<Value> findWithoutLimit(LibraryCall& call) {
  return findUnit(call, narrow, call.context.constant(-1, 64)).pointer;
}

Value findLast(LibraryCall& call, unsigned unit, std::optional<Term> limit) {
  ExecutionContext& context = call.context;
  if (limit && touchesNothing(context, call[0], *limit)) return {};
  const Term wanted = call.integer(1, 8 * unit);
  TextScan scan(context, call[0], unit, limit);
  Term isFound = context.boolean(false);
  Term last = scan.start().like(0);
  while (const auto next = scan.next()) {
    const Term isMatch = scan.isHere() && *next == wanted;
    isFound = isFound || isMatch;
    last = isMatch.choose(last.like(scan.index()), last);
    scan.stopIf(limit ? context.boolean(false) : *next == 0);
  }
  scan.finish();
  return context.branch(isFound) ? scan.pointerTo(last) : Value{};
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
  ExecutionContext& context = call.context;
  if (context.branch(needle.length == 0)) return call[0];
  const auto folded = [&](Term each) {
    return letters == Case::Any ? lowerCase(context, each) : each;
  };
  for (Term& each : needle.units) each = folded(each);
  // Whether the first i + 1 units of the needle end at the current unit.
  const Term no = context.boolean(false);
  std::vector<Term> ends(needle.units.size(), no);
  const Stop stop = find(context, call[0], unit, limit, [&](Term each, Term isHere) {
    each = folded(each);
    Term isWhole = no;
    for (size_t i = ends.size(); i-- > 0;) {
      const Term before = i == 0 ? isHere : ends[i - 1];
      ends[i] = before.isFalse() ? no : before && each == needle.units[i];
      if (i + 1 >= needle.length.least()) isWhole = isWhole || (ends[i] && needle.length == i + 1);
    }
    return isWhole;
  });
  if (!context.branch(stop.isFound)) return {};
  return advance(context, stop.pointer, -(needle.length - 1) * unit);
}

template <unsigned unit, Case letters = Case::Exact>
std::optional<Value> findString(LibraryCall& call) {
  return findText(call, unit, readString(call.context, call[1], unit), letters, std::nullopt);
}

std::optional<Value> findBlock(LibraryCall& call) {
  ExecutionContext& context = call.context;
  Text needle{{}, call.integer(3, 64)};
  checkedRegion(context, call[0], call.integer(1, 64), Access::Read);
  if (auto source = checkedRegion(context, call[2], needle.length, Access::Read))
    for (uint64_t i = 0, most = longestOf(context, needle.length, source->room()); i < most; ++i)
      needle.units.push_back(source->byte(i));
  return findText(call, narrow, needle, Case::Exact, call.integer(1, 64));
}

enum class Until : bool { Outsider, Member };

Stop span(ExecutionContext& context, const Value& pointer, unsigned unit, const Text& set,
          Until until) {
  return find(context, pointer, unit, std::nullopt, [&](Term each, Term) {
    Term isMember = context.boolean(false);
    for (size_t i = 0; i < set.units.size() && !isMember.isTrue(); ++i)
      isMember = isMember || (each == set.units[i] && set.length > i);
    return until == Until::Member ? isMember : !isMember && each != 0;
  });
}

template <unsigned unit, Until until>
std::optional<Value> spanLength(LibraryCall& call) {
  ExecutionContext& context = call.context;
  return call.result(span(context, call[0], unit, readString(context, call[1], unit), until).count);
}

template <unsigned unit>
std::optional<Value> findAnyOf(LibraryCall& call) {
  ExecutionContext& context = call.context;
  return span(context, call[0], unit, readString(context, call[1], unit), Until::Member)
      .orNull(context);
}

/// Overwrites the delimiter, if one was found, and gives what follows. It may fork first.
Value cutAt(ExecutionContext& context, const Stop& stop, unsigned unit) {
  const Term bytes = stop.isFound.resize(64) * unit;
  const Value rest = advance(context, stop.pointer, bytes);
  if (auto target = checkedRegion(context, stop.pointer, bytes, Access::Write)) {
    if (stop.pointer.expr) prepareToSynchronize(context);
    target->storeIf(stop.isFound, 0, context.constant(0, 8 * unit));
  }
  return rest;
}

struct Token {
  Value start;
  Value rest;
};

Token cutToken(LibraryCall& call, const Value& from, unsigned unit) {
  ExecutionContext& context = call.context;
  const Text delimiters = readString(context, call[1], unit);
  const Stop start = span(context, from, unit, delimiters, Until::Outsider);
  if (!context.branch(start.isFound)) return {{}, start.pointer};
  const Stop end = span(context, start.pointer, unit, delimiters, Until::Member);
  return {start.pointer, cutAt(context, end, unit)};
}

std::optional<Value> nextToken(LibraryCall& call) {
  const Note place(call.context, Note::Tokenizer);
  const Token token = cutToken(call, isNull(call.context, call[0]) ? place.get() : call[0], narrow);
  place.set(token.rest);
  return token.start;
}

std::optional<Value> nextTokenOfCaller(LibraryCall& call) {
  ExecutionContext& context = call.context;
  Region place = pointerHolder(context, call[2]);
  const Value from =
      isNull(context, call[0]) ? load(context, place.pointer(), pointerType) : call[0];
  const Token token = cutToken(call, from, narrow);
  place.store(0, sizeOf(pointerType), token.rest);
  return token.start;
}

std::optional<Value> nextField(LibraryCall& call) {
  ExecutionContext& context = call.context;
  Region place = pointerHolder(context, call[0]);
  const Value start = load(context, place.pointer(), pointerType);
  if (isNull(context, start)) return Value{};
  Stop end = span(context, start, narrow, readString(context, call[1]), Until::Member);
  end.isFound = context.boolean(context.branch(end.isFound));
  place.store(0, sizeOf(pointerType), end.isFound.isTrue() ? cutAt(context, end, narrow) : Value{});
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
