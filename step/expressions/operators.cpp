// C's operators and conversions.
#include "step/expressions/evaluator.h"

#include "interp/semantics/context/checks.h"
#include "interp/semantics/values/arithmetic.h"
#include "interp/semantics/values/pointers.h"
#include "step/syntax/command_error.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::step {
namespace {

using interp::Term;
using ir::Op;

struct Operator {
  std::string_view symbol;
  Op op;
  /// `a > b` is `b < a`.
  bool swaps = false;

  bool compares() const { return op >= Op::Equal; }
  bool takesFloats() const { return op <= Op::Divide || compares(); }
};

const Operator& operatorOf(std::string_view symbol) {
  static constexpr Operator operators[] = {{"+", Op::Add},        {"-", Op::Subtract},
                                           {"*", Op::Multiply},   {"/", Op::Divide},
                                           {"%", Op::Remainder},  {"&", Op::And},
                                           {"|", Op::Or},         {"^", Op::Xor},
                                           {"<<", Op::ShiftLeft}, {">>", Op::ShiftRight},
                                           {"==", Op::Equal},     {"!=", Op::NotEqual},
                                           {"<", Op::Less},       {"<=", Op::LessEqual},
                                           {">", Op::Less, true}, {">=", Op::LessEqual, true}};
  return *std::ranges::find(operators, symbol, &Operator::symbol);
}

/// Whether it can be evaluated also for the inputs for which C would pass over it.
bool isHarmless(const Syntax& syntax) {
  const bool mayFail = syntax.kind == Syntax::Call || syntax.kind == Syntax::Index ||
                       (syntax.kind == Syntax::Unary && syntax.token.is("*")) ||
                       syntax.kind == Syntax::Member || syntax.token.is("/") ||
                       syntax.token.is("%");
  return !mayFail && std::ranges::all_of(syntax.operands, isHarmless);
}

[[noreturn]] void refuseOperand(std::string_view symbol, const Operand& operand) {
  throw CommandError(
      fmt::format("`{}` does not apply to a value of type `{}`", symbol, operand.type->name));
}

} // namespace

Operand Evaluator::converted(const Operand& operand, const Type& type) {
  const Operand from = valueOf(operand);
  const auto mixes = [](const Type& one, const Type& other) {
    return one.kind == Type::Float && other.kind == Type::Pointer;
  };
  if (!type.isScalar() || mixes(type, *from.type) || mixes(*from.type, type))
    throw CommandError(fmt::format("`{}` cannot be converted to `{}`", from.type->name, type.name));
  if (type.kind == Type::Boolean) return number(type, truthOf(from).resize(type.bits()));
  return {&type, interp::convert(path, from.value, from.type->scalar(), type.scalar())};
}

Operand Evaluator::promoted(const Operand& operand) {
  const Operand loaded = valueOf(operand);
  const Type& type = *loaded.type;
  if (!type.isInteger()) return loaded;
  // An enumerator is an `int`, whatever its enumeration is.
  const bool isSmallEnumeration = type.kind == Type::Enumeration && type.size == 4 &&
                                  std::ranges::all_of(type.enumerators, [](const auto& each) {
                                    return each.second >> 31 == 0;
                                  });
  return converted(loaded, type.size < 4 || isSmallEnumeration
                               ? integer()
                               : integer(type.bits(), type.isSigned));
}

/// Of two numbers that were promoted.
const Type& Evaluator::commonType(const Operand& left, const Operand& right) {
  const auto rank = [](const Type* type) {
    return std::tuple(type->kind == Type::Float, type->size, !type->isSigned);
  };
  return *std::ranges::max(left.type, right.type, {}, rank);
}

Operand Evaluator::unary(const Syntax& syntax) {
  const Token& symbol = syntax.token;
  const Operand operand = evaluate(syntax.operands[0]);
  if (symbol.is("sizeof")) {
    const Token& inner = syntax.operands[0].token;
    const bool isCharacter = inner.kind == Token::Integer && inner.bits == 8;
    return {&integer(64, false), {isCharacter ? sizeof(int) : operand.type->size}};
  }
  if (symbol.is("*")) return targetOf(operand);
  if (symbol.is("!")) return condition(!truthOf(operand));
  if (symbol.is("&")) {
    if (operand.type->kind == Type::Pointer && operand.type->target->kind == Type::Function &&
        !operand.isPlace)
      return operand;
    if (!operand.isPlace || operand.bitSize > 0) throw CommandError("that has no address");
    return {&symbols.types.pointerTo(*operand.type), operand.value};
  }
  const Operand value = promoted(operand);
  if (symbol.is("~") ? !value.type->isInteger() : !value.type->isArithmetic())
    refuseOperand(symbol.text, value);
  if (symbol.is("+")) return value;
  const ir::Node node{symbol.is("-") ? Op::Negate : Op::Complement, value.type->scalar()};
  return number(*value.type, interp::operationFormula(node, termOf(value), termOf(value)));
}

