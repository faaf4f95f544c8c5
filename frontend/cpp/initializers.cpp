// Making an object where it will live.
#include "frontend/lowering/function.h"

#include <clang/AST/RecordLayout.h>
#include <llvm/Support/SaveAndRestore.h>

namespace breakpath::frontend {

using namespace clang;

namespace {

bool isZero(const Expr* initializer) {
  return !initializer || isa<ImplicitValueInitExpr>(initializer);
}

} // namespace

uint64_t FunctionLowering::elementCount(QualType type) const {
  const ConstantArrayType* array = context_.getAsConstantArrayType(type);
  return array ? context_.getConstantArrayElementCount(array) : 1;
}

void FunctionLowering::repeat(Register first, Register end,
                              llvm::function_ref<void(Register)> body) {
  const Register counter = temporary(context_.getSizeType());
  const Label test = builder_.newLabel();
  builder_.store(counter, first);
  builder_.bind(test);
  const Register index = builder_.load(sizeType, counter);
  builder_.onlyIf(builder_.binary(Op::Less, index, end), [&] {
    const size_t outer = cleanups_.size();
    body(index);
    popCleanups(outer);
    builder_.store(counter, builder_.binary(Op::Add, index, builder_.size(1)));
    builder_.jump(test);
  });
}

void FunctionLowering::choose(const AbstractConditionalOperator* expression,
                              llvm::function_ref<void(const Expr*)> arm) {
  if (const auto* shared = dyn_cast<BinaryConditionalOperator>(expression)) {
    const Register common = cppArgument(shared->getCommon()).value;
    sharedValues_[shared->getOpaqueValue()] = common;
  }
  if (const std::optional<bool> known = knownTruth(expression->getCond()))
    return arm(*known ? expression->getTrueExpr() : expression->getFalseExpr());
  branchToArms(expression, [&](const Expr* chosen) {
    return chosen->getType()->isVoidType() ? discard(chosen) : arm(chosen);
  });
}

bool FunctionLowering::cppInitialize(const Object& target, const Expr* initializer, bool isZeroed) {
  const auto here = at(initializer);
  const auto* whole = dyn_cast<ExprWithCleanups>(initializer);
  if (whole && (unit_.profile().storesBeforeCleanups || types_.isAggregate(target.type))) {
    fullExpression(whole, [&] { initialize(target, whole->getSubExpr(), isZeroed); });
  } else if (const Expr* inner = unwrapped(initializer)) {
    const auto inside = inWrapper(initializer);
    initialize(target, inner, isZeroed);
  } else if (target.type->isReferenceType()) {
    store(target, referenceTo(initializer));
  } else if (target.type->isMemberDataPointerType() && isZero(initializer)) {
    store(target, builder_.constant(offsetType, -1));
  } else if (isZero(initializer) && target.type->isRecordType()) {
    if (!isZeroed) builder_.zeroBytes(target.address, types_.dataSize(target.type));
  } else {
    return types_.isAggregate(target.type) && initializeObject(target, initializer, isZeroed);
  }
  return true;
}

bool FunctionLowering::initializeObject(const Object& target, const Expr* initializer,
                                        bool isZeroed) {
  const QualType element = context_.getBaseElementType(target.type);
  if (const auto* bound = dyn_cast<CXXBindTemporaryExpr>(initializer)) {
    initialize(target, bound->getSubExpr(), isZeroed);
  } else if (const auto* construction = dyn_cast<CXXConstructExpr>(initializer)) {
    if (!target.type->isArrayType()) return construct(target.address, construction, {}), true;
    initializeElements(target.address, element, {}, construction,
                       builder_.size(elementCount(target.type)));
  } else if (const auto* list = dyn_cast<InitListExpr>(initializer)) {
    if (list->isTransparent() || list->isStringLiteralInit())
      return initialize(target, list->getInit(0), isZeroed), true;
    if (!target.type->isRecordType() && !target.type->isArrayType()) return false;
    initializeFromList(target, list->inits(), list->getArrayFiller(),
                       list->getInitializedFieldInUnion(), isZeroed);
  } else if (const auto* parentheses = dyn_cast<CXXParenListInitExpr>(initializer)) {
    initializeFromList(target, parentheses->getInitExprs(), parentheses->getArrayFiller(),
                       parentheses->getInitializedFieldInUnion(), isZeroed);
  } else if (const auto* lambda = dyn_cast<LambdaExpr>(initializer)) {
    for (const auto& [field, captured] :
         llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits()))
      if (captured) initialize(fieldOf(target.address, field), captured, false);
  } else if (const auto* standard = dyn_cast<CXXStdInitializerListExpr>(initializer)) {
    initializeList(target.address, standard);
  } else if (const auto* loop = dyn_cast<ArrayInitLoopExpr>(initializer)) {
    const Register source = referenceTo(loop->getCommonExpr()->getSourceExpr());
    sharedValues_[loop->getCommonExpr()] = source;
    const QualType row = loop->getSubExpr()->getType();
    repeat(builder_.size(0), builder_.size(loop->getArraySize().getZExtValue()),
           [&](Register index) {
             const llvm::SaveAndRestore current(arrayIndex_, index);
             initialize(objectAt(advance(target.address, row, index, false), row),
                        loop->getSubExpr(), false);
           });
  } else if (const auto* choice = dyn_cast<AbstractConditionalOperator>(initializer);
             choice && target.type->isRecordType()) {
    choose(choice, [&](const Expr* arm) { initialize(target, arm, isZeroed); });
  } else if (const auto* pair = dyn_cast<BinaryOperator>(initializer); pair && pair->isCommaOp()) {
    discard(pair->getLHS());
    initialize(target, pair->getRHS(), isZeroed);
  } else if (pair && pair->getOpcode() == BO_Cmp) {
    compareThreeWays(target.address, pair);
  } else if (const auto* cast = dyn_cast<CastExpr>(initializer);
             cast && cast->getSubExpr()->isPRValue() &&
             llvm::is_contained({CK_NoOp, CK_ConstructorConversion, CK_UserDefinedConversion},
                                cast->getCastKind())) {
    initialize(target, cast->getSubExpr(), isZeroed);
  } else if (isa<CXXScalarValueInitExpr>(initializer)) {
    builder_.zeroBytes(target.address, types_.size(target.type));
  } else {
    return false;
  }
  return true;
}

