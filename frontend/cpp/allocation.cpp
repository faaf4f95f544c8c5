// `new` and `delete`. An array whose elements need destroying has their number just before it.
#include "frontend/lowering/function.h"

namespace breakpath::frontend {

using namespace clang;

uint64_t FunctionLowering::cookieSize(QualType element, bool deleteWantsSize) const {
  if (!deleteWantsSize && !element.isDestructedType()) return 0;
  return std::max<uint64_t>(sizeof(size_t), context_.getTypeAlignInChars(element).getQuantity());
}

/// For a size that overflows, GCC throws, and Clang asks for more than can be had.
Register FunctionLowering::arraySize(Register count, uint64_t element, uint64_t cookie) {
  const Register size = builder_.newRegister(sizeType);
  const Register bytes = builder_.binary(Op::Multiply, count, builder_.size(element));
  builder_.copy(size, builder_.binary(Op::Add, bytes, builder_.size(cookie)));
  const uint64_t most = (INT64_MAX - cookie) / std::max<uint64_t>(element, 1);
  const std::optional<__int128> known = builder_.integerIn(count);
  if ((known && *known <= most) || (element == 1 && cookie == 0)) return size;
  builder_.onlyIf(builder_.binary(Op::Less, builder_.size(most), count), [&] {
    if (unit_.profile().throwsOnArrayOverflow)
      callRuntime("__cxa_throw_bad_array_new_length", {}, {}, true);
    builder_.copy(size, builder_.size(UINT64_MAX));
  });
  return size;
}

Register FunctionLowering::newExpression(const CXXNewExpr* expression) {
  const QualType type = expression->getAllocatedType();
  const FunctionDecl* allocator = expression->getOperatorNew();
  const bool isInPlace = allocator->isReservedGlobalPlacementOperator();
  const std::optional<const Expr*> length = expression->getArraySize();
  const Register count = length ? valueAs(*length, sizeType) : none;
  const uint64_t cookie =
      length && !isInPlace ? cookieSize(type, expression->doesUsualArrayDeleteWantSize()) : 0;
  const Register size = length ? arraySize(count, types_.size(type), cookie) : sizeOf(type);

  std::vector<const Expr*> given(expression->placement_arg_begin(),
                                 expression->placement_arg_end());
  std::vector<ir::Argument> arguments =
      cppArguments(given, unit_.profile().evaluatesLastArgumentFirst);
  Register block = isInPlace ? arguments.front().value : none;
  if (!isInPlace) {
    if (expression->passAlignment())
      arguments.insert(
          arguments.begin(),
          {builder_.size(context_.getTypeAlignInChars(type).getQuantity()), {.type = sizeType}});
    arguments.insert(arguments.begin(), {size, {.type = sizeType}});
    block = finishCall({.callee = unit_.function(allocator), .arguments = std::move(arguments)},
                       context_.VoidPtrTy, {}, mayThrow(allocator));
  }

  const auto make = [&] {
    const Register address = offsetBy(block, static_cast<int64_t>(cookie));
    if (cookie != 0) {
      const Register elements =
          builder_.binary(Op::Multiply, count, builder_.size(elementCount(type)));
      builder_.store(builder_.member(block, cookie - sizeof(size_t)), elements);
    }
    const FunctionDecl* release = expression->getOperatorDelete();
    if (!release || !given.empty() || !expression->hasInitializer())
      return initializeNew(expression, address, count), address;

    // The temporaries of the initializer outlive this cleanup, so it is switched off and not
    // popped.
    const Register isPending = builder_.newRegister(conditionType);
    builder_.copy(isPending, builder_.constant(conditionType, 1));
    const size_t outer = cleanups_.size();
    const auto undo = [=, this] {
      builder_.onlyIf(isPending, [&] { callDelete(release, block, size, type); });
    };
    cleanups_.push_back({.run = undo, .onlyOnThrow = true});
    initializeNew(expression, address, count);
    builder_.copy(isPending, builder_.constant(conditionType, 0));
    if (cleanups_.size() == outer + 1) popCleanups(outer);
    return address;
  };
  return expression->shouldNullCheckAllocation() ? unlessNull(block, make) : make();
}

void FunctionLowering::initializeNew(const CXXNewExpr* expression, Register address,
                                     Register count) {
  const QualType type = expression->getAllocatedType();
  const Expr* initializer = expression->getInitializer();
  if (!initializer) return;
  if (count == none) return initialize(objectAt(address, type), initializer, false);

  if (const auto* construction = dyn_cast<CXXConstructExpr>(initializer)) {
    const Register elements =
        builder_.binary(Op::Multiply, count, builder_.size(elementCount(type)));
    return initializeElements(address, context_.getBaseElementType(type), {}, construction,
                              elements);
  }
  const Register bytes = builder_.binary(Op::Multiply, count, sizeOf(type));
  callRuntime("__breakpath_clear", {address, bytes});
  const auto* list = dyn_cast<InitListExpr>(initializer);
  if (list && !list->isStringLiteralInit())
    return initializeElements(address, type, list->inits(), list->getArrayFiller(), count);
  if (const auto* parentheses = dyn_cast<CXXParenListInitExpr>(initializer))
    return initializeElements(address, type, parentheses->getInitExprs(),
                              parentheses->getArrayFiller(), count);
  const Expr* text = (list ? list->getInit(0) : initializer)->IgnoreParenImpCasts();
  if (isa<StringLiteral>(text)) initialize(objectAt(address, text->getType()), text, true);
}

void FunctionLowering::callDelete(const FunctionDecl* function, Register address, Register size,
                                  QualType type) {
  ir::Call call{.callee = unit_.function(function),
                .arguments = {{address, {.type = pointerType}}}};
  for (const ParmVarDecl* parameter : function->parameters().drop_front()) {
    const Register given = parameter->getType()->isAlignValT()
                               ? builder_.size(context_.getTypeAlignInChars(type).getQuantity())
                               : size;
    call.arguments.push_back({given, {.type = sizeType}});
  }
  finishCall(std::move(call), context_.VoidTy, {}, false);
}

void FunctionLowering::deleteExpression(const CXXDeleteExpr* expression) {
  const QualType type = context_.getBaseElementType(expression->getDestroyedType());
  const CXXRecordDecl* record = type->isIncompleteType() ? nullptr : type->getAsCXXRecordDecl();
  const CXXDestructorDecl* destructor =
      record && !record->hasTrivialDestructor() ? record->getDestructor() : nullptr;
  const Register address = value(expression->getArgument());
  builder_.onlyIf(builder_.binary(Op::NotEqual, address, builder_.null()), [&] {
    const uint64_t cookie = expression->isArrayForm() && record
                                ? cookieSize(type, expression->doesUsualArrayDeleteWantSize())
                                : 0;
    if (cookie != 0) {
      const Register count =
          builder_.load(sizeType, offsetBy(address, -static_cast<int64_t>(sizeof(size_t))));
      if (destructor) destroyElements(address, type, count);
      const Register bytes = builder_.binary(Op::Multiply, count, sizeOf(type));
      callDelete(expression->getOperatorDelete(), offsetBy(address, -static_cast<int64_t>(cookie)),
                 builder_.binary(Op::Add, bytes, builder_.size(cookie)), type);
    } else if (destructor && destructor->isVirtual()) {
      finishCall({.pointer = virtualFunction(address, {destructor, Dtor_Deleting}),
                  .arguments = {{address, {.type = pointerType}}}},
                 context_.VoidTy, {}, mayThrow(destructor));
    } else {
      if (destructor) callDestructor(address, destructor, {});
      callDelete(expression->getOperatorDelete(), address, sizeOf(type), type);
    }
  });
}

} // namespace breakpath::frontend
