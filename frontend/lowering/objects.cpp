// Expressions that name an object, and those that read or change one.
#include "frontend/lowering/function.h"

namespace breakpath::frontend {

using namespace clang;

namespace {

bool isLast(const FieldDecl* field) {
  const RecordDecl::field_iterator self{DeclContext::decl_iterator(const_cast<FieldDecl*>(field))};
  return std::next(self) == field->getParent()->field_end();
}

/// Whether it is a variable, or a part of one that no pointer or union leads to.
bool hasDeclaredType(const Expr* object) {
  object = object->IgnoreParenImpCasts();
  if (const auto* member = dyn_cast<MemberExpr>(object))
    return !member->isArrow() && !member->getBase()->getType()->isUnionType() &&
           hasDeclaredType(member->getBase());
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(object))
    return element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType() &&
           hasDeclaredType(element->getBase());
  const auto* name = dyn_cast<DeclRefExpr>(object);
  return name && !name->getDecl()->getType()->isReferenceType();
}

/// The row that `base` decays from, as `grid[i]` in `grid[i][j]`, or `*row` in `(*row)[j]`.
const Expr* rowBehind(const Expr* base) {
  const Expr* row = base->IgnoreParenImpCasts();
  const auto* unary = dyn_cast<UnaryOperator>(row);
  const bool isElement = isa<ArraySubscriptExpr>(row) || (unary && unary->getOpcode() == UO_Deref);
  return isElement && row->getType()->isArrayType() && !row->getType()->isIncompleteArrayType()
             ? row
             : nullptr;
}

/// Without the conversions that change no bit and that GCC does not count as operations.
const Expr* withoutPointerCasts(const Expr* expression) {
  expression = expression->IgnoreParens();
  const auto* cast = dyn_cast<CastExpr>(expression);
  if (!cast || cast->getType()->isVariablyModifiedType()) return expression;
  const bool changesNothing =
      cast->getCastKind() == CK_NoOp ||
      (cast->getCastKind() == CK_BitCast && cast->getType()->isPointerType());
  return changesNothing ? withoutPointerCasts(cast->getSubExpr()) : expression;
}

} // namespace

FunctionLowering::Object FunctionLowering::object(const Expr* expression) {
  expression = expression->IgnoreParens();
  const auto here = at(expression);
  if (unit_.isCpp())
    if (const std::optional<Object> found = cppObject(expression)) return *found;
  if (const auto* reference = dyn_cast<DeclRefExpr>(expression)) {
    if (const auto* variable = dyn_cast<VarDecl>(reference->getDecl()))
      return variableObject(variable);
  }
  if (const auto* member = dyn_cast<MemberExpr>(expression)) {
    const Expr* base = member->getBase();
    Object field = fieldOf(base->isGLValue() ? addressOf(object(base)) : value(base),
                           cast<FieldDecl>(member->getMemberDecl()));
    field.type = member->getType();
    return field;
  }
  return objectAt(locate(expression), expression->getType());
}

/// A compound literal that is only read need not outlive the statement.
FunctionLowering::Object FunctionLowering::objectToRead(const Expr* expression) {
  const auto* literal = dyn_cast<CompoundLiteralExpr>(expression->IgnoreParens());
  if (!literal) return object(expression);
  const auto here = at(literal);
  evaluateLengths(literal->getType());
  const Object copy = objectAt(temporary(literal->getType()), literal->getType());
  initialize(copy, literal->getInitializer(), false);
  return copy;
}

