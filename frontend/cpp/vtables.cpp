// Vtable pointers, and the casts that move a pointer within an object. The tables themselves are
// read from the process.
#include "frontend/lowering/function.h"

#include <clang/AST/RecordLayout.h>
#include <clang/AST/VTTBuilder.h>
#include <clang/AST/VTableBuilder.h>

namespace breakpath::frontend {

using namespace clang;

namespace {

constexpr int64_t wordSize = sizeof(void*);
// From where a vtable pointer leads.
constexpr int64_t offsetToTopSlot = -2 * wordSize;
constexpr int64_t typeInfoSlot = -wordSize;

} // namespace

Register FunctionLowering::offsetBy(Register pointer, int64_t bytes) {
  if (bytes >= 0) return bytes == 0 ? pointer : builder_.member(pointer, bytes);
  return offsetBy(pointer, builder_.constant(offsetType, bytes));
}

Register FunctionLowering::offsetBy(Register pointer, Register bytes) {
  // Written as a step backward, which the static pass lets lead anywhere in the object.
  return advance(pointer, context_.CharTy,
                 builder_.unary(Op::Negate, builder_.convert(bytes, sizeType)), true);
}

Register FunctionLowering::offsetByVtable(Register object, int64_t slot) {
  return offsetBy(object,
                  builder_.load(offsetType, offsetBy(builder_.load(pointerType, object), slot)));
}

Register FunctionLowering::toVirtualBase(Register object, const CXXRecordDecl* derived,
                                         const CXXRecordDecl* base) {
  return offsetByVtable(object,
                        unit_.vtables().getVirtualBaseOffsetOffset(derived, base).getQuantity());
}

void FunctionLowering::setVtablePointers() {
  if (!ownClass()->isDynamicClass()) return;
  const ASTRecordLayout& whole = context_.getASTRecordLayout(ownClass());
  llvm::DenseSet<const CXXRecordDecl*> seen;
  const auto visit = [&](const auto& self, BaseSubobject part, const CXXRecordDecl* virtualBase,
                         CharUnits fromVirtualBase, bool isPrimary) -> void {
    if (!isPrimary) setVtablePointer(part, virtualBase, fromVirtualBase);
    const ASTRecordLayout& layout = context_.getASTRecordLayout(part.getBase());
    for (const CXXBaseSpecifier& each : part.getBase()->bases()) {
      const CXXRecordDecl* base = each.getType()->getAsCXXRecordDecl();
      if (!base->isDynamicClass()) continue;
      if (!each.isVirtual()) {
        const CharUnits offset = layout.getBaseClassOffset(base);
        self(self, {base, part.getBaseOffset() + offset}, virtualBase, fromVirtualBase + offset,
             layout.getPrimaryBase() == base);
      } else if (seen.insert(base).second) {
        self(self, {base, whole.getVBaseClassOffset(base)}, base, CharUnits::Zero(), false);
      }
    }
  };
  inImplicitStatement(
      [&] { visit(visit, {ownClass(), CharUnits::Zero()}, nullptr, CharUnits::Zero(), false); });
}

void FunctionLowering::setVtablePointer(BaseSubobject subobject, const CXXRecordDecl* virtualBase,
                                        CharUnits fromVirtualBase) {
  Register table = none;
  if (vtablesLocal_ != none && (virtualBase || subobject.getBase()->getNumVBases() > 0)) {
    const VTTBuilder tables(context_, ownClass(), false);
    const auto index =
        static_cast<int64_t>(tables.getSecondaryVirtualPointerIndices().lookup(subobject));
    table = builder_.load(pointerType, offsetBy(loadLocal(vtablesLocal_), index * wordSize));
  } else {
    const VTableLayout& layout = unit_.vtables().getVTableLayout(ownClass());
    const VTableLayout::AddressPointLocation point = layout.getAddressPoint(subobject);
    const auto index =
        static_cast<int64_t>(layout.getVTableOffset(point.VTableIndex) + point.AddressPointIndex);
    table = offsetBy(builder_.addressOf(unit_.vtable(ownClass())), index * wordSize);
  }
  const Register self = loadLocal(thisLocal_);
  const Register address =
      vtablesLocal_ != none && virtualBase
          ? offsetBy(toVirtualBase(self, ownClass(), virtualBase), fromVirtualBase.getQuantity())
          : offsetBy(self, subobject.getBaseOffset().getQuantity());
  // Compilers leave it out of a destructor that cannot tell.
  if (isa<CXXDestructorDecl>(definition_))
    builder_.storeLoosely(address, table);
  else
    builder_.store(address, table);
}

/// The part of the class's table of vtables that the constructor or destructor of `part` uses.
Register FunctionLowering::vtablesFor(Part part) {
  const Register own = vtablesLocal_ != none ? loadLocal(vtablesLocal_)
                                             : builder_.addressOf(unit_.vtableTable(ownClass()));
  if (!part.base || part.base == ownClass()) return own;
  const bool isDirect = llvm::any_of(ownClass()->bases(), [&](const CXXBaseSpecifier& each) {
    return !each.isVirtual() && each.getType()->getAsCXXRecordDecl() == part.base;
  });
  const ASTRecordLayout& layout = context_.getASTRecordLayout(ownClass());
  const BaseSubobject subobject(part.base, isDirect ? layout.getBaseClassOffset(part.base)
                                                    : layout.getVBaseClassOffset(part.base));
  const VTTBuilder tables(context_, ownClass(), false);
  return offsetBy(own,
                  static_cast<int64_t>(tables.getSubVTTIndices().lookup(subobject)) * wordSize);
}

Register FunctionLowering::unlessNull(Register pointer, llvm::function_ref<Register()> adjust) {
  const Register result = builder_.newRegister(pointerType);
  builder_.copy(result, pointer);
  builder_.onlyIf(builder_.binary(Op::NotEqual, pointer, builder_.null()),
                  [&] { builder_.copy(result, adjust()); });
  return result;
}

/// Between a class and its base, of a pointer or of an object's address.
Register FunctionLowering::classCast(const CastExpr* expression) {
  const Expr* operand = expression->getSubExpr();
  const bool isPointer = expression->getType()->isPointerType();
  const bool goesDown = expression->getCastKind() == CK_BaseToDerived;
  const Register from = isPointer ? value(operand) : addressOf(object(operand));
  const QualType derivedType = goesDown ? expression->getType() : operand->getType();
  const CXXRecordDecl* derived =
      (isPointer ? derivedType->getPointeeType() : derivedType)->getAsCXXRecordDecl();

  // Only the first step of a path can be virtual.
  const CXXRecordDecl* virtualBase = nullptr;
  const CXXRecordDecl* reached = derived;
  int64_t offset = 0;
  for (const CXXBaseSpecifier* step : expression->path()) {
    const CXXRecordDecl* base = step->getType()->getAsCXXRecordDecl();
    if (step->isVirtual())
      virtualBase = base;
    else
      offset += context_.getASTRecordLayout(reached).getBaseClassOffset(base).getQuantity();
    reached = base;
  }
  const auto adjust = [&] {
    return offsetBy(virtualBase ? toVirtualBase(from, derived, virtualBase) : from,
                    goesDown ? -offset : offset);
  };
  const bool mayBeNull = isPointer && expression->getCastKind() != CK_UncheckedDerivedToBase &&
                         !isa<CXXThisExpr>(operand->IgnoreParenImpCasts());
  return mayBeNull && (virtualBase || offset != 0) ? unlessNull(from, adjust) : adjust();
}

Register FunctionLowering::dynamicCast(const CXXDynamicCastExpr* expression) {
  const Expr* operand = expression->getSubExpr();
  const bool isPointer = expression->getType()->isPointerType();
  const Register from = isPointer ? value(operand) : referenceTo(operand);
  const auto infoOf = [&](const Expr* each) {
    return builder_.addressOf(
        unit_.typeInfo(isPointer ? each->getType()->getPointeeType() : each->getType()));
  };
  const auto search = [&] {
    if (expression->getType()->isVoidPointerType()) return offsetByVtable(from, offsetToTopSlot);
    return callRuntime("__dynamic_cast", {from, infoOf(operand), infoOf(expression)}, pointerType);
  };
  if (isPointer) return unlessNull(from, search);
  const Register result = search();
  builder_.onlyIf(builder_.binary(Op::Equal, result, builder_.null()),
                  [&] { callRuntime("__cxa_bad_cast", {}, {}, true); });
  return result;
}

Register FunctionLowering::typeOf(const CXXTypeidExpr* expression) {
  if (!expression->isPotentiallyEvaluated()) {
    const QualType type = expression->isTypeOperand() ? expression->getTypeOperand(context_)
                                                      : expression->getExprOperand()->getType();
    return builder_.addressOf(unit_.typeInfo(type));
  }
  const Register subject = referenceTo(expression->getExprOperand());
  builder_.onlyIf(builder_.binary(Op::Equal, subject, builder_.null()),
                  [&] { callRuntime("__cxa_bad_typeid", {}, {}, true); });
  return builder_.load(pointerType, offsetBy(builder_.load(pointerType, subject), typeInfoSlot));
}

} // namespace breakpath::frontend
