// Vectors and complex numbers are aggregates, and arithmetic on them is done lane by lane.
#include "frontend/lowering/function.h"

#include <span>

namespace breakpath::frontend {

using namespace clang;

namespace {

/// Of a vector or a complex number, or null.
QualType laneTypeOf(QualType type) {
  if (const auto* vector = type->getAs<VectorType>())
    return type->isExtVectorBoolType() ? QualType() : vector->getElementType();
  return type->isComplexType() ? type->castAs<ComplexType>()->getElementType() : QualType();
}

/// All ones if the condition holds.
Register maskOf(Builder& builder, Register condition, uint8_t bits) {
  return builder.unary(Op::Negate, builder.convert(condition, {ir::Type::Integer, bits, false}));
}

Register compare(Builder& builder, BinaryOperatorKind kind, Register left, Register right) {
  const bool isSwapped = kind == BO_GT || kind == BO_GE;
  const Op op = kind == BO_EQ                    ? Op::Equal
                : kind == BO_NE                  ? Op::NotEqual
                : kind == BO_LT || kind == BO_GT ? Op::Less
                                                 : Op::LessEqual;
  return builder.binary(op, isSwapped ? right : left, isSwapped ? left : right);
}

std::optional<Op> laneOperation(BinaryOperatorKind kind) {
  switch (kind) {
  case BO_Add: return Op::Add;
  case BO_Sub: return Op::Subtract;
  case BO_Mul: return Op::Multiply;
  case BO_Div: return Op::Divide;
  case BO_And: return Op::And;
  case BO_Or: return Op::Or;
  case BO_Xor: return Op::Xor;
  case BO_Shl: return Op::ShiftLeft;
  case BO_Shr: return Op::ShiftRight;
  default: return std::nullopt;
  }
}

/// Lanes wrap around.
Register operateOnLane(Builder& builder, Op op, Register left, Register right) {
  const ir::Type type = builder.typeOf(left);
  if (type.kind == ir::Type::Float) return builder.binary(op, left, right);
  const ir::Type wide{ir::Type::Integer, std::max<uint8_t>(type.bits, 32),
                      type.isSigned && (op == Op::ShiftRight || op == Op::Divide)};
  left = builder.convert(left, wide);
  return builder.convert(builder.binary(op, left, builder.convert(right, wide)), type);
}

/// The product of complex numbers by Annex G of the C standard, as libgcc has it. It has no branch,
/// since a solver takes long to tell that a result is a number.
class Product {
public:
  using Factors = std::array<Register, 4>;

  Product(Builder& builder, ir::Type type)
      : builder_(builder), type_(type), bits_{ir::Type::Integer, type.bits, false},
        scratch_(builder.temporary(type.bits / 8, "double")) {}

  std::vector<Register> of(const Factors& given) {
    const std::array<Register, 2> plain = multiply(given);
    Register overflows = builder_.constant(conditionType, 0);
    for (const int first : {0, 1})
      for (const int second : {2, 3})
        overflows = either(overflows,
                           isInfinite(builder_.binary(Op::Multiply, given[first], given[second])));
    const Register leftIsInfinite = either(isInfinite(given[0]), isInfinite(given[1]));
    const Register rightIsInfinite = either(isInfinite(given[2]), isInfinite(given[3]));
    Factors boxed = given;
    for (size_t at = 0; Register & part : boxed) {
      const Register sign =
          builder_.binary(Op::And, as(bits_, part), builder_.constant(bits_, signBit()));
      const Register zero = as(type_, sign);
      const Register one = as(
          type_,
          builder_.binary(Op::Or, sign,
                          builder_.constant(bits_, type_.bits == 32 ? 0x3f800000 : 0x3ffUL << 52)));
      const Register ofInfinite = choose(isInfinite(part), one, zero);
      part = choose(at++ < 2 ? leftIsInfinite : rightIsInfinite, ofInfinite,
                    choose(isNan(part), zero, part));
    }
    const Register areBothNan = builder_.binary(Op::And, isNan(plain[0]), isNan(plain[1]));
    const Register recovers = builder_.binary(
        Op::And, areBothNan, either(overflows, either(leftIsInfinite, rightIsInfinite)));
    std::vector<Register> parts;
    for (const Register direction : multiply(boxed))
      parts.push_back(choose(
          recovers, builder_.binary(Op::Multiply, builder_.constant(type_, infinity()), direction),
          plain[parts.size()]));
    return parts;
  }

private:
  std::array<Register, 2> multiply(const Factors& parts) {
    const std::array products{builder_.binary(Op::Multiply, parts[0], parts[2]),
                              builder_.binary(Op::Multiply, parts[1], parts[3]),
                              builder_.binary(Op::Multiply, parts[0], parts[3]),
                              builder_.binary(Op::Multiply, parts[1], parts[2])};
    return {builder_.binary(Op::Subtract, products[0], products[1]),
            builder_.binary(Op::Add, products[2], products[3])};
  }

