#include "interp/models/stdio/scanner.h"

#include "interp/models/stdio/formats.h"
#include "interp/models/text/characters.h"
#include "interp/models/text/float_parser.h"
#include "interp/models/text/number_parser.h"
#include "interp/semantics/control/self_check.h"

#include <cstdio>
#include <cstring>

namespace breakpath::interp {
namespace {

using frontend::ScanDirective;

Term isMember(Term byte, const std::bitset<256>& set) {
  Term isInside = byte != byte;
  for (size_t first = 0, end = 0; first < set.size(); first = end + 1) {
    for (end = first; end < set.size() && set[end];) ++end;
    if (end > first) isInside = isInside || byte - first <= end - first - 1;
  }
  return isInside;
}

} // namespace

bool Scanner::canServe(const ScanDirective& directive) {
  if (isOneOf(directive, "cs[")) return directive.bits == 32;
  if (isOneOf(directive, floatConversions)) return !directive.width;
  return directive.conversion == 0 || isOneOf(directive, "diouxXn%");
}

Scanner::Scanner(const LibraryCall& call, std::vector<Cell> cells)
    : call_(call), path_(call.path), cells_(std::move(cells)), goesOn_(path_.boolean(true)),
      start_(counterUpTo(path_, cells_.size())), stop_(start_), lookedAhead_(!goesOn_),
      assigned_(path_.constant(0, 32)), ranOutOfInput_(!goesOn_),
      error_(path_.constant(Unchanged, 2)), sawEnd_(!goesOn_), errorAtEnd_(error_) {
  for (const Cell& cell : cells_) isAt_.push_back(cell.isStart);
  stop_ = start_ = place();
}

/// Anything for the inputs that have failed.
Term Scanner::place() const {
  std::optional<Term> place;
  for (size_t at = 0; at < cells_.size(); ++at)
    if (!isAt_[at].isFalse())
      place = place ? isAt_[at].choose(start_.like(at), *place) : start_.like(at);
  return place.value_or(start_);
}

Term Scanner::isAtEnd() const {
  Term isAtEnd = path_.boolean(false);
  for (size_t at = 0; at < cells_.size(); ++at)
    if (!isAt_[at].isFalse()) isAtEnd = isAtEnd || (isAt_[at] && !cells_[at].exists);
  return isAtEnd;
}

/// Moves on over the cells that `takes(byte, isFirst, isAvailable)` accepts. Gives the inputs that
/// took all that `width` allows.
template <typename Takes>
Term Scanner::walk(std::optional<unsigned> width, LooksPastWidth looksPast, Takes takes) {
  const Term no = path_.boolean(false);
  const std::vector<Term> isFirst = isAt_;
  Term tookPrevious = no;
  Term filledWidth = no;
  for (size_t at = 0; at < cells_.size(); ++at) {
    if (tookPrevious.isFalse() && isFirst[at].isFalse()) continue;
    const Term isHere = tookPrevious || isFirst[at];
    const Term isFull = width && at >= *width ? isFirst[at - *width] : no;
    filledWidth = filledWidth || (tookPrevious && isFull);
    tookPrevious = takes(cells_[at].byte, isFirst[at], isHere && cells_[at].exists && !isFull);
    isAt_[at] = isHere && !tookPrevious;
  }
  const Term looks = looksPast == LooksPastWidth::Yes ? goesOn_ : goesOn_ && !filledWidth;
  lookedAhead_ = goesOn_.choose(looks, lookedAhead_);
  stop_ = goesOn_.choose(place(), stop_);
  return filledWidth;
}

/// Whenever glibc looks at the end again, it puts `errno` back to what it was the first time.
void Scanner::noteLook(Term when, Term errorIfFirst) {
  const Term isFirst = !sawEnd_ && when && isAtEnd();
  errorAtEnd_ = isFirst.choose(errorIfFirst, errorAtEnd_);
  sawEnd_ = sawEnd_ || isFirst;
}

void Scanner::failIf(Term condition) {
  if (condition.isFalse()) return;
  goesOn_ = goesOn_ && !condition;
  for (Term& isThere : isAt_)
    if (!isThere.isFalse()) isThere = isThere && !condition;
}

void Scanner::failIfAtEnd() {
  const Term hasEnded = isAtEnd();
  error_ = (goesOn_ && sawEnd_).choose(errorAtEnd_, error_);
  lookedAhead_ = lookedAhead_ || hasEnded;
  ranOutOfInput_ = ranOutOfInput_ || hasEnded;
  goesOn_ = goesOn_ && !hasEnded;
  for (size_t at = 0; at < cells_.size(); ++at)
    if (!isAt_[at].isFalse()) isAt_[at] = isAt_[at] && cells_[at].exists;
}

void Scanner::skipSpaces(bool isBeforeConversion) {
  if (!isBeforeConversion) error_ = (goesOn_ && sawEnd_).choose(errorAtEnd_, error_);
  walk(std::nullopt, LooksPastWidth::No,
       [](Term byte, Term, Term isAvailable) { return isAvailable && isSpace(byte); });
  noteLook(goesOn_, isBeforeConversion ? error_.like(Cleared) : error_);
}

void Scanner::match(char character) {
  failIfAtEnd();
  Term matches = path_.boolean(false);
  std::vector<Term> isAfter(cells_.size(), matches);
  for (size_t at = 0; at + 1 < cells_.size(); ++at) {
    if (isAt_[at].isFalse()) continue;
    isAfter[at + 1] = isAt_[at] && cells_[at].byte == static_cast<uint8_t>(character);
    matches = matches || isAfter[at + 1];
  }
  isAt_ = std::move(isAfter);
  lookedAhead_ = goesOn_.choose(!matches, lookedAhead_);
  goesOn_ = matches;
  stop_ = goesOn_.choose(place(), stop_);
}

Term Scanner::readInteger(const ScanDirective& directive) {
  const char conversion = directive.conversion;
  NumberParser parser(path_,
                      conversion == 'i'          ? 0
                      : conversion == 'o'        ? 8
                      : isOneOf(directive, "du") ? 10
                                                 : 16,
                      binaryPrefixOf(call_.function));
  const Term isFull =
      walk(directive.width, LooksPastWidth::Yes, [&](Term byte, Term isFirst, Term isAvailable) {
        return parser.step(byte, isFirst, isAvailable);
      });
  noteLook(goesOn_, error_);
  failIf(!parser.hasDigits());
  selfCheckWhere(call_, parser.endsInPrefix());
  if (path_.image().glibc.rejectsBarePrefix) {
    // It gives up on a prefix that fills the width without a look at what follows.
    lookedAhead_ = lookedAhead_ && !(parser.endsInPrefix() && isFull);
    failIf(parser.endsInPrefix());
  }
  const NumberParser::Integer integer = parser.result(directive.bits, isOneOf(directive, "di"));
  error_ = (goesOn_ && integer.isOutOfRange).choose(error_.like(OutOfRange), error_);
  return integer.value;
}

Term Scanner::readFloat(const ScanDirective& directive) {
  const unsigned width = directive.isLongDouble ? 80 : directive.bits;
  const bool takesPayload = strverscmp(path_.image().library.version.c_str(), "2.41") >= 0;
  FloatParser parser(path_, width,
                     takesPayload ? FloatParser::Dialect::ScanfWithPayload
                                  : FloatParser::Dialect::Scanf);
  walk(std::nullopt, LooksPastWidth::Yes, [&](Term byte, Term isFirst, Term isAvailable) {
    return parser.step(byte, isFirst, isAvailable);
  });
  lookedAhead_ = lookedAhead_ && !parser.needsNoLook();
  noteLook(goesOn_ && lookedAhead_, error_);
  failIf(!parser.hasNumber() || parser.isBroken());
  selfCheckWhere(call_, goesOn_ && !parser.isWhole());
  if (path_.image().glibc.rejectsBarePrefix) failIf(!parser.isWhole());
  needsNativeRun_ = !isInCLocale(path_) || !path_.branch(!parser.isTooLong());
  const auto [value, isOutOfRange] = parser.result();
  error_ = (goesOn_ && isOutOfRange).choose(error_.like(OutOfRange), error_);
  return value;
}

Text Scanner::readCharacters(const ScanDirective& directive) {
  const char conversion = directive.conversion;
  const std::optional<unsigned> width =
      conversion == 'c' ? directive.width.value_or(1) : directive.width;
  const Term first = place();
  walk(width, LooksPastWidth::No, [&](Term byte, Term, Term isAvailable) {
    if (conversion == 'c') return isAvailable;
    return isAvailable && (conversion == 's' ? !isSpace(byte) : isMember(byte, directive.set));
  });
  noteLook(lookedAhead_, error_);
  const Term length = place() - first;
  if (conversion == '[') failIf(length == 0);
  // From 2.43 on, glibc stores the characters of a field that ends early, and then fails.
  if (conversion == 'c' && *width > 1 && path_.image().glibc.rejectsBarePrefix)
    needsNativeRun_ = path_.branch(goesOn_ && length.resize(64) < *width);
  if (!directive.argument) return {{}, length.resize(64)};

  std::vector<Term> bytes;
  bytes.reserve(cells_.size());
  for (const Cell& cell : cells_) bytes.push_back(cell.byte);
  const uint64_t most =
      std::min<uint64_t>({length.greatest(), cells_.size() - 1, width.value_or(~0U)});
  Text text{unitsFrom(bytes, first, most), lesserOf(length, length.like(most)).resize(64)};
  if (conversion != 'c') text.terminate(narrow), text.length = text.length + 1;
  return text;
}

void Scanner::convert(const ScanDirective& directive) {
  if (directive.conversion == '%') return match('%');
  const bool counts = directive.conversion == 'n';
  if (!counts) failIfAtEnd();
  const Term one = path_.constant(1, 64);
  Text text = counts                      ? Text{{(stop_ - start_).resize(directive.bits)}, one}
              : isOneOf(directive, "cs[") ? readCharacters(directive)
              : isOneOf(directive, floatConversions) ? Text{{readFloat(directive)}, one}
                                                     : Text{{readInteger(directive)}, one};
  if (!directive.argument) return;
  text.length = goesOn_.choose(text.length, one.like(0));
  assignments_.push_back({*directive.argument, std::move(text)});
  if (!counts) assigned_ = goesOn_.choose(assigned_.like(++conversions_), assigned_);
}

bool Scanner::scan(std::span<const ScanDirective> directives) {
  for (const ScanDirective& directive : directives) {
    bool followsSpace = false;
    for (const char character : directive.textBefore) {
      const bool isBlank = isSpace(path_.constant(character, 8)).isTrue();
      if (!isBlank && followsSpace) skipSpaces(false);
      if (!isBlank) match(character);
      followsSpace = isBlank;
    }
    if (followsSpace || isOneOf(directive, "diouxXs%") || isOneOf(directive, floatConversions))
      skipSpaces(directive.conversion != 0);
    if (directive.conversion != 0) convert(directive);
    if (needsNativeRun_) return false;
  }
  return true;
}

Term Scanner::result() const {
  return (ranOutOfInput_ && assigned_ == 0).choose(assigned_.like(EOF), assigned_);
}

} // namespace breakpath::interp
