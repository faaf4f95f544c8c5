#include "solver/print/c_syntax.h"

#include "solver/functions.h"
#include "solver/print/c_text.h"
#include "solver/terms/bounds.h"
#include "solver/terms/semantics.h"

#include <algorithm>
#include <array>
#include <bit>

#include <fmt/format.h>

namespace breakpath::solver {
namespace {

struct OutOfRoom {};

class Printer {
public:
  Printer(const Namer& namer, const Aliases& aliases, size_t room, unsigned depth)
      : namer_(namer), aliases_(aliases), nodesLeft_(room), depthLeft_(depth) {}

  CText read(Expr expr, Reading reading) {
    if (reading == Reading::Float) return number(expr);
    const bool isSigned = reading == Reading::Signed;
    return (isSigned ? asSigned : asUnsigned)(word(expr, isSigned), expr.width());
  }
  bool isWhole() const { return isWhole_; }
  bool hasNames() const { return names_ > 0; }

private:
  /// `isSigned` only chooses among spellings.
  CText any(Expr expr, bool isSigned, bool isFloat = false) {
    if (nodesLeft_-- == 0) throw OutOfRoom{};
    const unsigned width = expr.width();
    if (expr.isConstant())
      return isFloat ? floatText(expr.value(), width)
                     : integerText(expr.value(), width, isSigned && width > 1);
    std::optional<CText> text = leaf(expr, isSigned, isFloat);
    if (!text && aliases_) text = aliasOf(expr);
    names_ += text.has_value();
    if (const size_t namesBefore = names_; !text) {
      if (depthLeft_ > 0) {
        --depthLeft_;
        text = operation(expr, isSigned, isFloat);
        ++depthLeft_;
      }
      // Operators with nothing between them tell nothing.
      if (names_ == namesBefore) {
        isWhole_ = false;
        return {"...", CText::Atom, 128, false, true, true, isFloat};
      }
    }
    if (isNonNegative(expr) && (text->isUnsignedValue || text->isSignedValue))
      text->isUnsignedValue = text->isSignedValue = true;
    return std::move(*text);
  }

  CText word(Expr expr, bool isSigned) {
    CText text = any(expr, isSigned);
    if (!text.isFloat) return text;
    return {fmt::format("bits_of({})", text.text), CText::Atom, std::bit_ceil(expr.width()), true,
            true};
  }
  CText number(Expr expr) {
    CText text = any(expr, false, true);
    return text.isFloat ? text
                        : CText{.text = fmt::format("as_float({})", text.text), .isFloat = true};
  }
  CText condition(Expr expr) { return read(expr, Reading::Unsigned); }

  /// The first of the consecutive bytes of an array that the word is made of.
  std::optional<VariableName> firstByteOf(Expr expr) {
    if (expr.op() == Op::Variable && expr.width() == 8) {
      VariableName name = namer_(expr);
      return name.index ? std::optional(std::move(name)) : std::nullopt;
    }
    if (expr.op() != Op::Concat) return std::nullopt;
    std::optional<VariableName> low = firstByteOf(expr.operand(1));
    const auto high = low ? firstByteOf(expr.operand(0)) : std::nullopt;
    const bool follows = high && high->name == low->name &&
                         *high->index == *low->index + expr.operand(1).width() / 8;
    return follows ? low : std::nullopt;
  }

  std::optional<CText> leaf(Expr expr, bool isSigned, bool isFloat) {
    const unsigned width = expr.width();
    if (expr.op() == Op::Variable) {
      const auto [name, index] = namer_(expr);
      return CText{index ? fmt::format("{}[{}]", name, *index) : name, CText::Atom,
                   width > 32 ? 64U : 32U, width >= 32, true};
    }
    const auto first = std::has_single_bit(width) || isFloat ? firstByteOf(expr) : std::nullopt;
    if (!first) return std::nullopt;
    return CText{fmt::format("*({}*)&{}[{}]",
                             isFloat ? floatTypeName(width) : integerTypeName(width, isSigned),
                             first->name, *first->index),
                 CText::Prefix,
                 std::max(width, 32U),
                 !isSigned && width >= 32,
                 !isSigned,
                 isSigned,
                 isFloat};
  }

