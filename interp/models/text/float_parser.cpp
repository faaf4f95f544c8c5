#include "interp/models/text/float_parser.h"

#include "interp/models/text/units.h"
#include "solver/functions.h"

namespace breakpath::interp {
namespace {

/// After each character, named by what has been taken.
enum Stage : uint8_t {
  Start,
  Sign,
  Zero,
  Integer,
  Point,
  Fraction,
  E,
  ESign,
  Exponent,
  X,
  HexInteger,
  HexPoint,
  HexFraction,
  I,
  In,
  Inf,
  Infi,
  Infin,
  Infini,
  Infinit,
  Infinity,
  N,
  Na,
  Nan,
  Payload,
  Closed,
  Failed,
  StageCount
};

struct Move {
  std::initializer_list<Stage> from;
  /// A letter or a mark, or else `9` for a digit, `1` for one but zero, `F` for a hexadecimal one,
  /// `S` for a sign, or `W` for a character of a name.
  char on;
  Stage to;
};

const Move moves[] = {{{Start}, 'S', Sign},
                      {{Start, Sign}, '0', Zero},
                      {{Start, Sign}, '1', Integer},
                      {{Zero, Integer}, '9', Integer},
                      {{Start, Sign}, '.', Point},
                      {{Zero, Integer}, '.', Fraction},
                      {{Point, Fraction}, '9', Fraction},
                      {{Zero, Integer, Fraction}, 'e', E},
                      {{E}, 'S', ESign},
                      {{E, ESign, Exponent}, '9', Exponent},
                      {{Zero}, 'x', X},
                      {{X, HexInteger}, 'F', HexInteger},
                      {{X}, '.', HexPoint},
                      {{HexInteger}, '.', HexFraction},
                      {{HexPoint, HexFraction}, 'F', HexFraction},
                      {{HexInteger, HexFraction}, 'p', E},
                      {{Start, Sign}, 'i', I},
                      {{I}, 'n', In},
                      {{In}, 'f', Inf},
                      {{Inf}, 'i', Infi},
                      {{Infi}, 'n', Infin},
                      {{Infin}, 'i', Infini},
                      {{Infini}, 't', Infinit},
                      {{Infinit}, 'y', Infinity},
                      {{Start, Sign}, 'n', N},
                      {{N}, 'a', Na},
                      {{Na}, 'n', Nan},
                      {{Nan}, '(', Payload},
                      {{Payload}, 'W', Payload},
                      {{Payload}, ')', Closed}};

constexpr std::initializer_list<int> numbers{Zero,        Integer, Fraction, Exponent, HexInteger,
                                             HexFraction, Inf,     Infinity, Nan,      Closed};
constexpr std::initializer_list<int> partialWords{I,       In, Infi, Infin,  Infini,
                                                  Infinit, N,  Na,   Payload};
constexpr unsigned counterBits = 24;

Term matches(Term unit, char on) {
  const Term letter = unit | 0x20;
  switch (on) {
  case '9': return unit - '0' < 10;
  case '1': return unit - '1' < 9;
  case 'F': return unit - '0' < 10 || letter - 'a' < 6;
  case 'S': return unit == '-' || unit == '+';
  case 'W': return unit - '0' < 10 || letter - 'a' < 26 || unit == '_';
  default: return (on >= 'a' ? letter : unit) == on;
  }
}

Term symbolOf(Term unit) {
  const auto codeOf = [](char each) { return solver::floatSymbols.find(each) + 1; };
  const Term low = unit.resize(4).resize(solver::symbolBits);
  Term symbol = low.like(solver::floatSymbols.size());
  for (const char each : std::string_view(".xp+-inty()"))
    symbol = matches(unit, each).choose(low.like(codeOf(each)), symbol);
  return matches(unit, '9').choose(low + codeOf('0'),
                                   matches(unit, 'F').choose(low + (codeOf('a') - 1), symbol));
}

/// For units of which one run is taken. Counting them would be far harder to solve.
Term hasRunOver(const ExecutionContext& path, std::span<const Term> isTaken, uint64_t count) {
  Term any = path.boolean(false);
  for (size_t at = 0; at + count < isTaken.size(); ++at)
    any = any || (isTaken[at] && isTaken[at + count]);
  return any;
}

Term anyOf(std::span<const Term> stages, const auto& which) {
  Term any = stages[0].like(0);
  for (const int stage : which) any = any || stages[stage];
  return any;
}

} // namespace

FloatParser::FloatParser(ExecutionContext& path, unsigned width, Dialect dialect)
    : path_(path), width_(width), dialect_(dialect), now_(StageCount, path.boolean(false)),
      last_(now_), first_(path.constant(0, counterBits)), hasSign_(now_[0]), hasZero_(hasSign_),
      isNegative_(hasSign_), endsNumber_(isNegative_), hasNumber_(isNegative_),
      hasOnlyZeros_(isNegative_) {}

Term FloatParser::step(Term unit, Term starts, Term isAvailable) {
  const Term no = path_.boolean(false);
  now_[Start] = starts;
  std::vector<Term> next(StageCount, no);
  Term isTaken = no;
  for (const auto& [from, on, to] : moves) {
    if ((dialect_ == Dialect::Stream && to >= X) || (dialect_ == Dialect::Scanf && to >= Payload))
      continue;
    const Term isThere = anyOf(now_, from);
    if (isThere.isFalse()) continue;
    const Term goes = isThere && isAvailable && matches(unit, on);
    next[to] = next[to] || goes;
    isTaken = isTaken || goes;
  }
  const Term isPart = isTaken && !next[Sign];
  if (!isPart.isFalse() || !symbols_.empty()) {
    first_ = (isPart && (now_[Start] || now_[Sign])).choose(first_.like(symbols_.size()), first_);
    symbols_.push_back(isPart.choose(symbolOf(unit), path_.constant(0, solver::symbolBits)));
  }
  if (dialect_ == Dialect::Stream) {
    hasOnlyZeros_ = next[Zero] || (hasOnlyZeros_ && isTaken && unit == '0');
    hasSign_ = hasSign_ || next[Sign];
    hasZero_ = hasZero_ || next[Zero];
    if (!isTaken.isFalse()) isSignificant_.push_back(isPart && !hasOnlyZeros_);
  } else if (dialect_ != Dialect::Strtod) {
    next[Failed] = anyOf(now_, partialWords) && isAvailable && !isTaken;
    isTaken = isTaken || next[Failed];
  }
  isNegative_ = isNegative_ || (next[Sign] && unit == '-');
  endsNumber_ = anyOf(next, numbers);
  hasNumber_ = hasNumber_ || endsNumber_;
  for (int stage = 0; stage < StageCount; ++stage)
    last_[stage] = last_[stage] || (now_[stage] && !isTaken);
  now_ = std::move(next);
  return isTaken;
}

Term FloatParser::endsIn(std::initializer_list<int> states) const { return anyOf(last_, states); }

Term FloatParser::isWhole() const { return endsIn(numbers); }

Term FloatParser::isBroken() const { return endsIn(partialWords) || endsIn({X, Failed}); }

Term FloatParser::needsNoLook() const {
  return endsIn({Infinity, Failed, dialect_ == Dialect::Scanf ? Nan : Closed});
}

Term FloatParser::isLongerThan(uint64_t length) const {
  if (isSignificant_.size() <= length) return path_.boolean(false);
  const auto exceeds = [&](uint64_t count) { return hasRunOver(path_, isSignificant_, count); };
  return exceeds(length) || ((hasSign_ || hasZero_) && exceeds(length - 1)) ||
         (hasSign_ && hasZero_ && exceeds(length - 2));
}

Term FloatParser::isTooLong() const {
  std::vector<Term> isPart;
  isPart.reserve(symbols_.size());
  for (const Term symbol : symbols_) isPart.push_back(symbol != 0);
  return hasRunOver(path_, isPart, solver::mostSymbols);
}

FloatParser::Number FloatParser::result() const {
  using solver::symbolBits, solver::symbolsInOperand;
  if (hasNumber_.isFalse()) return {path_.constant(0, width_), hasNumber_};
  std::vector<Term> padded = symbols_;
  const uint64_t count = std::min<uint64_t>(symbols_.size(), solver::mostSymbols);
  padded.resize(symbols_.size() + count, path_.constant(0, symbolBits));
  std::vector<Term> text = unitsFrom(padded, first_, count);
  text.resize(solver::mostSymbols, padded.back());
  std::array<Expr, 3> operands;
  for (size_t at = 0; Expr & operand : operands) {
    Term packed = text[at];
    for (size_t end = at++ + symbolsInOperand; at < end; ++at) packed = text[at].above(packed);
    operand = hasNumber_.choose(packed, packed.like(0)).expr();
  }
  const auto call = [&](unsigned function, unsigned width) {
    return path_.term(path_.terms().call(function, operands, width));
  };
  const Term value = isNegative_.above(call(solver::textToFloat, width_).extract(0, width_ - 1));
  return {hasNumber_.choose(value, value.like(0)),
          hasNumber_ && call(solver::errorOf(solver::textToFloat, width_), 8) != 0};
}

} // namespace breakpath::interp
