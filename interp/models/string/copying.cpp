// The functions of string.h and wchar.h that fill and copy.
#include "interp/models/stdlib/allocation.h"
#include "interp/models/text/text.h"
#include "interp/models/text/write_checks.h"
#include "interp/semantics/control/frames.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/memory/input_size.h"
#include "interp/semantics/values/pointers.h"

namespace breakpath::interp {
namespace {

/// Whether a function returns its target, or the end of what it wrote there.
enum class Gives : bool { Start, End };
enum class Limit : bool { None, Given };

template <Gives gives>
Value resultOf(LibraryCall& call, Term bytes) {
  if (!call.resultIsUsed()) return {};
  return gives == Gives::Start ? call[0] : advance(call.path, call[0], bytes);
}

Value bytesAt(LibraryCall& call, size_t argument, unsigned unit) {
  call.path.relyOn(call[argument]);
  return Value::of(bytesOf(call.integer(argument, 64), unit).expr());
}

bool move(ExecutionContext& path, const Value& to, const Value& from, const Value& bytes) {
  if (isBetterDoneNatively(path, bytes, {{to, Access::Write}, {from, Access::Read}})) return false;
  return copyBytes(path, to, from, bytes), true;
}

bool fill(ExecutionContext& path, const Value& to, Term byte, const Value& bytes) {
  if (byte.constant() && isBetterDoneNatively(path, bytes, {{to, Access::Write}})) return false;
  return fillBytes(path, to, Value::of(byte.expr()), bytes), true;
}

template <unsigned unit, Gives gives = Gives::Start>
std::optional<Value> moveMemory(LibraryCall& call) {
  const Value bytes = bytesAt(call, 2, unit);
  if (const Term count = call.path.term(bytes, 64);
      call.function.linkName.find("move") == std::string::npos)
    checkDisjoint(call, call[0], count, call[1], count);
  if (!move(call.path, call[0], call[1], bytes)) return std::nullopt;
  return resultOf<gives>(call, call.path.term(bytes, 64));
}

std::optional<Value> moveToSecond(LibraryCall& call) {
  return move(call.path, call[1], call[0], call.length(2)) ? std::optional(Value{}) : std::nullopt;
}

std::optional<Value> setMemory(LibraryCall& call) {
  if (!fill(call.path, call[0], call.integer(1, 8), call.length(2))) return std::nullopt;
  return call[0];
}

std::optional<Value> clearMemory(LibraryCall& call) {
  if (!fill(call.path, call[0], call.path.constant(0, 8), call.length(1))) return std::nullopt;
  return Value{};
}

/// Stores `count` units: those of `text`, and then as many of `filler` as it takes.
void writePadded(ExecutionContext& path, const Value& to, std::vector<Term> text, Term filler,
                 Term count) {
  const unsigned unit = filler.width() / 8;
  auto target = checkedRegion(path, to, bytesOf(count, unit), Access::Write);
  if (!target) return;
  text.resize(longestOf(path, count, target->room() / unit), filler);
  storeUnits(*target, text, count);
}

std::optional<Value> setWideMemory(LibraryCall& call) {
  call.path.relyOn(call[2]);
  writePadded(call.path, call[0], {}, call.integer(1, 8 * wide), call.integer(2, 64));
  return call[0];
}

std::optional<Value> copyUpTo(LibraryCall& call) {
  ExecutionContext& path = call.path;
  const Term limit = call.integer(3, 64);
  if (touchesNothing(path, call[1], limit)) return Value{};
  TextScan scan(path, call[1], narrow, limit);
  while (const auto byte = scan.next()) scan.stopIf(*byte == call.integer(2, 8));
  const Term before = scan.finish();
  const bool isFound = path.branch(before < limit);
  const Term count = isFound ? before + 1 : limit;
  copyBytes(path, call[0], call[1], Value::of(count.expr()));
  return isFound ? resultOf<Gives::End>(call, count) : Value{};
}

template <Limit limit>
std::optional<Term> limitAt(LibraryCall& call, size_t argument) {
  if (limit == Limit::None) return std::nullopt;
  call.path.relyOn(call[argument]);
  return call.integer(argument, 64);
}

/// Copies a string, or its first `limit` units, and terminates the copy. Gives its length.
Term copyString(LibraryCall& call, const Value& to, const Value& from, unsigned unit,
                std::optional<Term> limit = std::nullopt) {
  ExecutionContext& path = call.path;
  const Term length = stringLength(path, from, unit, limit);
  checkDisjoint(call, to, (length + 1) * unit, from,
                (limit ? lesserOf(length + 1, *limit) : length + 1) * unit);
  noteWriteOfInput(path, to, (length + 1) * unit);
  if (length.constant() && !limit) {
    copyBytes(path, to, from, {(length.least() + 1) * unit});
  } else {
    Text text = readString(path, from, unit, limit);
    text.terminate(unit);
    writeUnits(path, to, text.units, length + 1);
  }
  return length;
}

template <unsigned unit, Gives gives = Gives::Start>
std::optional<Value> copy(LibraryCall& call) {
  return resultOf<gives>(call, copyString(call, call[0], call[1], unit) * unit);
}

template <unsigned unit, Gives gives = Gives::Start>
std::optional<Value> copyAndPad(LibraryCall& call) {
  const Term count = *limitAt<Limit::Given>(call, 2);
  Text text = readString(call.path, call[1], unit, count);
  checkDisjoint(call, call[0], bytesOf(count, unit), call[1],
                lesserOf(text.length + 1, count) * unit);
  noteWriteOfInput(call.path, call[0], text.length * unit, bytesOf(count, unit), 0);
  text.terminate(unit);
  writePadded(call.path, call[0], text.units, text.units.back(), count);
  return resultOf<gives>(call, text.length * unit);
}

template <unsigned unit, Limit limit>
std::optional<Value> concatenate(LibraryCall& call) {
  ExecutionContext& path = call.path;
  const Term length = stringLength(path, call[0], unit);
  const std::optional<Term> most = limitAt<limit>(call, 2);
  if (length.constant() && !call[0].expr && stringLength(path, call[1], unit, most).constant()) {
    copyString(call, advance(path, call[0], length * unit), call[1], unit, most);
    return call[0];
  }
  // To write it all anew from the start is a smaller formula than to write from an unknown place.
  Text text = readString(path, call[0], unit);
  const Text added = readString(path, call[1], unit, most);
  text.append(added);
  checkDisjoint(call, advance(path, call[0], length * unit), (added.length + 1) * unit, call[1],
                (most ? lesserOf(added.length + 1, *most) : added.length + 1) * unit);
  noteWriteOfInput(path, call[0], (text.length + 1) * unit);
  text.terminate(unit);
  prepareToSynchronize(path);
  writeUnits(path, call[0], text.units, text.length + 1);
  return call[0];
}

/// Cuts `text` so that it fits into `size` units with its terminator. Gives how many it then takes.
Term cutToFit(Text& text, Term size, unsigned unit) {
  text.length = lesserOf(text.length, size - 1);
  text.terminate(unit);
  return text.length + 1;
}

template <unsigned unit>
std::optional<Value> copyWithin(LibraryCall& call) {
  const Term size = *limitAt<Limit::Given>(call, 2);
  Text text = readString(call.path, call[1], unit);
  const Term length = text.length;
  const Term count = cutToFit(text, size, unit);
  noteWriteOfInput(call.path, call[0], count * unit, bytesOf(size - 1, unit), unit);
  writeUnits(call.path, call[0], text.units, (size == 0).choose(size, count));
  return call.result(length);
}

template <unsigned unit>
std::optional<Value> concatenateWithin(LibraryCall& call) {
  ExecutionContext& path = call.path;
  const Term size = *limitAt<Limit::Given>(call, 2);
  Text text = readString(path, call[0], unit, size);
  const Term isFull = text.length == size;
  text.append(readString(path, call[1], unit));
  const Term length = text.length;
  const Term count = cutToFit(text, size, unit);
  prepareToSynchronize(path);
  writeUnits(path, call[0], text.units, isFull.choose(count.like(0), count));
  return call.result(length);
}

template <unsigned unit, Limit limit>
std::optional<Value> duplicate(LibraryCall& call) {
  ExecutionContext& path = call.path;
  Text text = readString(path, call[0], unit, limitAt<limit>(call, 1));
  text.terminate(unit);
  // This tells the allocator how large the block can be.
  const Term count = lesserOf(text.length, text.length.like(text.units.size() - 1)) + 1;
  const Value block = allocateBlock(call, count * unit);
  if (!block.object) return block;
  Region target(path, block, Access::Write);
  storeUnits(target, text.units, count.like(text.units.size()));
  return block;
}

Term lengthArgument(LibraryCall& call) { return call.integer(2, 64); }
Term copiedSize(LibraryCall& call) { return stringLength(call.path, call[1]) + 1; }

template <Limit limit>
Term joinedSize(LibraryCall& call) {
  const Term length = stringLength(call.path, call[0]);
  return length + stringLength(call.path, call[1], narrow, limitAt<limit>(call, 2)) + 1;
}

/// The last argument is the room that the compiler saw.
template <Model model, Term (*needed)(LibraryCall&)>
std::optional<Value> fortified(LibraryCall& call) {
  checkFortified(call, needed(call) > call.integer(call.size() - 1, 64));
  return model(call);
}

constexpr taint::LibraryEffect movesBytes{
    .writes = 0, .copiesFrom = 1, .pointsInto = 0, .byteCount = 2};
constexpr taint::LibraryEffect moves{.writes = 0, .copiesFrom = 1, .pointsInto = 0};
constexpr taint::LibraryEffect setsBytes{.writes = 0, .pointsInto = 0, .byteCount = 2};
constexpr taint::LibraryEffect writesFirst{.writes = 0, .pointsInto = 0};
constexpr taint::LibraryEffect fillsFirst{.writes = 0};

constexpr LibraryFunction rows[] = {
    {"memcpy memmove", "Pointers keep their objects. `memcpy` reports `overlapping-copy`.", 3,
     moveMemory<narrow>, movesBytes},
    {"mempcpy __mempcpy", "As `memcpy`.", 3, moveMemory<narrow, Gives::End>, movesBytes},
    {"bcopy", "As `memcpy`.", 3, moveToSecond, {{.writes = 1, .copiesFrom = 0, .byteCount = 2}}},
    {"wmemcpy wmemmove", "As `memcpy`.", 3, moveMemory<wide>, moves},
    {"wmempcpy", "As `memcpy`.", 3, moveMemory<wide, Gives::End>, moves},
    {"memccpy", "Forks on whether the byte is found.", 4, copyUpTo, moves},
    {"memset", "Fills.", 3, setMemory, setsBytes},
    {"bzero explicit_bzero", "Fills.", 2, clearMemory, {{.writes = 0, .byteCount = 1}}},
    {"wmemset", "Fills.", 3, setWideMemory, writesFirst},
    {"strcpy", "No fork on the length.", 2, copy<narrow>, writesFirst},
    {"stpcpy __stpcpy", "As `strcpy`.", 2, copy<narrow, Gives::End>, writesFirst},
    {"wcscpy", "As `strcpy`.", 2, copy<wide>, writesFirst},
    {"wcpcpy", "As `strcpy`.", 2, copy<wide, Gives::End>, writesFirst},
    {"strncpy", "The padding is checked too.", 3, copyAndPad<narrow>, setsBytes},
    {"stpncpy", "As `strncpy`.", 3, copyAndPad<narrow, Gives::End>, setsBytes},
    {"wcsncpy", "As `strncpy`.", 3, copyAndPad<wide>, writesFirst},
    {"wcpncpy", "As `strncpy`.", 3, copyAndPad<wide, Gives::End>, writesFirst},
    {"strcat", "No fork on either length.", 2, concatenate<narrow, Limit::None>, writesFirst},
    {"strncat", "As `strcat`.", 3, concatenate<narrow, Limit::Given>, writesFirst},
    {"wcscat", "As `strcat`.", 2, concatenate<wide, Limit::None>, writesFirst},
    {"wcsncat", "As `strcat`.", 3, concatenate<wide, Limit::Given>, writesFirst},
    {"strlcpy", "As `strcpy`. The whole source is checked.", 3, copyWithin<narrow>, fillsFirst},
    {"wcslcpy", "As `strlcpy`.", 3, copyWithin<wide>, fillsFirst},
    {"strlcat", "As `strlcpy`.", 3, concatenateWithin<narrow>, fillsFirst},
    {"wcslcat", "As `strlcpy`.", 3, concatenateWithin<wide>, fillsFirst},
    {"strdup", "The block is as long as each input's string.", 1, duplicate<narrow, Limit::None>,
     allocates},
    {"strndup", "As `strdup`.", 2, duplicate<narrow, Limit::Given>, allocates},
    {"wcsdup", "As `strdup`.", 1, duplicate<wide, Limit::None>, allocates},
    {"__memcpy_chk __memmove_chk", "As `memcpy`, or an `abort`.", 4,
     fortified<moveMemory<narrow>, lengthArgument>, movesBytes},
    {"__mempcpy_chk", "As `mempcpy`, or an `abort`.", 4,
     fortified<moveMemory<narrow, Gives::End>, lengthArgument>, movesBytes},
    {"__memset_chk", "As `memset`, or an `abort`.", 4, fortified<setMemory, lengthArgument>,
     setsBytes},
    {"__strcpy_chk", "As `strcpy`, or an `abort`.", 3, fortified<copy<narrow>, copiedSize>,
     writesFirst},
    {"__stpcpy_chk", "As `stpcpy`, or an `abort`.", 3,
     fortified<copy<narrow, Gives::End>, copiedSize>, writesFirst},
    {"__strncpy_chk", "As `strncpy`, or an `abort`.", 4,
     fortified<copyAndPad<narrow>, lengthArgument>, setsBytes},
    {"__strlcpy_chk", "As `strlcpy`, or an `abort`.", 4,
     fortified<copyWithin<narrow>, lengthArgument>, fillsFirst},
    {"__strlcat_chk", "As `strlcat`, or an `abort`.", 4,
     fortified<concatenateWithin<narrow>, lengthArgument>, fillsFirst},
    {"__strcat_chk", "As `strcat`, or an `abort`.", 3,
     fortified<concatenate<narrow, Limit::None>, joinedSize<Limit::None>>, writesFirst},
    {"__strncat_chk", "As `strncat`, or an `abort`.", 4,
     fortified<concatenate<narrow, Limit::Given>, joinedSize<Limit::Given>>, writesFirst},
};

} // namespace

std::span<const LibraryFunction> copyingFunctions() { return rows; }

} // namespace breakpath::interp