/// The address of an object that is neither a variable nor a member.
Register FunctionLowering::locate(const Expr* expression) {
  switch (expression->getStmtClass()) {
  case Stmt::DeclRefExprClass:
    if (const auto* function = dyn_cast<FunctionDecl>(cast<DeclRefExpr>(expression)->getDecl()))
      return builder_.addressOf(unit_.addressedFunction(function));
    break;
  case Stmt::ArraySubscriptExprClass: return subscript(cast<ArraySubscriptExpr>(expression));
  case Stmt::StringLiteralClass: return stringAddress(cast<StringLiteral>(expression));
  case Stmt::CompoundLiteralExprClass:
    return compoundLiteral(cast<CompoundLiteralExpr>(expression));
  case Stmt::PredefinedExprClass:
    if (!unit_.profile().hasPlainPrettyFunction)
      return stringAddress(cast<PredefinedExpr>(expression)->getFunctionName());
    return builder_.addressOf(unit_.literal(definition_->getNameAsString() + '\0'));
  case Stmt::UnaryOperatorClass: {
    const auto* operation = cast<UnaryOperator>(expression);
    if (operation->getOpcode() == UO_Deref) return value(operation->getSubExpr());
    if (operation->getOpcode() != UO_Real && operation->getOpcode() != UO_Imag) break;
    const Register number = addressOf(object(operation->getSubExpr()));
    const bool isSecond = operation->getOpcode() == UO_Imag;
    return builder_.member(number, isSecond ? types_.size(operation->getType()) : 0);
  }
  default: break;
  }
  if (expression->isGLValue()) return native(expression);
  const Register result = value(expression);
  if (types_.isAggregate(expression->getType())) return result;
  const Register copy = temporary(expression->getType());
  if (result != none) builder_.store(copy, result);
  return copy;
}

FunctionLowering::Object FunctionLowering::objectAt(Register address, QualType type) const {
  return {.type = type, .place = builder_.currentPlace(), .address = address};
}

FunctionLowering::Object FunctionLowering::variableObject(const VarDecl* declaration) {
  const QualType type = declaration->getType();
  if (declaration->hasGlobalStorage() && declaration->getStorageClass() != SC_Register)
    return objectAt(builder_.addressOf(unit_.global(declaration)), type);
  const auto known = locals_.find(declaration);
  if (known == locals_.end())
    return objectAt(builder_.native("a global register variable", {}, pointerType), type);

  const ir::LocalId id = known->second;
  const ir::Local& local = builder_.function().locals[id];
  if (local.isVariableLength || local.isIndirect)
    return objectAt(builder_.value({.op = Op::LoadLocal, .type = pointerType, .local = id}), type);
  if (local.addressTaken) return objectAt(builder_.addressOf(id), type);
  return {.type = type, .place = builder_.currentPlace(), .variable = declaration};
}

FunctionLowering::Object FunctionLowering::fieldOf(Register record, const FieldDecl* field) {
  const uint64_t bit = context_.getFieldOffset(field);
  Object object = objectAt(builder_.member(record, bit / 8), field->getType());
  if (field->isBitField()) {
    object.bitWidth = field->getBitWidthValue(context_);
    object.firstBit = bit % 8;
  }
  return object;
}

Register FunctionLowering::addressOf(const Object& object) {
  if (!object.variable) return object.address;
  addressed_.insert(object.variable);
  return builder_.addressOf(locals_.lookup(object.variable));
}

Register FunctionLowering::subscript(const ArraySubscriptExpr* expression) {
  const Expr* base = expression->getBase();
  const bool indexFirst = base != expression->getLHS() && !unit_.profile().evaluatesPointerFirst;
  Register index = indexFirst ? offset(expression->getIdx()) : none;
  Register start = base->getType()->isPointerType() ? value(base) : addressOf(object(base));
  // `&grid[0][0]` and `grid[0]` serve to walk the whole array, so only an access is confined.
  const Expr* row =
      onlyTakesAddress_ || expression->getType()->isArrayType() ? nullptr : rowBehind(base);
  if (row) start = confine(start, "", row->getType());
  if (!indexFirst) index = offset(expression->getIdx());
  return advance(start, expression->getType(), index, false);
}

Register FunctionLowering::advance(Register pointer, QualType pointee, Register count,
                                   bool backward) {
  int64_t stride = pointee->isVoidType() || pointee->isFunctionType() ? 1 : types_.size(pointee);
  if (pointee->isVariableArrayType()) {
    count = builder_.convert(count, sizeType);
    count = builder_.binary(Op::Multiply, count, sizeOf(pointee));
    stride = 1;
  }
  return builder_.value({.op = Op::Index,
                         .type = pointerType,
                         .a = pointer,
                         .b = count,
                         .scale = backward ? -stride : stride});
}