  uint64_t infinity() const { return type_.bits == 32 ? 0x7f800000 : 0x7ffUL << 52; }
  uint64_t signBit() const { return uint64_t{1} << (type_.bits - 1); }
  Register either(Register first, Register second) {
    return builder_.binary(Op::Or, first, second);
  }
  Register as(ir::Type type, Register value) {
    return builder_.store(scratch_, value), builder_.load(type, scratch_);
  }
  Register isNan(Register number) { return builder_.binary(Op::NotEqual, number, number); }
  Register isInfinite(Register number) {
    const Register negative =
        builder_.binary(Op::Or, as(bits_, number), builder_.constant(bits_, signBit()));
    return builder_.binary(Op::Equal, negative, builder_.constant(bits_, infinity() | signBit()));
  }
  Register choose(Register condition, Register then, Register otherwise) {
    const Register other = as(bits_, otherwise);
    const Register difference = builder_.binary(Op::Xor, as(bits_, then), other);
    return as(type_, builder_.binary(Op::Xor, other,
                                     builder_.binary(Op::And, difference,
                                                     maskOf(builder_, condition, type_.bits))));
  }

  Builder& builder_;
  ir::Type type_;
  ir::Type bits_;
  Register scratch_;
};

} // namespace

FunctionLowering::Lanes FunctionLowering::lanesAt(Register address, QualType whole, ir::Type type) {
  if (type.kind == ir::Type::Void) type = types_.scalar(laneTypeOf(whole));
  Lanes lanes;
  for (uint64_t at = 0; at < types_.size(whole); at += type.bits / 8)
    lanes.push_back(builder_.load(type, builder_.member(address, at)));
  return lanes;
}

FunctionLowering::Lanes FunctionLowering::lanesOf(const Expr* expression, ir::Type type) {
  const Register result = value(expression);
  return types_.isAggregate(expression->getType()) ? lanesAt(result, expression->getType(), type)
                                                   : Lanes{result};
}

Register FunctionLowering::fromLanes(const Lanes& lanes, QualType type) {
  const Register whole = temporary(type);
  for (uint64_t at = 0; const Register lane : lanes) {
    builder_.store(builder_.member(whole, at), lane);
    at += builder_.typeOf(lane).bits / 8;
  }
  return whole;
}

std::optional<Register> FunctionLowering::convertLanes(const CastExpr* expression) {
  const Expr* operand = expression->getSubExpr();
  const QualType type = expression->getType();
  switch (expression->getCastKind()) {
  case CK_BitCast: {
    const Register from = types_.isAggregate(operand->getType())
                              ? value(operand)
                              : fromLanes({value(operand)}, operand->getType());
    return types_.isAggregate(type) ? from : builder_.load(types_.scalar(type), from);
  }
  case CK_VectorSplat:
    return fromLanes(Lanes(type->castAs<VectorType>()->getNumElements(),
                           convert(value(operand), laneTypeOf(type))),
                     type);
  case CK_FloatingRealToComplex:
    return fromLanes({value(operand), builder_.constant(types_.scalar(operand->getType()), 0)},
                     type);
  case CK_FloatingComplexToReal: return lanesOf(operand).front();
  case CK_FloatingComplexCast: {
    Lanes lanes = lanesOf(operand);
    for (Register& lane : lanes) lane = convert(lane, laneTypeOf(type));
    return fromLanes(lanes, type);
  }
  default: return std::nullopt;
  }
}

/// One side may be a real number, which has no imaginary part that could spoil a sign.
FunctionLowering::Lanes FunctionLowering::combineComplex(BinaryOperatorKind kind, const Lanes& left,
                                                         const Lanes& right) {
  const Op op = *laneOperation(kind);
  const Register real = builder_.binary(op, left[0], right[0]);
  if (left.size() != 2 || right.size() != 2) {
    if (op == Op::Multiply || op == Op::Divide)
      return {real, builder_.binary(op, left.back(), right.back())};
    return {real, left.size() == 2 ? left[1]
                  : op == Op::Add  ? right[1]
                                   : builder_.unary(Op::Negate, right[1])};
  }
  if (op != Op::Multiply) return {real, builder_.binary(op, left[1], right[1])};
  return Product(builder_, builder_.typeOf(real)).of({left[0], left[1], right[0], right[1]});
}

std::optional<Register> FunctionLowering::combineLanes(const BinaryOperator* expression) {
  const bool assigns = expression->isCompoundAssignmentOp();
  const BinaryOperatorKind kind =
      assigns ? BinaryOperator::getOpForCompoundAssignment(expression->getOpcode())
              : expression->getOpcode();
  const QualType leftType = expression->getLHS()->getType();
  const QualType rightType = expression->getRHS()->getType();
  const bool isComplex = leftType->isComplexType() || rightType->isComplexType();
  const auto scalarOf = [&](QualType type) {
    return types_.scalar(laneTypeOf(type).isNull() ? type : laneTypeOf(type));
  };
  const std::optional<Op> op = laneOperation(kind);
  const bool isShift = op == Op::ShiftLeft || op == Op::ShiftRight;
  if ((!op && !expression->isComparisonOp()) || (assigns && laneTypeOf(leftType).isNull()) ||
      (!isShift && scalarOf(leftType) != scalarOf(rightType)) || leftType->isAtomicType() ||
      (isComplex ? !op || (kind == BO_Div && rightType->isComplexType())
                 : !leftType->isVectorType()))
    return std::nullopt;

  Lanes left, right;
  std::optional<Object> target;
  if (assigns) {
    right = lanesOf(expression->getRHS());
    target = object(expression->getLHS());
    left = lanesAt(target->address, leftType);
  } else {
    left = lanesOf(expression->getLHS());
    right = lanesOf(expression->getRHS());
  }
  Lanes lanes = isComplex ? combineComplex(kind, left, right) : Lanes{};
  for (size_t at = 0; at < left.size() && !isComplex; ++at) {
    const Register other = right[at % right.size()];
    lanes.push_back(
        op ? operateOnLane(builder_, *op, left[at], other)
           : maskOf(builder_, compare(builder_, kind, left[at], other), scalarOf(leftType).bits));
  }
  const Register result = fromLanes(lanes, expression->getType());
  return assigns ? storeAndYield(*target, result, Use::Value) : result;
}

std::optional<Register> FunctionLowering::byLanes(const Expr* expression) {
  // A lane is a plain number of at most 64 bits, and a vector has no padding.
  bool hasLanes = false;
  const auto isKnown = [&](QualType type) {
    const QualType lane = laneTypeOf(type);
    if (lane.isNull()) return !types_.isAggregate(type);
    hasLanes = true;
    const auto* vector = type->getAs<VectorType>();
    const unsigned bits = types_.scalar(lane).bits;
    return bits >= 8 && bits <= 64 && (!vector || llvm::isPowerOf2_32(vector->getNumElements()));
  };
  const auto* called = dyn_cast<CallExpr>(expression);
  for (const Stmt* child : expression->children())
    if (const auto* operand = dyn_cast_or_null<Expr>(child);
        operand && !(called && operand == called->getCallee()) && !isKnown(operand->getType()))
      return std::nullopt;
  const QualType type = expression->getType();
  if (!isKnown(type) || !hasLanes) return std::nullopt;

  if (called) return intrinsic(called);
  if (const auto* cast = dyn_cast<CastExpr>(expression)) return convertLanes(cast);
  if (const auto* pair = dyn_cast<BinaryOperator>(expression)) return combineLanes(pair);
  Lanes lanes;
  if (const auto* single = dyn_cast<UnaryOperator>(expression);
      single && (single->getOpcode() == UO_Minus || single->getOpcode() == UO_Not)) {
    lanes = lanesOf(single->getSubExpr());
    const bool conjugates = type->isComplexType() && single->getOpcode() == UO_Not;
    for (Register& lane : std::span(lanes).subspan(conjugates ? 1 : 0)) {
      const ir::Type own = builder_.typeOf(lane);
      lane = own.kind == ir::Type::Float
                 ? builder_.unary(Op::Negate, lane)
                 : builder_.unary(single->getOpcode() == UO_Not ? Op::Complement : Op::Negate,
                                  builder_.convert(lane, {own.kind, own.bits, false}));
    }
  } else if (const auto* imaginary = dyn_cast<ImaginaryLiteral>(expression)) {
    lanes = {builder_.constant(types_.scalar(laneTypeOf(type)), 0), value(imaginary->getSubExpr())};
  } else if (const auto* converted = dyn_cast<ConvertVectorExpr>(expression)) {
    lanes = lanesOf(converted->getSrcExpr());
    for (Register& lane : lanes) lane = convert(lane, laneTypeOf(type));
  } else if (const auto* shuffle = dyn_cast<ShuffleVectorExpr>(expression);
             shuffle && shuffle->getNumSubExprs() > 2) {
    Lanes both = lanesOf(shuffle->getExpr(0));
    llvm::append_range(both, lanesOf(shuffle->getExpr(1)));
    for (unsigned at = 0; at + 2 < shuffle->getNumSubExprs(); ++at)
      lanes.push_back(both[shuffle->getShuffleMaskIdx(context_, at).getZExtValue() % both.size()]);
  } else {
    return std::nullopt;
  }
  return fromLanes(lanes, type);
}

} // namespace breakpath::frontend
