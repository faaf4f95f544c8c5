// What the substitutes for streams ask for, so that a word or a number is a formula and no fork for
// each of its characters.
#include "interp/models/library.h"
#include "interp/models/stdio/outlet.h"
#include "interp/models/stdio/stream.h"
#include "interp/models/text/characters.h"
#include "interp/models/text/float_parser.h"
#include "interp/models/text/number_parser.h"
#include "interp/models/text/units.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/memory/input_size.h"
#include "interp/semantics/values/pointers.h"
#include "solver/functions.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <vector>

namespace breakpath::interp {
namespace {

// The bits of a stream's state.
constexpr uint64_t ended = 2;
constexpr uint64_t failed = 4;

/// As many as there can be of the `length` bytes at `text`.
std::vector<Term> bytesAt(ExecutionContext& path, const Value& text, Term length) {
  std::optional<Region> region = checkedRegion(path, text, length, Access::Read);
  return region ? bytesFrom(path, *region, length, longestOf(path, length, region->room()))
                : std::vector<Term>{};
}

/// The delimiter may also stand for any space, or for anything else.
Term isDelimiter(Term byte, Term delimiter) {
  constexpr uint64_t anySpace = 256;
  constexpr uint64_t noSpace = 257;
  return (delimiter == anySpace && isSpace(byte)) || (delimiter == noSpace && !isSpace(byte)) ||
         byte.resize(32) == delimiter;
}

/// How many of the bytes come before the delimiter, or before the first that is not `present`.
template <typename Present>
Term countUntil(ExecutionContext& path, std::span<const Term> bytes, Term delimiter,
                Present present) {
  Term count = counterUpTo(path, bytes.size());
  Term goesOn = path.boolean(true);
  for (uint64_t i = 0; i < bytes.size() && !goesOn.isFalse(); ++i) {
    goesOn = goesOn && present(i) && !isDelimiter(bytes[i], delimiter);
    count = goesOn.choose(count.like(i + 1), count);
  }
  return count.resize(64);
}

/// The same for the bytes that `stream` has next.
Term countUntil(ExecutionContext& path, const Stream& stream, std::span<const Term> next,
                Term delimiter, Term limit) {
  const Term position = stream.position();
  if (position.constant() || next.empty())
    return countUntil(path, next, delimiter,
                      [&](uint64_t i) { return limit > i && stream.has(i); });
  // The solver is far quicker on the bytes where they lie than on their shifted copies.
  Term end = stream.length();
  for (uint64_t at = std::min(stream.capacity(), position.greatest() + next.size());
       at-- > position.least();)
    end = (position <= at && stream.length() > at && isDelimiter(stream.byteAt(at), delimiter))
              .choose(end.like(at), end);
  // These bounds hold anyway. Spelled out, they let lengths be compared without the bytes.
  end = lesserOf(end, stream.length());
  const Term count = (end > position).choose(end - position, end.like(0));
  return lesserOf(lesserOf(count, count.like(next.size())).resize(64), limit);
}

/// Reads at most so many bytes, up to a delimiter, and looks at the next. Gives their number.
std::optional<Value> readUntil(LibraryCall& call) {
  ExecutionContext& path = call.path;
  std::optional<Stream> stream = Stream::ofFile(call, 0);
  if (!stream) return std::nullopt;
  const Term limit = call.integer(2, 64);
  const std::vector<Term> bytes = stream->peek(limit.greatest());
  const Term count = countUntil(path, *stream, bytes, call.integer(3, 32), limit);
  if (!isNull(path, call[1])) {
    noteWriteOfInput(path, call[1], count, limit, 0);
    writeUnits(path, call[1], bytes, count);
  }
  const Term position = stream->position();
  stream->moveTo(position + count.resize(position.width()), path.boolean(true));
  return call.result(count);
}

/// The same number, with nothing read.
std::optional<Value> spanInFile(LibraryCall& call) {
  const std::optional<Stream> stream = Stream::ofFile(call, 0);
  if (!stream) return std::nullopt;
  const Term limit = call.integer(1, 64);
  return call.result(
      countUntil(call.path, *stream, stream->peek(limit.greatest()), call.integer(2, 32), limit));
}

/// Copies so many bytes, which are there, with nothing read.
std::optional<Value> copyAhead(LibraryCall& call) {
  const std::optional<Stream> stream = Stream::ofFile(call, 0);
  if (!stream) return std::nullopt;
  const Term count = call.integer(2, 64);
  writeUnits(call.path, call[1], stream->peek(count.greatest()), count);
  return Value{};
}

/// Whether the models that a substitute goes on to call will serve this FILE.
std::optional<Value> follows(LibraryCall& call) {
  enum Need : uint8_t { Reads, ReadsAtOnce, Seeks, Writes, Discards };
  constexpr uint64_t sizeOfFileBuffer = 8191;
  const uint64_t need = call[1].bits;
  if (need < Writes) {
    const std::optional<Stream> stream = Stream::ofFile(call, 0);
    return call.result(stream && (need == Reads || stream->capacity() <= sizeOfFileBuffer) &&
                       !(need == Seeks && stream->isOwnFile()));
  }
  const std::optional<uint64_t> file = fileAt(call, 0);
  const std::optional<Outlet> outlet = file ? Outlet::ofFile(call.path, *file) : std::nullopt;
  return call.result(outlet &&
                     (need == Discards ? !outlet->keepsText() : outlet->takes(~uint64_t{0})));
}

std::optional<Value> canPrint(LibraryCall& call) {
  return call.result(!call[0].isSymbolic() && isInCLocale(call.path));
}

std::optional<Value> writeUnknown(LibraryCall& call) {
  Outlet::ofFile(call.path, *fileAt(call, 0))->writeUnknown();
  return Value{};
}

std::optional<Value> spanUntil(LibraryCall& call) {
  const Term length = call.integer(1, 64);
  return call.result(countUntil(call.path, bytesAt(call.path, call[0], length), call.integer(2, 32),
                                [&](uint64_t i) { return length > i; }));
}

std::optional<Value> peek(LibraryCall& call) {
  std::optional<Stream> stream = Stream::ofFile(call, 0);
  if (!stream) return std::nullopt;
  const Term result = stream->peekCharacter();
  stream->moveTo(stream->position(), call.path.boolean(true));
  return call.result(result);
}

enum class Kind : uint8_t { Unsigned, Signed, Float };

struct Walk {
  /// The index of the cell that it looked at last.
  Term stop;
  Term hasText;
  Term hasEnded;
};

/// Skips spaces, and then goes on for as long as the parser takes the text.
template <typename Parser>
Walk walk(ExecutionContext& path, const std::vector<Cell>& cells, Parser& parser) {
  Term isSkipping = path.boolean(false);
  Term isInNumber = isSkipping;
  Walk done{counterUpTo(path, cells.size()), isSkipping, isSkipping};
  for (size_t at = 0; at < cells.size(); ++at) {
    const auto& [byte, exists, isStart] = cells[at];
    const Term isBefore = isSkipping || isStart;
    const Term isHere = isBefore || isInNumber;
    isSkipping = isBefore && exists && isSpace(byte);
    const Term starts = isBefore && exists && !isSpace(byte);
    isInNumber = parser.step(byte, starts, starts || (isInNumber && exists));
    done = {isHere.choose(done.stop.like(at), done.stop), done.hasText || starts,
            done.hasEnded || (isHere && !exists)};
  }
  return done;
}

struct Extraction {
  Term stop;
  Term state;
};

/// For the arguments `(to, size, kind)` from `first` on. An integer that does not fit gives the
/// nearest that does, and no number gives zero. Both fail. Nothing for a float that is too long.
std::optional<Extraction> extract(LibraryCall& call, size_t first, const std::vector<Cell>& cells) {
  ExecutionContext& path = call.path;
  const auto bits = static_cast<uint8_t>(std::min<uint64_t>(8 * call[first + 1].bits, 80));
  const auto kind = static_cast<Kind>(call[first + 2].bits & 0xff);
  NumberParser integer(path, call[first + 2].bits >> 8);
  FloatParser decimal(path, bits, FloatParser::Dialect::Stream);
  const Walk done = kind == Kind::Float ? walk(path, cells, decimal) : walk(path, cells, integer);
  if (!path.branch(done.hasText)) return Extraction{done.stop, path.constant(ended | failed, 32)};
  if (kind == Kind::Float && !path.branch(!decimal.isTooLong())) return std::nullopt;

  Term value = path.constant(0, bits);
  bool succeeds = false;
  uint64_t doublings = 0;
  if (kind == Kind::Float) {
    for (uint64_t room = 32; !path.branch(!decimal.isLongerThan(room)); room *= 2) ++doublings;
    const Term number = decimal.result().value;
    const Term infinity = number.like(solver::bitsOf(HUGE_VALL, bits));
    const Term greatest = number.like(solver::bitsOf(bits == 32   ? FLT_MAX
                                                     : bits == 64 ? DBL_MAX
                                                                  : LDBL_MAX,
                                                     bits));
    const Term sign = number & number.like(Bits{1} << (bits - 1));
    const Term overflows = (number ^ sign) == infinity;
    succeeds = path.branch(decimal.isWhole() && !overflows);
    value = succeeds ? number : decimal.isWhole().choose(sign | greatest, value);
  } else {
    const NumberParser::Integer result = integer.result(bits, kind == Kind::Signed, bits);
    succeeds = path.branch(integer.hasDigits() && !integer.endsInPrefix() && !result.isOutOfRange);
    value = result.value;
  }
  store(path, call[first], {ir::Type::Integer, bits}, Value::of(value.expr()));
  const Term state = path.constant(doublings << 8 | (succeeds ? 0 : failed), 32);
  return Extraction{done.stop, done.hasEnded.choose(state | ended, state)};
}

std::optional<Value> readNumber(LibraryCall& call) {
  std::optional<Stream> stream = Stream::ofFile(call, 0);
  if (!stream) return call.result(-1);
  const std::optional<Extraction> done = extract(call, 1, stream->cells());
  if (!done) return call.result(-1);
  stream->moveToCell(done->stop, call.path.boolean(true));
  return call.result(done->state);
}

std::optional<Value> parseNumber(LibraryCall& call) {
  ExecutionContext& path = call.path;
  const Term length = call.integer(1, 64);
  std::vector<Cell> cells;
  for (const Term byte : bytesAt(path, call[0], length))
    cells.push_back({byte, length > cells.size(), path.boolean(cells.empty())});
  cells.push_back({path.constant(0, 8), path.boolean(false), path.boolean(cells.empty())});
  const std::optional<Extraction> done = extract(call, 2, cells);
  if (!done) return call.result(-1);
  store(path, call[5], {ir::Type::Integer, 64}, Value::of(done->stop.resize(64).expr()));
  return call.result(done->state);
}

constexpr LibraryFunction rows[] = {
    {"__breakpath_peek",
     "The next character of `std::cin` or a file.",
     1,
     peek,
     {{.readsInput = true}}},
    {"__breakpath_read_until",
     "A word or a line from it.",
     4,
     readUntil,
     {{.readsInput = true, .writes = 1}}},
    {"__breakpath_span_in_file", "The length of that.", 3, spanInFile, {{.readsInput = true}}},
    {"__breakpath_copy_ahead",
     "The start of that.",
     3,
     copyAhead,
     {{.readsInput = true, .writes = 1}}},
    {"__breakpath_follows", "Whether a stream on a file is followed.", 2, follows, onlyReads},
    {"__breakpath_can_print", "Whether the text of a float is known.", 1, canPrint, onlyReads},
    {"__breakpath_write_unknown", "Notes that a file got one whose text is not.", 1, writeUnknown,
     onlyReads},
    {"__breakpath_span_until", "The same for a string stream.", 3, spanUntil, onlyReads},
    {"__breakpath_read_number",
     "A number from `std::cin` or a file. Forks on whether there is one.",
     4,
     readNumber,
     {{.readsInput = true, .writes = 1}}},
    {"__breakpath_parse_number",
     "The same for a string stream.",
     6,
     parseNumber,
     {{.writes = 2, .writesRest = true}}},
    {"__breakpath_native", "Leaves a call on any other stream to the process.", 0, nullptr,
     onlyReads},
};

} // namespace

std::span<const LibraryFunction> cppStreamFunctions() { return rows; }

} // namespace breakpath::interp
