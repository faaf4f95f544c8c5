// A pointer to a data member is an offset, or -1 if it is null. One to a function is two words: the
// function, or one more than its offset in the vtable; and what to add to `this`.
#include "frontend/lowering/function.h"

#include <clang/AST/RecordLayout.h>
#include <clang/AST/VTableBuilder.h>

namespace breakpath::frontend {

using namespace clang;

/// A null one without `member`.
Register FunctionLowering::memberPointer(const ValueDecl* member, QualType type) {
  if (type->isMemberDataPointerType())
    return member ? builder_.constant(offsetType, context_.getFieldOffset(member) / 8)
                  : builder_.constant(offsetType, -1);
  const Register pair = temporary(type);
  builder_.zeroBytes(pair, types_.size(type));
  const auto* method = cast_or_null<CXXMethodDecl>(member);
  if (method && method->isVirtual())
    builder_.store(pair, builder_.size(1 + sizeof(void*) * unit_.vtables().getMethodVTableIndex(
                                                               method->getCanonicalDecl())));
  else if (method)
    builder_.store(pair, builder_.addressOf(unit_.addressedFunction(method)));
  return pair;
}

Register FunctionLowering::convertMemberPointer(const CastExpr* expression) {
  const Expr* operand = expression->getSubExpr();
  const bool goesDown = expression->getCastKind() == CK_BaseToDerivedMemberPointer;
  const CXXRecordDecl* reached = (goesDown ? expression : operand)
                                     ->getType()
                                     ->castAs<MemberPointerType>()
                                     ->getMostRecentCXXRecordDecl();
  int64_t offset = 0;
  for (const CXXBaseSpecifier* step : expression->path()) {
    const CXXRecordDecl* base = step->getType()->getAsCXXRecordDecl();
    offset += context_.getASTRecordLayout(reached).getBaseClassOffset(base).getQuantity();
    reached = base;
  }
  const Register from = value(operand);
  if (offset == 0) return from;
  const Register step = builder_.constant(offsetType, goesDown ? offset : -offset);
  if (expression->getType()->isMemberDataPointerType()) {
    const Register isSet = builder_.binary(Op::NotEqual, from, builder_.constant(offsetType, -1));
    return builder_.binary(
        Op::Add, from, builder_.binary(Op::Multiply, step, builder_.convert(isSet, offsetType)));
  }
  const Register pair = snapshot(from, expression->getType());
  const Register adjustment = builder_.member(pair, sizeof(void*));
  builder_.store(adjustment, builder_.binary(Op::Add, builder_.load(offsetType, adjustment), step));
  return pair;
}

Register FunctionLowering::isMemberPointerSet(const Expr* expression, bool negated) {
  const Op op = negated ? Op::Equal : Op::NotEqual;
  const Register tested = value(expression);
  if (expression->getType()->isMemberDataPointerType())
    return builder_.binary(op, tested, builder_.constant(offsetType, -1));
  const Register function = builder_.load(pointerType, tested);
  return builder_.binary(op, function, builder_.null());
}

Register FunctionLowering::compareMemberPointers(const BinaryOperator* expression) {
  const auto [left, right] = operands(expression);
  const auto areSame = [&, left = left, right = right](uint64_t at) {
    const Register first = builder_.load(sizeType, builder_.member(left, at));
    return builder_.binary(Op::Equal, first, builder_.load(sizeType, builder_.member(right, at)));
  };
  const Register isNull =
      builder_.binary(Op::Equal, builder_.load(sizeType, left), builder_.size(0));
  const Register adjustsAlike = builder_.binary(Op::Or, isNull, areSame(sizeof(void*)));
  const Register isEqual = builder_.binary(Op::And, areSame(0), adjustsAlike);
  const Register wanted =
      builder_.constant(conditionType, expression->getOpcode() == BO_EQ ? 1 : 0);
  return builder_.convert(builder_.binary(Op::Equal, isEqual, wanted),
                          types_.scalar(expression->getType()));
}

std::pair<Register, Register> FunctionLowering::boundMember(const BinaryOperator* expression) {
  const Register whole = cppArgument(expression->getLHS()).value;
  const Register pair = value(expression->getRHS());
  const Register self =
      offsetBy(whole, builder_.load(offsetType, builder_.member(pair, sizeof(void*))));
  const Register function = builder_.newRegister(pointerType);
  builder_.copy(function, builder_.load(pointerType, pair));
  if (!expression->getRHS()
           ->getType()
           ->castAs<MemberPointerType>()
           ->getMostRecentCXXRecordDecl()
           ->mayBeDynamicClass())
    return {function, self};

  const Register word = builder_.load(sizeType, pair);
  const Register one = builder_.size(1);
  const Register isVirtual = builder_.binary(Op::Equal, builder_.binary(Op::And, word, one), one);
  builder_.onlyIf(isVirtual, [&] {
    const Register table = builder_.load(pointerType, self);
    builder_.copy(
        function,
        builder_.load(pointerType, offsetBy(table, builder_.binary(Op::Subtract, word, one))));
  });
  return {function, self};
}

} // namespace breakpath::frontend