Operand Evaluator::logical(const Syntax& syntax) {
  const bool isAnd = syntax.token.is("&&");
  const Term left = truthOf(evaluate(syntax.operands[0]));
  if ((left.constant() || !isHarmless(syntax.operands[1])) && path.branch(left) != isAnd)
    return condition(path.boolean(!isAnd));
  const Term right = truthOf(evaluate(syntax.operands[1]));
  return condition(!isHarmless(syntax.operands[1]) ? right : isAnd ? left && right : left || right);
}

Operand Evaluator::choice(const Syntax& syntax) {
  const Term test = truthOf(evaluate(syntax.operands[0]));
  if (isHarmless(syntax.operands[1]) && isHarmless(syntax.operands[2])) {
    const Operand then = evaluate(syntax.operands[1]), otherwise = evaluate(syntax.operands[2]);
    if (then.type->isArithmetic() && otherwise.type->isArithmetic()) {
      const Type& type = commonType(promoted(then), promoted(otherwise));
      return number(type,
                    test.choose(termOf(converted(then, type)), termOf(converted(otherwise, type))));
    }
  }
  const Operand chosen = evaluate(syntax.operands[path.branch(test) ? 1 : 2]);
  return chosen.type->isArithmetic() ? promoted(chosen) : chosen;
}

Operand Evaluator::repeated(const Operand& first, const Operand& count) {
  constexpr uint64_t most = 1 << 24;
  if (!first.isPlace || first.bitSize > 0 || first.type->size == 0)
    throw CommandError("the left of `@` must be an element in memory, as in `p[0]@4`");
  const uint64_t length =
      count.type->isInteger() ? path.evaluate(converted(count, integer(64)).value) : 0;
  if (length == 0 || length > most) throw CommandError("the right of `@` must be a length");
  return {&symbols.types.arrayOf(*first.type, length), first.value, true};
}

Operand Evaluator::onPointers(const std::string& symbol, Operand left, Operand right) {
  const Operator& meaning = operatorOf(symbol);
  if (meaning.swaps || (meaning.op == Op::Add && left.type->kind != Type::Pointer))
    std::swap(left, right);
  if (meaning.compares()) {
    const Type& pointer = *(left.type->kind == Type::Pointer ? left : right).type;
    const interp::Value holds =
        interp::comparePointers(path, {meaning.op, pointer.scalar()},
                                converted(left, pointer).value, converted(right, pointer).value);
    return condition(path.term(holds, 1));
  }
  if (left.type->kind != Type::Pointer || meaning.op > Op::Subtract)
    refuseOperand(symbol, left.type->kind == Type::Pointer ? left : right);
  // As GCC has it, `void` is one byte.
  const auto size = static_cast<int64_t>(std::max<uint64_t>(left.type->target->size, 1));
  if (right.type->isInteger())
    return {left.type, interp::advance(path, left.value, converted(right, integer(64)).value,
                                       meaning.op == Op::Add ? size : -size)};
  if (right.type->kind != Type::Pointer || meaning.op == Op::Add) refuseOperand(symbol, right);
  return {&integer(64), interp::pointerDifference(path, left.value, right.value, size)};
}

Operand Evaluator::binary(const Syntax& syntax) {
  const std::string& symbol = syntax.token.text;
  if (symbol == "&&" || symbol == "||") return logical(syntax);
  Operand left = evaluate(syntax.operands[0]), right = evaluate(syntax.operands[1]);
  if (symbol == "@") return repeated(left, right);
  const Operator& meaning = operatorOf(symbol);
  const auto isString = [](const Syntax& each) { return each.token.kind == Token::String; };
  if (meaning.compares() && std::ranges::any_of(syntax.operands, isString))
    throw CommandError("that would compare addresses; to compare text, write `strcmp(A, B) == 0`");
  left = promoted(left), right = promoted(right);
  if (left.type->kind == Type::Pointer || right.type->kind == Type::Pointer)
    return onPointers(symbol, left, right);
  if (meaning.swaps) std::swap(left, right);

  const Type& common = commonType(left, right);
  if (common.kind == Type::Float && !meaning.takesFloats()) refuseOperand(symbol, {&common});
  const Type& type =
      meaning.op == Op::ShiftLeft || meaning.op == Op::ShiftRight ? *left.type : common;
  const Term a = termOf(converted(left, type)), b = termOf(converted(right, type));
  if (type.isInteger() && (meaning.op == Op::Divide || meaning.op == Op::Remainder))
    interp::checkFatal(path, interp::BugKind::DivisionByZero, interp::dividesByZero(b), "");
  const Term result = interp::operationFormula({meaning.op, type.scalar()}, a, b);
  return meaning.compares() ? condition(result) : number(type, result);
}

} // namespace breakpath::step