void FunctionLowering::initializeFromList(const Object& target, ArrayRef<Expr*> parts,
                                          const Expr* filler, const FieldDecl* unionMember,
                                          bool isZeroed) {
  if (!isZeroed) builder_.zeroBytes(target.address, types_.dataSize(target.type));
  if (const ConstantArrayType* array = context_.getAsConstantArrayType(target.type))
    return initializeElements(target.address, array->getElementType(), parts, filler,
                              builder_.size(array->getZExtSize()));
  const CXXRecordDecl* record = target.type->getAsCXXRecordDecl();
  if (!record) return;
  const auto initializeNext = [&](const Object& part) {
    const Expr* initializer = parts.front();
    parts = parts.drop_front();
    const llvm::SaveAndRestore self(aggregateThis_, isa_and_nonnull<CXXDefaultInitExpr>(initializer)
                                                        ? target.address
                                                        : aggregateThis_);
    if (initializer) initialize(part, initializer, true);
  };
  for (const CXXBaseSpecifier& base : record->bases()) {
    const CharUnits offset = context_.getASTRecordLayout(record).getBaseClassOffset(
        base.getType()->getAsCXXRecordDecl());
    if (!parts.empty())
      initializeNext(objectAt(offsetBy(target.address, offset.getQuantity()), base.getType()));
  }
  for (const FieldDecl* field : record->fields())
    if (!parts.empty() && (record->isUnion() ? field == unionMember : !field->isUnnamedBitField()))
      initializeNext(fieldOf(target.address, field));
}

/// With `parts`, the memory is zero already.
void FunctionLowering::initializeElements(Register first, QualType element, ArrayRef<Expr*> parts,
                                          const Expr* filler, Register count) {
  for (size_t i = 0; i < parts.size(); ++i)
    if (!isZero(parts[i]))
      initialize(objectAt(builder_.member(first, i * types_.size(element)), element), parts[i],
                 true);
  const auto* construction = dyn_cast_or_null<CXXConstructExpr>(filler);
  if (isZero(filler) || (construction && construction->getConstructor()->isTrivial() &&
                         !construction->requiresZeroInitialization()))
    return;
  repeat(builder_.size(parts.size()), count, [&](Register index) {
    initialize(objectAt(advance(first, element, index, false), element), filler, !construction);
  });
}

/// A `std::initializer_list` is the address and the length of an array.
void FunctionLowering::initializeList(Register address,
                                      const CXXStdInitializerListExpr* expression) {
  const Expr* array = expression->getSubExpr();
  builder_.store(address, referenceTo(array));
  builder_.store(builder_.member(address, sizeof(void*)),
                 builder_.size(context_.getAsConstantArrayType(array->getType())->getZExtSize()));
}

} // namespace breakpath::frontend
