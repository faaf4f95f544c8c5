// Local variables, the lengths of their arrays, and initializers.
#include "frontend/lowering/function.h"

namespace breakpath::frontend {

using namespace clang;

namespace {

bool keepsParts(const Expr* initializer) {
  const auto* list = dyn_cast_or_null<InitListExpr>(initializer);
  if (!list) return isa_and_nonnull<NoInitExpr>(initializer);
  return keepsParts(list->getArrayFiller()) || llvm::any_of(list->inits(), keepsParts);
}

} // namespace

void FunctionLowering::declarations(const DeclStmt* code) {
  for (const Decl* declaration : code->decls()) {
    const auto* declared = dyn_cast<VarDecl>(declaration);
    const auto* alias = dyn_cast<TypedefNameDecl>(declaration);
    if (!declared && !alias) continue;
    // Declarators share their type's text, but statements must not overlap.
    const bool isFirst = declaration == *code->decl_begin();
    const auto here =
        at({isFirst ? code->getBeginLoc() : declaration->getLocation(), declaration->getEndLoc()},
           declaration->getLocation());
    if (declared)
      variable(declared);
    else if (alias->getUnderlyingType()->isVariablyModifiedType())
      inStatement([&] { evaluateLengths(alias->getUnderlyingType()); });
  }
}

void FunctionLowering::variable(const VarDecl* declaration) {
  if (unit_.isCpp() && !declaration->getType()->isVariableArrayType())
    return cppVariable(declaration);
  const QualType type = declaration->getType();
  const Expr* initializer = declaration->getInit();
  if (!declaration->hasLocalStorage()) {
    findAddressedLabels(initializer);
    if (type->isVariablyModifiedType()) inStatement([&] { evaluateLengths(type); });
    return;
  }
  const ir::LocalId local = addLocal(declaration);
  if (initializer || type->isVariablyModifiedType()) {
    inStatement([&] {
      evaluateLengths(type);
      if (!type->isVariableArrayType()) {
        if (initializer) initialize(variableObject(declaration), initializer, false);
        return;
      }
      const Register size = sizeOf(type);
      const Register block = allocate(size, declaration->getNameAsString());
      builder_.effect({.op = Op::StoreLocal, .type = pointerType, .a = block, .local = local});
      if (isa_and_nonnull<CXXConstructExpr>(initializer))
        return constructVariableArray(declaration, block);
      if (initializer) builder_.native("clearing a variable-length array", {block, size});
    });
  }
  addCleanupAttribute(declaration);
}

void FunctionLowering::addCleanupAttribute(const VarDecl* variable) {
  const FunctionDecl* function = UnitLowering::cleanupOf(variable);
  if (!function) return;
  const auto run = [this, variable, function] {
    ir::Call call{.callee = unit_.function(function),
                  .arguments = {{addressOf(variableObject(variable)), {.type = pointerType}}},
                  .result = types_.passing(function->getReturnType())};
    if (call.result.aggregateSize != 0) call.resultAddress = temporary(function->getReturnType());
    emitCall(std::move(call), Use::Discarded);
  };
  cleanups_.push_back({run, variable, {variable->getLocation(), scopeEnd_}});
}

ir::LocalId FunctionLowering::addLocal(const VarDecl* declaration) {
  const QualType type = declaration->getType();
  const bool varies = type->isVariableArrayType();
  const ir::LocalId id = builder_.addLocal({
      .name = declaration->getNameAsString(),
      .typeName = types_.name(type),
      .size = varies ? pointerType.bits / 8U : types_.size(type),
      .place = unit_.place(declaration->getLocation(), declaration->getLocation()),
      .addressTaken = !varies && (types_.isAggregate(type) || addressed_.contains(declaration)),
      .isVariableLength = varies,
  });
  return locals_[declaration] = id;
}

Register FunctionLowering::allocate(Register size, const std::string& name) {
  return builder_.value(
      {.op = Op::Allocate, .type = pointerType, .a = size, .name = builder_.addName(name)});
}

Register FunctionLowering::temporary(QualType type) {
  return builder_.temporary(types_.size(type), types_.name(type));
}

Register FunctionLowering::snapshot(Register aggregate, QualType type) {
  const Register copy = temporary(type);
  builder_.copyBytes(copy, aggregate, types_.size(type));
  return copy;
}

/// A length is fixed where its type is written, whatever becomes of its operands.
void FunctionLowering::evaluateLengths(QualType type) {
  while (type->isVariablyModifiedType()) {
    const clang::Type* outer = type.getTypePtr();
    if (isa<TypedefType, AutoType>(outer)) return;
    if (const auto* of = dyn_cast<TypeOfExprType>(outer)) return discard(of->getUnderlyingExpr());
    if (const auto* array = dyn_cast<VariableArrayType>(outer);
        array && array->getSizeExpr() && !lengths_.contains(array->getSizeExpr())) {
      const Register length = valueAs(array->getSizeExpr(), sizeType);
      const ir::LocalId local = builder_.addLocal({
          .typeName = "unsigned long",
          .size = sizeType.bits / 8,
          .place = builder_.function().places[builder_.currentPlace()],
      });
      builder_.effect({.op = Op::StoreLocal, .type = sizeType, .a = length, .local = local});
      lengths_[array->getSizeExpr()] = local;
    }

    if (const auto* array = dyn_cast<ArrayType>(outer))
      type = array->getElementType();
    else if (const auto* pointer = dyn_cast<PointerType>(outer))
      type = pointer->getPointeeType();
    else if (const auto* function = dyn_cast<FunctionType>(outer))
      type = function->getReturnType();
    else if (const auto* atomic = dyn_cast<AtomicType>(outer))
      type = atomic->getValueType();
    else if (const QualType inner = type.getSingleStepDesugaredType(context_); inner != type)
      type = inner;
    else
      return;
  }
}

Register FunctionLowering::lengthOf(const VariableArrayType* array) {
  const auto known = lengths_.find(array->getSizeExpr());
  if (known == lengths_.end()) return builder_.native("an array length", {}, sizeType);
  return builder_.value({.op = Op::LoadLocal, .type = sizeType, .local = known->second});
}

Register FunctionLowering::sizeOf(QualType type) {
  const VariableArrayType* array = context_.getAsVariableArrayType(type);
  if (!array) return builder_.size(types_.size(type));
  const Register length = lengthOf(array);
  return builder_.binary(Op::Multiply, length, sizeOf(array->getElementType()));
}

Register FunctionLowering::sizeOfExpression(const UnaryExprOrTypeTraitExpr* expression) {
  if (expression->getKind() != UETT_SizeOf) return native(expression);
  if (expression->isArgumentType())
    evaluateLengths(expression->getArgumentType());
  else
    discard(expression->getArgumentExpr());
  return sizeOf(expression->getTypeOfArgument());
}

Register FunctionLowering::compoundLiteral(const CompoundLiteralExpr* literal) {
  const QualType type = literal->getType();
  evaluateLengths(type);
  const ir::LocalId local = builder_.addLocal({
      .typeName = types_.name(type),
      .size = types_.size(type),
      .place = builder_.function().places[builder_.currentPlace()],
      .addressTaken = true,
  });
  const Register address = builder_.addressOf(local);
  initialize(objectAt(address, type), literal->getInitializer(), false);
  return address;
}

void FunctionLowering::initialize(const Object& target, const Expr* initializer, bool isZeroed) {
  initializer = initializer->IgnoreParens();
  if (unit_.isCpp() && cppInitialize(target, initializer, isZeroed)) return;
  const bool isAggregate = types_.isAggregate(target.type);
  const uint64_t size = types_.size(target.type);
  const auto* list = dyn_cast<InitListExpr>(initializer);

  if (isa<NoInitExpr>(initializer)) return;
  if (isa<ImplicitValueInitExpr>(initializer) || (list && list->getNumInits() == 0)) {
    if (isZeroed) return;
    if (isAggregate) return builder_.zeroBytes(target.address, size);
    return store(target, builder_.constant(types_.scalar(target.type), 0));
  }
  if (list) {
    const QualType first = list->getInit(0) ? list->getInit(0)->getType() : QualType();
    const bool hasOnlyBraces =
        !isAggregate || list->isStringLiteralInit() ||
        (!first.isNull() && context_.hasSameUnqualifiedType(first, list->getType()));
    if (hasOnlyBraces) return initialize(target, list->getInit(0), isZeroed);
    if (!isZeroed) builder_.zeroBytes(target.address, size);
    return initializeParts(target, list, true);
  }
  if (const auto* update = dyn_cast<DesignatedInitUpdateExpr>(initializer)) {
    initialize(target, update->getBase(), isZeroed);
    return initializeParts(target, update->getUpdater(), false);
  }
  if (const auto* text = dyn_cast<StringLiteral>(initializer)) {
    const uint64_t given = text->getByteLength() + text->getCharByteWidth();
    if (given < size && !isZeroed) builder_.zeroBytes(target.address, size);
    return builder_.copyBytes(target.address, stringAddress(text), std::min(given, size));
  }
  if (const auto* called = dyn_cast<CallExpr>(initializer); called && isAggregate) {
    const auto here = at(called);
    const Register result = call(called, {.into = target.address});
    if (result != target.address) store(target, result);
    return;
  }
  store(target, value(initializer));
}

void FunctionLowering::initializeParts(const Object& target, const InitListExpr* list,
                                       bool isZeroed) {
  const auto initializePart = [&](const Expr* initializer, auto findPart) {
    if (!initializer || isa<NoInitExpr>(initializer)) return;
    if (isZeroed && isa<ImplicitValueInitExpr>(initializer)) return;
    const auto here = at(initializer);
    // An update keeps what it does not name, at any depth.
    if (const auto* inner = dyn_cast<InitListExpr>(initializer);
        inner && !isZeroed && keepsParts(inner))
      return initializeParts(findPart(), inner, false);
    initialize(findPart(), initializer, isZeroed);
  };

  if (const RecordDecl* record = list->getType()->getAsRecordDecl()) {
    unsigned next = 0;
    for (const FieldDecl* field : record->fields()) {
      if (next == list->getNumInits()) break;
      if (record->isUnion() ? field != list->getInitializedFieldInUnion()
                            : field->isUnnamedBitField())
        continue;
      initializePart(list->getInit(next++), [&] { return fieldOf(target.address, field); });
    }
    return;
  }
  // The elements of an array or a vector, or the two parts of a complex number.
  uint64_t offset = 0;
  const ArrayType* array = context_.getAsArrayType(list->getType());
  for (const Expr* initializer : list->inits()) {
    const QualType element = array ? array->getElementType() : initializer->getType();
    initializePart(initializer,
                   [&] { return objectAt(builder_.member(target.address, offset), element); });
    offset += types_.size(element);
  }
}

} // namespace breakpath::frontend
