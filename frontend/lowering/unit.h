// What the functions of one unit share: its symbols, literals and files, and the view that the IR
// takes of Clang's types. A declaration enters the unit when it is first asked for.
#pragma once

#include "frontend/compiler_profile.h"
#include "frontend/lowering/link.h"
#include "frontend/parse.h"

#include <clang/AST/GlobalDecl.h>
#include <clang/AST/Mangle.h>
#include <clang/AST/Type.h>
#include <clang/Basic/SourceLocation.h>
#include <clang/Basic/Thunk.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace clang {
class ASTContext;
class Expr;
class ItaniumVTableContext;
class FunctionDecl;
class NamedDecl;
class PresumedLoc;
class Stmt;
class VarDecl;
} // namespace clang

namespace breakpath::frontend {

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
  /// The same for a result. Void for one that is indirect, whose address is the first argument.
  ir::Passing result(clang::QualType type) const;
  /// Is it a class that cannot be copied as bytes, so that its address travels instead?
  bool isIndirect(clang::QualType type) const;
  /// Without the padding at the end of a class, in which something else may lie.
  uint64_t dataSize(clang::QualType type) const;
  /// Does it travel in a register that `Passing` cannot name: a whole vector register, or x87's?
  bool travelsOddly(clang::QualType type, bool asResult) const;

private:
  const clang::ASTContext& context_;
};

/// What a function is made from.
struct Origin {
  enum Kind : uint8_t {
    Definition,
    /// It adjusts `this` for a virtual function.
    Thunk,
    /// They construct and destroy variables with static storage.
    Initializer,
    Finalizer,
  };
  Kind kind = Definition;
  clang::GlobalDecl declaration;
  clang::ThunkInfo thunk;
  /// Of an Initializer or a Finalizer. The first is `declaration`, unless it is the library's.
  std::vector<const clang::VarDecl*> variables;
};

/// The definitions whose bodies the parser passed over, and why. Each has an empty body instead.
using SkippedBodies = llvm::DenseMap<const clang::FunctionDecl*, std::string>;

class UnitLowering {
public:
  /// With `wanted`, the unit is the substitutes, of which only those are lowered.
  UnitLowering(clang::ASTContext& context, const SourceUnit& source, const CompilerProfile& profile,
               const SkippedBodies& skipped, const Names* wanted)
      : context_(context), source_(source), profile_(profile), skipped_(skipped), wanted_(wanted),
        types_(context) {}

  LoweredUnit lower();

  clang::ASTContext& context() const { return context_; }
  const Types& types() const { return types_; }
  const CompilerProfile& profile() const { return profile_; }

  bool isInSystemHeader(const clang::Decl* declaration) const;
  bool isBuiltWithAssertions() const {
    return llvm::any_of(source_.flags, [](llvm::StringRef flag) {
      return flag.starts_with("-D_GLIBCXX_ASSERTIONS");
    });
  }
  bool isCpp() const { return unit_.unit.isCpp; }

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

  // cpp/symbols.cpp
  /// Also for one variant of a constructor or destructor.
  ir::FunctionId cppFunction(clang::GlobalDecl declaration);
  /// One of the C++ runtime's, or of the interpreter's own, which no source declares.
  ir::FunctionId runtimeFunction(const std::string& name, ir::Type result);
  ir::FunctionId addressed(ir::FunctionId function);
  clang::ItaniumVTableContext& vtables() const;
  ir::GlobalId vtable(const clang::CXXRecordDecl* record);
  /// The table of the vtables that the bases of a class with virtual bases use while it is made.
  ir::GlobalId vtableTable(const clang::CXXRecordDecl* record);
  ir::GlobalId typeInfo(clang::QualType type);
  /// Says whether a static local has been initialised.
  ir::GlobalId guard(const clang::VarDecl* variable);

private:
  void addCppDefinitions(const clang::DeclContext* scope);
  void addCppDefinition(const clang::Decl* declaration);
  // cpp/statics.cpp
  void addLifetime(const clang::VarDecl* definition);
  void addUnitInitializer();
  void addStaticFunction(Origin::Kind kind, std::vector<const clang::VarDecl*> variables,
                         bool hasCode);

  ir::FunctionId addFunction(ir::Function function, Strength strength,
                             const std::optional<Origin>& origin);
  ir::FunctionId thunk(clang::GlobalDecl target, const clang::ThunkInfo& adjustment);
  /// Second is whether it is new.
  std::pair<ir::GlobalId, bool> namedGlobal(const std::string& symbol, bool isStatic);
  std::string mangled(clang::GlobalDecl declaration) const;

  void addDefinitions();
  bool isWanted(const clang::FunctionDecl* definition) const;
  std::string whyUnreadable(const clang::FunctionDecl* definition) const;
  void addDefinition(const clang::NamedDecl* declaration);
  void lowerBody(ir::FunctionId id, const Origin& origin);
  const clang::NamedDecl* aliasTarget(const clang::NamedDecl* declaration) const;
  std::string linkName(const clang::NamedDecl* declaration) const;
  ir::GlobalId addGlobal(ir::Global global, Strength strength);
  void findPointees(ir::GlobalId holder, const clang::Stmt* initializer);
  ir::FileId file(const clang::PresumedLoc& presumed, clang::SourceLocation location);

  clang::ASTContext& context_;
  const SourceUnit& source_;
  const CompilerProfile& profile_;
  const SkippedBodies& skipped_;
  const Names* wanted_;
  Types types_;
  LoweredUnit unit_;
  /// Such a function may call any other of the unit, although nothing that was read refers to it.
  bool hasUnreadable_ = false;
  std::unique_ptr<clang::ItaniumMangleContext> mangler_;
  llvm::DenseMap<clang::GlobalDecl, ir::FunctionId> variants_;
  /// The variables that GCC initialises in one function.
  std::vector<const clang::VarDecl*> initializedTogether_;
  /// The functions and globals that have a symbol but no declaration.
  llvm::StringMap<uint32_t> symbols_;
  llvm::DenseMap<const clang::NamedDecl*, uint32_t> ids_;
  llvm::StringMap<ir::LiteralId> literals_;
  llvm::DenseMap<const char*, ir::FileId> files_;
  std::deque<std::pair<ir::FunctionId, Origin>> pendingBodies_;
  std::deque<std::pair<ir::GlobalId, const clang::Stmt*>> pendingInitializers_;
};

} // namespace breakpath::frontend
