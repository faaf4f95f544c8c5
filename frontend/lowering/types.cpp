#include "frontend/lowering/unit.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/Expr.h>
#include <clang/AST/RecordLayout.h>

namespace breakpath::frontend {
namespace {

using clang::QualType;

/// The System V classes of the two halves of a small aggregate.
struct Classes {
  std::array<ir::Type::Kind, 2> halves{};
  bool isInMemory = false;
  bool hasLongDouble = false;
  bool hasWideVector = false;

  void mark(uint64_t firstBit, uint64_t bits, ir::Type::Kind kind) {
    for (uint64_t half = firstBit / 64; half < 2 && half * 64 < firstBit + bits; ++half)
      if (halves[half] != ir::Type::Integer) halves[half] = kind;
  }

  void add(const clang::ASTContext& context, QualType type, uint64_t firstBit) {
    type = type.getAtomicUnqualifiedType();
    if (type->isIncompleteType()) return;
    const uint64_t bits = context.getTypeSize(type);
    if (bits == 0) return;
    if (type->isMemberFunctionPointerType()) {
      mark(firstBit, bits, ir::Type::Integer);
    } else if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
      if (const auto* derived = dyn_cast<clang::CXXRecordDecl>(record)) {
        for (const clang::CXXBaseSpecifier& base : derived->bases()) {
          const clang::CharUnits offset = context.getASTRecordLayout(derived).getBaseClassOffset(
              base.getType()->getAsCXXRecordDecl());
          add(context, base.getType(), firstBit + context.toBits(offset));
        }
      }
      for (const clang::FieldDecl* field : record->fields()) {
        const uint64_t at = firstBit + context.getFieldOffset(field);
        if (!field->isBitField())
          add(context, field->getType(), at);
        else if (!field->isUnnamedBitField())
          mark(at, field->getBitWidthValue(context), ir::Type::Integer);
      }
    } else if (const QualType part = partOf(context, type); !part.isNull()) {
      for (uint64_t at = 0; at < bits; at += context.getTypeSize(part))
        add(context, part, firstBit + at);
    } else if (firstBit % context.getTypeAlign(type.getCanonicalType()) != 0) {
      isInMemory = true;
    } else if (type->isSpecificBuiltinType(clang::BuiltinType::LongDouble) && bits > 64) {
      hasLongDouble = true;
    } else {
      const bool isFloat = type->isRealFloatingType() || (type->isVectorType() && bits > 32);
      hasWideVector |= isFloat && bits > 64;
      mark(firstBit, bits, isFloat ? ir::Type::Float : ir::Type::Integer);
    }
  }

  static QualType partOf(const clang::ASTContext& context, QualType type) {
    if (const clang::ArrayType* array = context.getAsArrayType(type))
      return array->getElementType();
    const auto* complex = type->getAs<clang::ComplexType>();
    return complex ? complex->getElementType() : QualType();
  }
};

constexpr uint64_t largestInRegisters = 16;

} // namespace

ir::Type Types::scalar(QualType type) const {
  type = type.getAtomicUnqualifiedType();
  if (const auto* enumeration = type->getAs<clang::EnumType>();
      enumeration && context_.getLangOpts().CPlusPlus)
    type = enumeration->getDecl()->getIntegerType();
  if (type->isPointerType() || type->isNullPtrType() || type->isReferenceType()) return pointerType;
  if (type->isMemberDataPointerType()) return offsetType;
  if (type->isBooleanType()) return {ir::Type::Integer, 8, false};
  if (type->isIntegerType()) {
    const unsigned bits = context_.getIntWidth(type);
    if (bits < 8 || bits > 128 || !llvm::isPowerOf2_32(bits)) return {};
    return {ir::Type::Integer, static_cast<uint8_t>(bits),
            type->isSignedIntegerOrEnumerationType()};
  }
  if (type->isRealFloatingType()) {
    const unsigned bits = llvm::APFloat::getSizeInBits(context_.getFloatTypeSemantics(type));
    if (bits == 32 || bits == 64 || bits == 80)
      return {ir::Type::Float, static_cast<uint8_t>(bits), false};
  }
  return {};
}

bool Types::isAggregate(QualType type) const {
  return !type->isVoidType() && scalar(type).kind == ir::Type::Void;
}

ir::Type Types::inRegister(QualType type) const {
  return isAggregate(type) ? pointerType : scalar(type);
}

uint64_t Types::size(QualType type) const {
  if (type->isIncompleteType() || type->isFunctionType() || !type->isConstantSizeType()) return 0;
  return context_.getTypeSizeInChars(type).getQuantity();
}

std::string Types::name(QualType type) const {
  clang::PrintingPolicy policy = context_.getPrintingPolicy();
  policy.AnonymousTagLocations = false;
  return type.getAsString(policy);
}

unsigned Types::precisionInGcc(const clang::Expr* expression) const {
  expression = expression->IgnoreParens();
  const unsigned own = scalar(expression->getType()).bits;
  if (own <= intType.bits) return intType.bits;
  if (const clang::FieldDecl* field = expression->getSourceBitField())
    return field->getBitWidthValue(context_);
  if (const auto* cast = dyn_cast<clang::ImplicitCastExpr>(expression);
      cast && cast->getCastKind() == clang::CK_IntegralCast)
    return precisionInGcc(cast->getSubExpr());
  if (const auto* single = dyn_cast<clang::UnaryOperator>(expression);
      single && (single->isArithmeticOp() || single->isIncrementDecrementOp()))
    return precisionInGcc(single->getSubExpr());
  const auto* pair = dyn_cast<clang::BinaryOperator>(expression);
  if (!pair || pair->isAssignmentOp() || pair->isCommaOp()) return own;
  if (pair->isShiftOp()) return precisionInGcc(pair->getLHS());
  const unsigned right = precisionInGcc(pair->getRHS());
  return right == own ? own : std::max(precisionInGcc(pair->getLHS()), right);
}

ir::Passing Types::passing(QualType type) const {
  if (!isAggregate(type)) return {.type = scalar(type), .isBoolean = type->isBooleanType()};
  if (isIndirect(type)) return {.type = pointerType};
  ir::Passing passing{.type = pointerType, .aggregateSize = size(type)};
  if (passing.aggregateSize == 0) return {};
  if (passing.aggregateSize > largestInRegisters) return passing;
  Classes classes;
  classes.add(context_, type, 0);
  if (classes.isInMemory || classes.hasLongDouble) return passing;
  // An empty class has a byte, but nothing in it.
  if (type->getAsCXXRecordDecl() && classes.halves == decltype(classes.halves){}) return {};
  passing.registers = classes.halves;
  return passing;
}

ir::Passing Types::result(QualType type) const {
  return isIndirect(type) ? ir::Passing{} : passing(type);
}

bool Types::isIndirect(QualType type) const {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record && record->hasDefinition() && !record->canPassInRegisters();
}

uint64_t Types::dataSize(QualType type) const {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record) return size(type);
  return record->isEmpty() ? 0 : context_.getTypeInfoDataSizeInChars(type).Width.getQuantity();
}

bool Types::travelsOddly(QualType type, bool asResult) const {
  if (!isAggregate(type) || isIndirect(type)) return false;
  if (size(type) > largestInRegisters)
    return type->isVectorType() || (asResult && type->isAnyComplexType());
  Classes classes;
  classes.add(context_, type, 0);
  return !classes.isInMemory && (classes.hasWideVector || (asResult && classes.hasLongDouble));
}

} // namespace breakpath::frontend