Register FunctionLowering::decay(const Expr* array) {
  const Register address = addressOf(object(array));
  const auto* member = dyn_cast<MemberExpr>(array->IgnoreParens());
  if (!member) return address;
  const auto* field = dyn_cast<FieldDecl>(member->getMemberDecl());
  if (!field || field->getType()->isReferenceType()) return address;
  const RecordDecl* record = field->getParent();
  const std::string name = field->getNameAsString();
  if (!record->isUnion() && (!isLast(field) || hasDeclaredType(member) ||
                             (record->isInStdNamespace() && record->getName() == "array")))
    return confine(address, name, field->getType());

  // Programs run past a short last member on purpose, and so do the system's structs.
  constexpr uint64_t mostPlaceholders = 4;
  const ConstantArrayType* type = context_.getAsConstantArrayType(field->getType());
  if (!type || type->getZExtSize() <= mostPlaceholders || unit_.isInSystemHeader(record))
    return address;
  // All members of a union are last.
  if (record->isUnion()) return confine(address, name, field->getType());
  return builder_.value({.op = Op::Narrow,
                         .type = pointerType,
                         .isLoose = true,
                         .a = address,
                         .b = sizeOf(context_.getRecordType(record)),
                         .name = builder_.addName(name),
                         .byteCount = static_cast<int64_t>(types_.size(field->getType()))});
}

Register FunctionLowering::confineToBytes(Register address, const std::string& name,
                                          Register size) {
  return builder_.value({.op = Op::Narrow,
                         .type = pointerType,
                         .a = address,
                         .b = size,
                         .name = builder_.addName(name)});
}

/// A row has no name.
Register FunctionLowering::confine(Register address, const std::string& name, QualType array) {
  if (array->isVariableArrayType()) return confineToBytes(address, name, sizeOf(array));
  const auto size = static_cast<int64_t>(types_.size(array));
  if (size == 0) return address;
  return builder_.value({.op = Op::Narrow,
                         .type = pointerType,
                         .a = address,
                         .name = builder_.addName(name),
                         .byteCount = size});
}

Register FunctionLowering::stringAddress(const StringLiteral* literal) {
  std::string bytes = literal->getBytes().str();
  bytes.append(literal->getCharByteWidth(), '\0');
  return builder_.addressOf(unit_.literal(bytes));
}

Register FunctionLowering::load(const Object& object) {
  const Builder::At here(builder_, object.place);
  const ir::Type type = types_.scalar(object.type);
  if (type.kind == ir::Type::Void) {
    if (object.bitWidth == 0) return object.type->isVoidType() ? none : object.address;
    const Register copy = temporary(object.type);
    builder_.native("a bit-field of type " + types_.name(object.type), {object.address, copy});
    return copy;
  }
  ir::Node node{.op = Op::Load, .type = type, .a = object.address};
  if (object.variable) {
    node.op = Op::LoadLocal;
    node.local = locals_.lookup(object.variable);
  } else if (object.bitWidth != 0) {
    node.op = Op::LoadBits;
    node.bitCount = object.bitWidth;
    node.firstBit = object.firstBit;
  }
  node.isVolatile = object.type.isVolatileQualified();
  const Register loaded = builder_.value(node);
  return object.type.isVolatileQualified() ? builder_.hide(loaded) : loaded;
}

void FunctionLowering::store(const Object& object, Register value) {
  const Builder::At here(builder_, object.place);
  const ir::Type type = types_.scalar(object.type);
  if (type.kind == ir::Type::Void) {
    if (object.bitWidth == 0)
      return builder_.copyBytes(object.address, value, types_.size(object.type));
    builder_.native("a bit-field of type " + types_.name(object.type), {object.address, value});
    return;
  }
  value = builder_.convert(value, type);
  if (object.variable) {
    builder_.effect(
        {.op = Op::StoreLocal, .type = type, .a = value, .local = locals_.lookup(object.variable)});
  } else if (object.bitWidth != 0) {
    builder_.effect({.op = Op::StoreBits,
                     .type = type,
                     .a = object.address,
                     .b = value,
                     .bitCount = object.bitWidth,
                     .firstBit = object.firstBit});
  } else {
    builder_.store(object.address, value);
  }
}