  std::optional<CText> aliasOf(Expr expr) {
    std::optional<Alias> alias = aliases_(expr);
    if (!alias) return std::nullopt;
    isWhole_ = false;
    const bool isSigned = alias->reading == Reading::Signed;
    return CText{
        std::move(alias->text),          CText::Atom, std::max(32U, std::bit_ceil(expr.width())),
        !isSigned && expr.width() >= 32, !isSigned,   isSigned,
        alias->reading == Reading::Float};
  }

  /// Of a result that C computes modulo its type's width.
  static CText wrapped(CText text, unsigned width) {
    if (text.bits == width)
      (text.hasUnsignedType ? text.isUnsignedValue : text.isSignedValue) = true;
    return text;
  }
  static CText arithmetic(CText left, std::string_view symbol, CText::Binding binding,
                          const CText& right, unsigned width) {
    if (right.bits < width) left = widened(std::move(left), width);
    return wrapped(infix(left, symbol, binding, right), width);
  }

  CText sum(Expr expr, bool isSigned) {
    const unsigned width = expr.width();
    const Expr first = expr.operand(0), second = expr.operand(1);
    const CText left = word(first, isSigned);
    if (expr.op() == Op::Add && second.isConstant() && second.value() > signBit(width))
      return arithmetic(left, "-", CText::Sum,
                        integerText(-second.value() & lowBits(width), width, false), width);
    const CText right = word(second, isSigned || second.isConstant());
    if (expr.op() == Op::Subtract) return arithmetic(left, "-", CText::Sum, right, width);
    const bool adds = expr.op() == Op::Add;
    CText text =
        arithmetic(left, adds ? "+" : "*", adds ? CText::Sum : CText::Product, right, width);
    const Bits a = first.range().greatest, b = second.range().greatest;
    text.isUnsignedValue |= width < 64 && left.isUnsignedValue && right.isUnsignedValue &&
                            (adds ? a + b : a * b) <= lowBits(std::min(width, text.bits - 1));
    return text;
  }

  CText bitwise(Expr expr) {
    const Op op = expr.op();
    const Expr second = expr.operand(1);
    if (expr.width() == 1) {
      const CText left = condition(expr.operand(0));
      const auto binding = op == Op::And ? CText::And : op == Op::Or ? CText::Or : CText::Equality;
      const char* symbol = op == Op::And ? "&&" : op == Op::Or ? "||" : "!=";
      return conditionText(infix(left, symbol, binding, condition(second)).text, binding);
    }
    const CText left = word(expr.operand(0), false);
    const CText right = second.isConstant() ? integerText(second.value(), expr.width(), false, true)
                                            : word(second, false);
    CText text = op == Op::And  ? arithmetic(left, "&", CText::BitAnd, right, expr.width())
                 : op == Op::Or ? arithmetic(left, "|", CText::BitOr, right, expr.width())
                                : arithmetic(left, "^", CText::BitXor, right, expr.width());
    text.isUnsignedValue |= op == Op::And ? left.isUnsignedValue || right.isUnsignedValue
                                          : left.isUnsignedValue && right.isUnsignedValue;
    return text;
  }

  static CText shifted(const CText& left, std::string_view symbol, const CText& count) {
    CText text = infix(left, symbol, CText::Shift, count);
    text.bits = left.bits;
    text.hasUnsignedType = left.hasUnsignedType;
    return text;
  }

  /// Divisions and right shifts, which need the very values of their operands.
  CText exact(Expr expr, Reading reading) {
    const Op op = expr.op();
    const CText left = widened(read(expr.operand(0), reading), expr.width());
    CText text = op == Op::UShiftRight || op == Op::SShiftRight
                     ? shifted(left, ">>", read(expr.operand(1), Reading::Unsigned))
                     : infix(left, op == Op::UDivide || op == Op::SDivide ? "/" : "%",
                             CText::Product, read(expr.operand(1), reading));
    // The least number over -1 wraps only in a type of its own width.
    if (op == Op::SDivide) return wrapped(text, expr.width());
    (reading == Reading::Signed ? text.isSignedValue : text.isUnsignedValue) = true;
    return text;
  }

