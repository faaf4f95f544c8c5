// What the functions of one unit share: its symbols, literals and files, and the view that the IR
// takes of Clang's types. A declaration enters the unit when it is first asked for.
#pragma once

#include "taint/frontend/link.h"
#include "taint/parse.h"

#include <clang/AST/Type.h>
#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include <deque>
#include <string>
#include <vector>

namespace clang {
class ASTContext;
class Expr;
class FunctionDecl;
class NamedDecl;
class PresumedLoc;
class Stmt;
class VarDecl;
} // namespace clang

namespace breakpath::taint::frontend {

class Types {
public:
  explicit Types(const clang::ASTContext& context) : context_(context) {}

  /// The type of the register that holds it. Void for `void`, and for an aggregate.
  ir::Type scalar(clang::QualType type) const;
  /// Lives in memory only: also a vector, a complex number and any number that the IR lacks.
  bool isAggregate(clang::QualType type) const;
  /// The type of the register that stands for it: a pointer for an aggregate.
  ir::Type inRegister(clang::QualType type) const;
  /// Zero if it is incomplete or varies.
  uint64_t size(clang::QualType type) const;
  std::string name(clang::QualType type) const;
  /// How many bits GCC computes an integer expression in. Unlike Clang, it keeps a bit-field that
  /// is wider than `int` at its own width.
  unsigned precisionInGcc(const clang::Expr* expression) const;

  /// Void for an empty struct, which does not travel at all.
  ir::Passing passing(clang::QualType type) const;
  /// Does it travel in a register that `Passing` cannot name: a whole vector register, or x87's?
  bool travelsOddly(clang::QualType type, bool asResult) const;

private:
  const clang::ASTContext& context_;
};

class UnitLowering {
public:
  UnitLowering(clang::ASTContext& context, const SourceUnit& source)
      : context_(context), source_(source), types_(context) {}

  LoweredUnit lower();

  clang::ASTContext& context() const { return context_; }
  const Types& types() const { return types_; }
  bool isGcc() const { return source_.compiler == Compiler::Gcc; }

  ir::FunctionId function(const clang::FunctionDecl* declaration);
  ir::FunctionId addressedFunction(const clang::FunctionDecl* declaration);
  ir::GlobalId global(const clang::VarDecl* declaration);
  ir::LiteralId literal(const std::string& bytes);
  ir::Place place(clang::SourceRange range, clang::SourceLocation caret);
  /// Within a macro, `location` itself.
  clang::SourceLocation tokenAfter(clang::SourceLocation location) const;

  /// What the `cleanup` attribute names, if there is one.
  static const clang::FunctionDecl* cleanupOf(const clang::VarDecl* variable);
  /// Is it one of the unions through which the C library takes any of several pointers?
  bool isPointerUnion(clang::QualType type) const;

private:
  void addDefinition(const clang::NamedDecl* declaration);
  void lowerBody(ir::FunctionId id, const clang::FunctionDecl* definition);
  const clang::NamedDecl* aliasTarget(const clang::NamedDecl* declaration) const;
  std::string linkName(const clang::NamedDecl* declaration) const;
  ir::GlobalId addGlobal(ir::Global global, Strength strength);
  void findPointees(ir::GlobalId holder, const clang::Stmt* initializer);
  ir::FileId file(const clang::PresumedLoc& presumed, clang::SourceLocation location);

  clang::ASTContext& context_;
  const SourceUnit& source_;
  Types types_;
  LoweredUnit unit_;
  llvm::DenseMap<const clang::NamedDecl*, uint32_t> ids_;
  llvm::StringMap<ir::LiteralId> literals_;
  llvm::DenseMap<const char*, ir::FileId> files_;
  std::deque<std::pair<ir::FunctionId, const clang::FunctionDecl*>> pendingBodies_;
  std::deque<std::pair<ir::GlobalId, const clang::Stmt*>> pendingInitializers_;
};

} // namespace breakpath::taint::frontend