Register FunctionLowering::storeAndYield(const Object& object, Register value, Use use) {
  store(object, value);
  lastAssigned_ = object;
  if (use == Use::Discarded) return none;
  const bool readsBack = object.bitWidth != 0 || types_.isAggregate(object.type);
  return builder_.hide(readsBack ? load(object) : value);
}

Register FunctionLowering::assignment(const BinaryOperator* expression, Use use) {
  std::optional<Object> target;
  const auto findTarget = [&] {
    if (!target) target = object(expression->getLHS());
  };
  const Expr* right = afterCommas(expression->getRHS());
  const Expr* source = withoutPointerCasts(right);
  const auto* read = dyn_cast<ImplicitCastExpr>(source);
  const auto* called = dyn_cast<CallExpr>(source);
  const bool interleaves =
      unit_.profile().interleavesAssignment && !expression->getLHS()->refersToBitField();

  Register assigned = none;
  if (interleaves && called && !folded(called)) {
    const auto here = at(called);
    assigned = call(called, {.beforeCall = findTarget});
  } else if (interleaves && read && read->getCastKind() == CK_LValueToRValue && !folded(read)) {
    const Object origin = objectToRead(read->getSubExpr());
    findTarget();
    assigned = load(origin);
  } else {
    if (unit_.profile().findsStructTargetFirst && expression->getType()->isRecordType())
      findTarget();
    assigned = value(right);
  }
  findTarget();
  return storeAndYield(*target, assigned, use);
}

Register FunctionLowering::compoundAssignment(const CompoundAssignOperator* expression, Use use) {
  const Expr* right = expression->getRHS();
  const QualType type = expression->getLHS()->getType().getAtomicUnqualifiedType();
  if (types_.isAggregate(type) || types_.isAggregate(right->getType()) ||
      types_.isAggregate(expression->getComputationLHSType()))
    return native(expression);

  std::optional<Object> target;
  if (unit_.profile().findsCompoundTargetFirst && !right->HasSideEffects(context_))
    target = object(expression->getLHS());
  const Register operand = type->isPointerType() ? offset(right) : value(right);
  if (!target) target = object(expression->getLHS());
  const Register old = load(*target);
  const BinaryOperatorKind kind =
      BinaryOperator::getOpForCompoundAssignment(expression->getOpcode());
  if (type->isPointerType())
    return storeAndYield(*target, advance(old, type->getPointeeType(), operand, kind == BO_Sub),
                         use);
  const Register left = convert(old, expression->getComputationLHSType());
  return storeAndYield(*target, convert(arithmetic(kind, left, operand), type), use);
}

Register FunctionLowering::increment(const UnaryOperator* expression, Use use) {
  const QualType type = expression->getSubExpr()->getType().getAtomicUnqualifiedType();
  if (types_.isAggregate(type)) return native(expression);
  const Object target = object(expression->getSubExpr());
  const Register old = load(target);
  Register changed = none;
  if (type->isPointerType()) {
    changed = advance(old, type->getPointeeType(), builder_.constant(offsetType, 1),
                      expression->isDecrementOp());
  } else {
    const ir::Type own = types_.scalar(type);
    const ir::Type promoted = own.bits < intType.bits ? intType : own;
    const Register left = builder_.convert(old, promoted);
    const Register one = builder_.constant(own.kind == ir::Type::Float ? intType : promoted, 1);
    changed = convert(builder_.binary(expression->isDecrementOp() ? Op::Subtract : Op::Add, left,
                                      builder_.convert(one, promoted)),
                      type);
  }
  if (expression->isPrefix()) return storeAndYield(target, changed, use);
  store(target, changed);
  return builder_.hide(old);
}

} // namespace breakpath::frontend