  CText comparison(Expr expr, bool isNegated) {
    const Op op = expr.op();
    const unsigned width = expr.operand(0).width();
    const bool isEquality = op == Op::Equal || op == Op::FloatEqual;
    const bool isStrict = op == Op::ULess || op == Op::SLess || op == Op::FloatLess;
    const char* symbol = isEquality ? (isNegated ? "!=" : "==")
                         : isStrict ? (isNegated ? ">=" : "<")
                                    : (isNegated ? ">" : "<=");
    const auto binding = isEquality ? CText::Equality : CText::Order;
    Reading reading = isFloatOperation(op)                      ? Reading::Float
                      : op == Op::SLess || op == Op::SLessEqual ? Reading::Signed
                                                                : Reading::Unsigned;
    const Expr second = expr.operand(1);
    if (op == Op::Equal && width >= 32 && second.isConstant() &&
        second.value() > lowBits(width) - 0xffff)
      reading = Reading::Signed;
    CText left = reading == Reading::Float ? number(expr.operand(0))
                                           : word(expr.operand(0), reading == Reading::Signed);
    if (op == Op::Equal && left.isSignedValue && !left.isUnsignedValue) reading = Reading::Signed;
    if (reading != Reading::Float)
      left = (reading == Reading::Signed ? asSigned : asUnsigned)(std::move(left), width);
    CText right = read(second, reading);
    if (width == 8 && second.isConstant() && expr.operand(0).op() == Op::Variable) {
      const auto character = static_cast<char>(second.value());
      if (character == '\n') right.text = "'\\n'";
      if (character >= ' ' && character <= '~' && character != '\'' && character != '\\')
        right.text = {'\'', character, '\''};
    }
    return conditionText(infix(left, symbol, binding, right).text, binding);
  }

  CText negation(Expr expr, bool isSigned) {
    const Expr operand = expr.operand(0);
    if (expr.width() > 1) {
      const CText text = widened(word(operand, isSigned), expr.width());
      return wrapped({(expr.op() == Op::Not ? "~" : "-") + text.within(CText::Atom), CText::Prefix,
                      text.bits, text.hasUnsignedType},
                     expr.width());
    }
    if (expr.op() == Op::Negate) return condition(operand);
    // With a NaN, neither of two floats is the less.
    if (isComparison(operand.op()) && operand.op() <= Op::FloatEqual)
      return comparison(operand, true);
    return conditionText("!" + condition(operand).within(CText::Prefix), CText::Prefix);
  }

  CText choice(Expr expr, bool isSigned, bool isFloat) {
    CText test = condition(expr.operand(0));
    if (!isFloat && expr.operand(1).isTrue() && expr.operand(2).isFalse()) {
      test.isSignedValue = expr.width() > 1;
      return test;
    }
    CText then = isFloat ? number(expr.operand(1)) : word(expr.operand(1), isSigned);
    const CText otherwise = isFloat ? number(expr.operand(2)) : word(expr.operand(2), isSigned);
    if (then.hasUnsignedType != otherwise.hasUnsignedType) then = widened(then, expr.width());
    CText text = wrapped(infix(then, "", CText::Choice, otherwise), expr.width());
    text.text =
        fmt::format("{} ? {} : {}", test.within(CText::Or), then.within(CText::Or), otherwise.text);
    text.isUnsignedValue |= then.isUnsignedValue && otherwise.isUnsignedValue;
    text.isSignedValue |= then.isSignedValue && otherwise.isSignedValue && !text.hasUnsignedType;
    text.isFloat = isFloat;
    return text;
  }

  CText extraction(Expr expr) {
    const Expr whole = expr.operand(0);
    CText text = word(whole, false);
    const bool isTop =
        text.isUnsignedValue && whole.range().greatest >> expr.lowBit() <= lowBits(expr.width());
    if (expr.lowBit() > 0)
      text = shifted(widened(text, expr.lowBit() + 1), ">>", integerText(expr.lowBit(), 32, false));
    text.isUnsignedValue = isTop;
    text.isSignedValue = false;
    return wrapped(text, expr.width());
  }

  CText concatenation(Expr expr) {
    const Expr low = expr.operand(1);
    const CText high = widened(word(expr.operand(0), false), expr.width());
    CText text = shifted(high, "<<", integerText(low.width(), 32, false));
    if (!low.isConstant() || low.value() != 0)
      text = infix(text, "|", CText::BitOr, read(low, Reading::Unsigned));
    text.isUnsignedValue = high.isUnsignedValue && expr.width() < high.bits;
    return wrapped(text, expr.width());
  }

