// Clang's types and names as the Api has them, for one unit.
#pragma once

#include "frontend/api/api.h"

#include <clang/AST/ASTContext.h>

namespace breakpath::frontend::api {

class TypeReader {
public:
  /// The records that it meets are added to `api`.
  TypeReader(clang::ASTContext& context, Api& api);

  TypeRef read(clang::QualType type);

  // These are the same in every unit.
  std::string keyOf(const clang::FunctionDecl& function) const;
  std::string keyOf(const clang::FieldDecl& member) const;
  std::string keyOf(const clang::VarDecl& variable) const;

  /// As a caller writes it.
  std::string nameOf(const clang::NamedDecl& declaration) const;
  const clang::PrintingPolicy& policy() const { return policy_; }

  clang::ASTContext& context;

private:
  std::string keyOf(const clang::RecordDecl& record) const;
  void spell(clang::QualType type, Type& result) const;
  void readEnum(const clang::EnumDecl& declaration, Type& result) const;
  void readRecord(const clang::RecordDecl& declaration, Type& result);
  void readMembers(const clang::RecordDecl& declaration, std::vector<Variable>& members);

  Api& api_;
  clang::PrintingPolicy policy_;
  std::map<void*, TypeRef> known_;
};

} // namespace breakpath::frontend::api
