#include "frontend/api/types.h"

#include <clang/AST/CXXInheritance.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/QualTypeNames.h>
#include <clang/Basic/SourceManager.h>

#include <fmt/core.h>

namespace breakpath::frontend::api {

using llvm::dyn_cast;

TypeReader::TypeReader(clang::ASTContext& context, Api& api)
    : context(context), api_(api), policy_(context.getPrintingPolicy()) {
  policy_.SuppressUnwrittenScope = true;
  policy_.AnonymousTagLocations = false;
  // So that a declaration of C is one of C++ too.
  policy_.Bool = true;
  policy_.Restrict = false;
}

std::string TypeReader::nameOf(const clang::NamedDecl& declaration) const {
  if (!context.getLangOpts().CPlusPlus) return declaration.getNameAsString();
  std::string name;
  llvm::raw_string_ostream out(name);
  declaration.printQualifiedName(out, policy_);
  return name;
}

static std::string fileOf(const clang::Decl& declaration) {
  const clang::SourceManager& sources = declaration.getASTContext().getSourceManager();
  const auto file = sources.getFileEntryRefForID(
      sources.getFileID(sources.getExpansionLoc(declaration.getLocation())));
  return file ? file->getFileEntry().tryGetRealPathName().str() : "";
}

std::string TypeReader::keyOf(const clang::FunctionDecl& function) const {
  std::string key = nameOf(function);
  if (context.getLangOpts().CPlusPlus && !function.isExternC())
    key += function.getType().getCanonicalType().getAsString(policy_);
  return function.isExternallyVisible() ? key : key + '@' + fileOf(*function.getCanonicalDecl());
}

std::string TypeReader::keyOf(const clang::RecordDecl& record) const {
  if (!record.getIdentifier() && !record.getTypedefNameForAnonDecl())
    return fmt::format("{}@{}", fileOf(record),
                       context.getSourceManager().getFileOffset(
                           context.getSourceManager().getExpansionLoc(record.getLocation())));
  clang::PrintingPolicy bare = policy_;
  bare.SuppressTagKeyword = true;
  return context.getRecordType(&record).getAsString(bare);
}

std::string TypeReader::keyOf(const clang::FieldDecl& member) const {
  return keyOf(*member.getParent()) + '.' + member.getNameAsString();
}

std::string TypeReader::keyOf(const clang::VarDecl& variable) const {
  const auto* function = dyn_cast<clang::FunctionDecl>(variable.getDeclContext());
  if (!function) return nameOf(variable);
  if (const auto* parameter = dyn_cast<clang::ParmVarDecl>(&variable))
    return fmt::format("{}#{}", keyOf(*function), parameter->getFunctionScopeIndex());
  return fmt::format("{}#{}", keyOf(*function), variable.getNameAsString());
}

void TypeReader::spell(clang::QualType type, Type& result) const {
  type = type.getUnqualifiedType();
  if (context.getLangOpts().CPlusPlus) type = clang::TypeName::getFullyQualifiedType(type, context);
  std::string text;
  llvm::raw_string_ostream out(text);
  type.print(out, policy_, "\n");
  const auto [before, after] = llvm::StringRef(text).split('\n');
  result.before = before;
  result.after = after;
}

void TypeReader::readEnum(const clang::EnumDecl& declaration, Type& result) const {
  result.kind = Type::Enum;
  if (const clang::EnumDecl* definition = declaration.getDefinition())
    for (const clang::EnumConstantDecl* each : definition->enumerators())
      result.enumerators.push_back(
          {nameOf(*each), each->getInitVal().extOrTrunc(64).getSExtValue()});
}

void TypeReader::readMembers(const clang::RecordDecl& declaration, std::vector<Variable>& members) {
  if (const auto* derived = dyn_cast<clang::CXXRecordDecl>(&declaration))
    for (const clang::CXXBaseSpecifier& base : derived->bases())
      if (const clang::RecordDecl* record = base.getType()->getAsRecordDecl())
        readMembers(*record, members);
  for (const clang::FieldDecl* member : declaration.fields()) {
    if (member->isAnonymousStructOrUnion() && !member->getType()->isUnionType() &&
        !declaration.isUnion())
      readMembers(*member->getType()->getAsRecordDecl(), members);
    else if (!member->isUnnamedBitField())
      members.push_back({.name = member->getNameAsString(),
                         .type = read(member->getType()),
                         .key = keyOf(*member),
                         .bits = member->isBitField() ? member->getBitWidthValue(context) : 0});
  }
}

void TypeReader::readRecord(const clang::RecordDecl& declaration, Type& result) {
  result.kind = Type::Record;
  const llvm::StringRef name = declaration.getIdentifier() ? declaration.getName() : "";
  if (name == "_IO_FILE") result.standardName = "FILE";
  if (name == "__va_list_tag") result.standardName = "va_list";
  if (declaration.isInStdNamespace()) result.standardName = name;
  if (!result.standardName.empty()) {
    if (const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(&declaration))
      for (const clang::TemplateArgument& each : instance->getTemplateArgs().asArray()) {
        if (each.getKind() == clang::TemplateArgument::Type)
          result.arguments.push_back(read(each.getAsType()));
        if (each.getKind() == clang::TemplateArgument::Integral)
          result.count = each.getAsIntegral().getLimitedValue();
      }
    return;
  }
  result.record = keyOf(declaration);
  const clang::RecordDecl* definition = declaration.getDefinition();
  if (!definition || definition->isInvalidDecl() || !api_.records.try_emplace(result.record).second)
    return;
  Record record{.isUnion = definition->isUnion(),
                .isInHeader = !context.getSourceManager().isInMainFile(definition->getLocation()),
                .isAggregate = true,
                .isTrivial = true};
  if (const auto* type = dyn_cast<clang::CXXRecordDecl>(definition)) {
    record.isAggregate = type->isAggregate();
    record.isTrivial = type->isTrivial();
    record.isAbstract = type->isAbstract();
    record.hasImplicitConstructor = !type->hasUserDeclaredConstructor();
    if (const clang::CXXDestructorDecl* destructor = type->getDestructor())
      record.hasPublicDestructor = destructor->getAccess() == clang::AS_public;
    type->forallBases([&](const clang::CXXRecordDecl* base) {
      record.bases.insert(keyOf(*base));
      return true;
    });
  }
  if (record.isAggregate) readMembers(*definition, record.members);
  api_.records[result.record] = std::move(record);
}

TypeRef TypeReader::read(clang::QualType type) {
  if (const auto found = known_.find(type.getAsOpaquePtr()); found != known_.end())
    return found->second;
  Type result{.isConst = type.isConstQualified()};
  spell(type, result);
  if (type->isDependentType() || type->isUndeducedType()) return std::make_shared<Type>(result);
  if (type->isObjectType() && !type->isIncompleteType() && type->isConstantSizeType())
    result.size = context.getTypeSizeInChars(type).getQuantity();
  result.isSigned = type->isSignedIntegerOrEnumerationType();
  if (type->isVoidType()) {
    result.kind = Type::Void;
  } else if (type->isBooleanType()) {
    result.kind = Type::Bool;
  } else if (const auto* enumeration = type->getAs<clang::EnumType>()) {
    readEnum(*enumeration->getDecl(), result);
  } else if (type->isIntegerType()) {
    result.kind = Type::Integer;
    result.isCharacter = context.hasSameUnqualifiedType(type, context.CharTy) ||
                         type->isWideCharType() || result.before == "wchar_t ";
  } else if (type->isRealFloatingType()) {
    result.kind = Type::Float;
  } else if (type->isPointerType() || type->isReferenceType()) {
    result.kind = type->isPointerType() ? Type::Pointer : Type::Reference;
    result.isRvalue = type->isRValueReferenceType();
    result.inner = read(type->getPointeeType());
  } else if (const clang::ArrayType* array = context.getAsArrayType(type)) {
    result.kind = Type::Array;
    result.inner = read(array->getElementType());
    if (const auto* sized = dyn_cast<clang::ConstantArrayType>(array))
      result.count = sized->getZExtSize();
  } else if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
    readRecord(*record, result);
  } else if (const auto* function = type->getAs<clang::FunctionType>()) {
    result.kind = Type::Function;
    result.inner = read(function->getReturnType());
    if (const auto* prototype = dyn_cast<clang::FunctionProtoType>(function)) {
      for (const clang::QualType each : prototype->param_types())
        result.arguments.push_back(read(each));
      if (prototype->isVariadic()) result.kind = Type::Other;
    }
  }
  return known_[type.getAsOpaquePtr()] = std::make_shared<Type>(std::move(result));
}

} // namespace breakpath::frontend::api
