// Constructors and destructors: how they are called, and what they do besides their bodies.
#include "frontend/lowering/function.h"

#include <clang/AST/RecordLayout.h>

namespace breakpath::frontend {

using namespace clang;

namespace {

const CXXRecordDecl* classOf(const CXXBaseSpecifier& base) {
  return base.getType()->getAsCXXRecordDecl();
}

} // namespace

const CXXRecordDecl* FunctionLowering::ownClass() const {
  return cast<CXXMethodDecl>(definition_)->getParent();
}

bool FunctionLowering::isCompleteVariant() const {
  if (isa<CXXConstructorDecl>(definition_))
    return origin_.declaration.getCtorType() == Ctor_Complete;
  return origin_.declaration.getDtorType() != Dtor_Base;
}

/// Only the function for a whole object asks for a virtual base, so its offset is known.
Register FunctionLowering::ownBase(const CXXRecordDecl* base, bool isVirtual) {
  const ASTRecordLayout& layout = context_.getASTRecordLayout(ownClass());
  const CharUnits offset =
      isVirtual ? layout.getVBaseClassOffset(base) : layout.getBaseClassOffset(base);
  return offsetBy(loadLocal(thisLocal_), offset.getQuantity());
}

void FunctionLowering::construct(Register address, const CXXConstructExpr* expression, Part part) {
  const CXXConstructorDecl* constructor = expression->getConstructor();
  const QualType type = context_.getRecordType(constructor->getParent());
  if (expression->isElidable() && context_.getLangOpts().ElideConstructors) {
    const Expr* source = expression->getArg(0)->IgnoreParenImpCasts();
    if (source->isPRValue() && context_.hasSameUnqualifiedType(source->getType(), type))
      return initialize(objectAt(address, type), source, false);
  }
  if (expression->requiresZeroInitialization() && !constructor->getParent()->isEmpty()) {
    const ASTRecordLayout& layout = context_.getASTRecordLayout(constructor->getParent());
    builder_.zeroBytes(
        address, (part.base ? layout.getNonVirtualSize() : layout.getDataSize()).getQuantity());
  }
  if (constructor->isTrivial() ||
      (constructor->isDefaulted() && constructor->getParent()->isUnion() &&
       constructor->isCopyOrMoveConstructor())) {
    if (!constructor->isDefaultConstructor())
      builder_.copyBytes(address, referenceTo(expression->getArg(0)), types_.dataSize(type));
    return;
  }
  const bool isReversed =
      unit_.profile().evaluatesLastArgumentFirst && !expression->isListInitialization();
  callConstructor(address, constructor,
                  cppArguments({expression->getArgs(), expression->getNumArgs()}, isReversed),
                  part);
}

void FunctionLowering::callConstructor(Register address, const CXXConstructorDecl* constructor,
                                       std::vector<ir::Argument> arguments, Part part) {
  const bool isWhole = !part.base && (!part.isDelegated || isCompleteVariant());
  if (!isWhole && constructor->getParent()->getNumVBases() > 0)
    arguments.insert(arguments.begin(), {vtablesFor(part), {.type = pointerType}});
  arguments.insert(arguments.begin(), {address, {.type = pointerType}});
  finishCall({.callee = unit_.cppFunction({constructor, isWhole ? Ctor_Complete : Ctor_Base}),
              .arguments = std::move(arguments)},
             context_.VoidTy, {}, mayThrow(constructor));
}

void FunctionLowering::destroy(Register address, QualType type) {
  if (!type.isDestructedType()) return;
  if (!type->isArrayType())
    return callDestructor(address, type->getAsCXXRecordDecl()->getDestructor(), {});
  const QualType element = context_.getBaseElementType(type);
  const Register bytes = sizeOf(type);
  destroyElements(address, element, builder_.binary(Op::Divide, bytes, sizeOf(element)));
}

void FunctionLowering::destroyElements(Register first, QualType element, Register count) {
  const Register last =
      advance(first, element, builder_.binary(Op::Subtract, count, builder_.size(1)), false);
  repeat(builder_.size(0), count,
         [&](Register index) { destroy(advance(last, element, index, true), element); });
}

void FunctionLowering::callDestructor(Register address, const CXXDestructorDecl* destructor,
                                      Part part) {
  ir::Call call{.callee = unit_.cppFunction({destructor, part.base ? Dtor_Base : Dtor_Complete}),
                .arguments = {{address, {.type = pointerType}}}};
  if (part.base && destructor->getParent()->getNumVBases() > 0)
    call.arguments.push_back({vtablesFor(part), {.type = pointerType}});
  finishCall(std::move(call), context_.VoidTy, {}, mayThrow(destructor));
}

void FunctionLowering::constructorPrologue(const CXXConstructorDecl* constructor) {
  const auto isBase = [](const CXXCtorInitializer* each) { return each->isBaseInitializer(); };
  const auto* const firstMember =
      std::find_if_not(constructor->init_begin(), constructor->init_end(), isBase);
  const auto run = [&](const CXXCtorInitializer* initializer) {
    if (initializer->isBaseInitializer() && initializer->isBaseVirtual() && !isCompleteVariant())
      return;
    inImplicitStatement([&] { initializeMember(initializer); });
  };
  std::for_each(constructor->init_begin(), firstMember, run);
  if (!constructor->isDelegatingConstructor()) setVtablePointers();
  std::for_each(firstMember, constructor->init_end(), run);
}

/// Or a base. It is destroyed again if an exception leaves the constructor.
void FunctionLowering::initializeMember(const CXXCtorInitializer* initializer) {
  const Expr* source = initializer->getInit();
  if (initializer->isAnyMemberInitializer()) {
    const auto find = [=, this] {
      if (!initializer->isIndirectMemberInitializer())
        return fieldOf(loadLocal(thisLocal_), initializer->getMember());
      Object field = objectAt(loadLocal(thisLocal_), {});
      for (const NamedDecl* step : initializer->getIndirectMember()->chain())
        field = fieldOf(field.address, cast<FieldDecl>(step));
      return field;
    };
    const QualType type = initializer->getAnyMember()->getType();
    initialize(find(), source, false);
    if (type.isDestructedType() && !initializer->getAnyMember()->getParent()->isUnion())
      cleanups_.push_back(
          {.run = [=, this] { destroy(find().address, type); }, .onlyOnThrow = true});
    return;
  }

  const CXXRecordDecl* base = initializer->isBaseInitializer()
                                  ? initializer->getBaseClass()->getAsCXXRecordDecl()
                                  : nullptr;
  const Part part{base, !base};
  const auto find = [=, this] {
    return base ? ownBase(base, initializer->isBaseVirtual()) : loadLocal(thisLocal_);
  };
  const auto make = [&](const Expr* made) {
    while (const auto* bound = dyn_cast<CXXBindTemporaryExpr>(made)) made = bound->getSubExpr();
    if (const auto* construction = dyn_cast<CXXConstructExpr>(made))
      return construct(find(), construction, part);
    const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(made);
    if (!inherited) return initialize(objectAt(find(), made->getType()), made, false);
    std::vector<ir::Argument> arguments;
    for (const ParmVarDecl* parameter : definition_->parameters())
      arguments.push_back({load(variableObject(parameter)), types_.passing(parameter->getType())});
    callConstructor(find(), inherited->getConstructor(), std::move(arguments), part);
  };
  if (const auto* whole = dyn_cast<ExprWithCleanups>(source))
    fullExpression(whole, [&] { make(whole->getSubExpr()); });
  else
    make(source);
  const CXXRecordDecl* made = base ? base : ownClass();
  if (!made->hasTrivialDestructor())
    cleanups_.push_back(
        {.run = [=, this] { callDestructor(find(), made->getDestructor(), {base}); },
         .onlyOnThrow = true});
}

/// The members and bases are destroyed as if they were locals around the body.
void FunctionLowering::destructorPrologue(const CXXDestructorDecl* destructor) {
  const auto addBase = [&](const CXXRecordDecl* base, bool isVirtual) {
    if (!base->hasTrivialDestructor())
      cleanups_.push_back(
          {[=, this] { callDestructor(ownBase(base, isVirtual), base->getDestructor(), {base}); }});
  };
  if (isCompleteVariant()) {
    for (const CXXBaseSpecifier& base : ownClass()->vbases()) addBase(classOf(base), true);
    if (!unit_.profile().copiesBaseDestructor)
      return inImplicitStatement(
          [&] { callDestructor(loadLocal(thisLocal_), destructor, {ownClass()}); });
  }
  setVtablePointers();
  if (ownClass()->isUnion()) return;
  for (const CXXBaseSpecifier& base : ownClass()->bases())
    if (!base.isVirtual()) addBase(classOf(base), false);
  for (const FieldDecl* field : ownClass()->fields())
    if (field->getType().isDestructedType() && !field->isAnonymousStructOrUnion())
      cleanups_.push_back({[=, this] {
        destroy(fieldOf(loadLocal(thisLocal_), field).address, field->getType());
      }});
}

void FunctionLowering::deletingDestructor(const CXXDestructorDecl* destructor) {
  inImplicitStatement([&] {
    const QualType type = context_.getRecordType(ownClass());
    callDestructor(loadLocal(thisLocal_), destructor, {});
    if (const FunctionDecl* release = destructor->getOperatorDelete())
      callDelete(release, loadLocal(thisLocal_), sizeOf(type), type);
    else
      builder_.native("a deleting destructor", {loadLocal(thisLocal_)});
  });
}

} // namespace breakpath::frontend