  CText floatOperation(Expr expr) {
    constexpr std::array symbols{"+", "-", "*", "/"};
    const Op op = expr.op();
    if (op <= Op::FloatDivide) {
      const CText left = number(expr.operand(0));
      CText text =
          infix(left, symbols.at(static_cast<size_t>(op) - static_cast<size_t>(Op::FloatAdd)),
                op <= Op::FloatSubtract ? CText::Sum : CText::Product, number(expr.operand(1)));
      text.isFloat = true;
      return text;
    }
    if (op == Op::Call) {
      std::string operands;
      for (const Expr operand : expr.operands())
        operands += (operands.empty() ? "" : ", ") +
                    (readsText(expr.function()) ? "..." : number(operand).text);
      return {.text = fmt::format("{}({})", nameOfFunction(expr.function()), operands),
              .bits = std::max(expr.width(), 32U),
              .isUnsignedValue = givesError(expr.function()),
              .isSignedValue = givesError(expr.function()),
              .isFloat = !givesError(expr.function())};
    }
    const bool toInteger = op == Op::FloatToSigned;
    const CText operand = read(expr.operand(0), op == Op::SignedToFloat     ? Reading::Signed
                                                : op == Op::UnsignedToFloat ? Reading::Unsigned
                                                                            : Reading::Float);
    const unsigned width = expr.width();
    return {fmt::format("({}){}", toInteger ? integerTypeName(width, true) : floatTypeName(width),
                        operand.within(CText::Prefix)),
            CText::Prefix,
            std::max(width, 32U),
            false,
            false,
            toInteger,
            !toInteger};
  }

  CText operation(Expr expr, bool isSigned, bool isFloat) {
    if (isComparison(expr.op())) return comparison(expr, false);
    if (isFloatOperation(expr.op())) return floatOperation(expr);
    switch (expr.op()) {
    case Op::Not:
    case Op::Negate: return negation(expr, isSigned);
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply: return sum(expr, isSigned);
    case Op::UDivide:
    case Op::URemainder:
    case Op::UShiftRight: return exact(expr, Reading::Unsigned);
    case Op::SDivide:
    case Op::SRemainder:
    case Op::SShiftRight: return exact(expr, Reading::Signed);
    case Op::ShiftLeft: {
      const CText left = widened(word(expr.operand(0), isSigned), expr.width());
      return wrapped(shifted(left, "<<", read(expr.operand(1), Reading::Unsigned)), expr.width());
    }
    case Op::ZeroExtend: {
      CText text = read(expr.operand(0), Reading::Unsigned);
      text.isSignedValue = true;
      return text;
    }
    case Op::SignExtend: {
      CText text = read(expr.operand(0), Reading::Signed);
      text.isUnsignedValue = false;
      return text;
    }
    case Op::Extract: return extraction(expr);
    case Op::Concat: return concatenation(expr);
    case Op::IfThenElse: return choice(expr, isSigned, isFloat);
    default: return bitwise(expr);
    }
  }

  const Namer& namer_;
  const Aliases& aliases_;
  size_t nodesLeft_;
  unsigned depthLeft_;
  bool isWhole_ = true;
  size_t names_ = 0;
};

Printed printAsDeepAsFits(Expr expr, Reading reading, const Namer& namer, const Aliases& aliases,
                          size_t room) {
  constexpr unsigned deepest = 256;
  Printed best{"...", false};
  // The greatest depth that fits, by halves.
  for (unsigned fits = 0, tooDeep = deepest * 2; fits + 1 < tooDeep;) {
    const unsigned depth = (fits + tooDeep) / 2;
    try {
      Printer printer(namer, aliases, room, depth);
      std::string text = printer.read(expr, reading).text;
      if (text.size() > room) throw OutOfRoom{};
      best = {std::move(text), printer.isWhole(), printer.hasNames()};
      if (best.text.find("...") == std::string::npos || depth == deepest) break;
      fits = depth;
    } catch (const OutOfRoom&) {
      tooDeep = depth;
    }
  }
  return best;
}

} // namespace

Printed printAsC(Expr expr, Reading reading, const Namer& namer, size_t room,
                 const Aliases& aliases) {
  Printed plain = printAsDeepAsFits(expr, reading, namer, {}, room);
  return plain.isWhole || !aliases ? plain : printAsDeepAsFits(expr, reading, namer, aliases, room);
}

std::string printNumber(Bits value, unsigned width, Reading reading) {
  if (reading == Reading::Signed) return fmt::format("{}", toSigned(value, width));
  if (reading == Reading::Unsigned) return fmt::format("{}", value);
  std::string text = floatText(value, width).text;
  if (text.ends_with('f') || text.ends_with('L')) text.pop_back();
  return text;
}

} // namespace breakpath::solver
