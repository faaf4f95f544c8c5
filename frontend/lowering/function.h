// Lowers one function from Clang's AST, as a code generator would. The methods are spread over
// files by subject. Whatever none of them knows becomes a Native node.
#pragma once

#include "frontend/lowering/builder.h"
#include "frontend/lowering/unit.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/BaseSubobject.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <functional>
#include <optional>
#include <vector>

namespace breakpath::frontend {

/// `declared` is what is known of the function without its body.
Body lowerFunction(UnitLowering& unit, const Origin& origin, ir::Function declared);

/// The low 128 bits, extended with zeros.
inline unsigned __int128 bitsOf(const llvm::APInt& number) {
  const llvm::APInt wide = number.zextOrTrunc(128);
  return static_cast<unsigned __int128>(wide.getRawData()[1]) << 64 | wide.getRawData()[0];
}

class FunctionLowering {
public:
  using Variables = llvm::DenseSet<const clang::VarDecl*>;

  /// Each scalar whose address turns out to be needed is added to `addressed`.
  FunctionLowering(UnitLowering& unit, const Origin& origin, Variables& addressed)
      : unit_(unit), context_(unit.context()), types_(unit.types()), origin_(origin),
        definition_(dyn_cast<clang::FunctionDecl>(origin.declaration.getDecl())),
        addressed_(addressed) {}

  Body lower(ir::Function declared);

private:
  using Expr = clang::Expr;
  using QualType = clang::QualType;

  /// Something that can be read or assigned: a local that needs no address, or memory.
  struct Object {
    QualType type;
    uint32_t place = 0;
    const clang::VarDecl* variable = nullptr;
    Register address = none;
    /// Not zero for a bit-field.
    uint32_t bitWidth = 0;
    uint32_t firstBit = 0;
  };

  enum class Use : uint8_t { Value, Discarded };

  struct CallOptions {
    Use use = Use::Value;
    /// Where an aggregate result goes, if not to a temporary.
    Register into = none;
    /// Runs between the arguments and the call, unless no call is made.
    llvm::function_ref<void()> beforeCall;
  };

  struct Order {
    const Expr* first = nullptr;
    const Expr* second = nullptr;
    bool isSwapped = false;
  };

  struct Exit {
    Label label{};
    /// How many cleanups are pending there.
    size_t cleanups = 0;
  };

  /// What must be done on the way out of a scope or a full expression.
  struct Cleanup {
    /// Null for a `try`, which only has handlers.
    std::function<void()> run;
    const clang::VarDecl* variable = nullptr;
    /// A `goto` to between these does not leave it. Invalid if none can.
    clang::SourceRange scope;
    bool onlyOnThrow = false;
    const clang::CXXTryStmt* attempt = nullptr;
    /// Made when the first call needs it.
    std::optional<Label> landing;
  };

  /// How an object of a class is made or destroyed.
  struct Part {
    /// It is this base of the current function's class, and no whole object.
    const clang::CXXRecordDecl* base = nullptr;
    /// Another constructor of the current function's class makes it.
    bool isDelegated = false;
  };

  struct OpenSwitch {
    ir::SwitchId table = none;
    ir::Type type;
  };

  // statements.cpp
  Builder::At at(const clang::Stmt* code);
  Builder::At at(clang::SourceRange range, clang::SourceLocation caret);
  void inStatement(llvm::function_ref<void()> body);
  void inScope(const clang::Stmt* block, llvm::function_ref<void()> body);
  void parameters();
  void statement(const clang::Stmt* code);
  void subStatement(const clang::Stmt* code);
  const clang::Stmt* bindLabels(const clang::Stmt* code);
  void caseLabel(const clang::SwitchCase* label);
  void decision(const Expr* test, clang::SourceRange range, Label ifTrue, Label ifFalse);
  void ifStatement(const clang::IfStmt* code);
  void loopBody(const clang::Stmt* body, Label done, Label next);
  void whileLoop(const clang::WhileStmt* loop);
  void plainLoop(const clang::Expr* test, clang::SourceRange range, const clang::Stmt* body,
                 const clang::Expr* increment);
  void doLoop(const clang::DoStmt* loop);
  void forLoop(const clang::ForStmt* loop);
  void switchStatement(const clang::SwitchStmt* code);
  void gotoStatement(const clang::GotoStmt* code);
  void returnStatement(const Expr* result);
  void assembly(const clang::AsmStmt* code);
  Register statementExpression(const clang::StmtExpr* code, Use use);
  void leave(const Exit& exit);
  void runCleanups(size_t remaining, const clang::VarDecl* spared = nullptr);
  Label labelOf(const clang::LabelDecl* label);
  void findAddressedLabels(const clang::Stmt* code);

  // declarations.cpp
  void declarations(const clang::DeclStmt* code);
  void variable(const clang::VarDecl* declaration);
  void addCleanupAttribute(const clang::VarDecl* variable);
  ir::LocalId addLocal(const clang::VarDecl* declaration);
  Register allocate(Register size, const std::string& name);
  Register temporary(QualType type);
  /// A copy in a temporary.
  Register snapshot(Register aggregate, QualType type);
  void evaluateLengths(QualType type);
  Register lengthOf(const clang::VariableArrayType* array);
  Register sizeOf(QualType type);
  Register sizeOfExpression(const clang::UnaryExprOrTypeTraitExpr* expression);
  Register compoundLiteral(const clang::CompoundLiteralExpr* literal);
  void initialize(const Object& target, const Expr* initializer, bool isZeroed);
  void initializeParts(const Object& target, const clang::InitListExpr* list, bool isZeroed);

  // objects.cpp
  Object object(const Expr* expression);
  Object objectToRead(const Expr* expression);
  Register locate(const Expr* expression);
  Object objectAt(Register address, QualType type) const;
  Object variableObject(const clang::VarDecl* declaration);
  Object fieldOf(Register record, const clang::FieldDecl* field);
  Register addressOf(const Object& object);
  Register subscript(const clang::ArraySubscriptExpr* expression);
  Register decay(const Expr* array);
  Register confine(Register address, const std::string& name, clang::QualType array);
  Register confineToBytes(Register address, const std::string& name, Register size);
  Register stringAddress(const clang::StringLiteral* literal);
  Register sourceLocation(const clang::SourceLocExpr* builtin);
  Register load(const Object& object);
  void store(const Object& object, Register value);
  Register storeAndYield(const Object& object, Register value, Use use);
  Register assignment(const clang::BinaryOperator* expression, Use use);
  Register compoundAssignment(const clang::CompoundAssignOperator* expression, Use use);
  Register increment(const clang::UnaryOperator* expression, Use use);
  Register advance(Register pointer, QualType pointee, Register count, bool backward);

  // expressions.cpp
  /// The address of an aggregate, or `none` for `void`.
  Register value(const Expr* expression);
  Register valueAs(const Expr* expression, ir::Type type);
  Register offset(const Expr* expression);
  void discard(const Expr* expression);
  Register evaluate(const Expr* expression, Use use);
  Register evaluateAsInC(const Expr* expression, Use use);
  std::optional<clang::APValue> folded(const Expr* expression) const;
  Register constant(const clang::APValue& number, ir::Type type);
  Register conversion(const clang::CastExpr* expression);
  Register convert(Register value, QualType type);
  Register unary(const clang::UnaryOperator* expression);
  Register binary(const clang::BinaryOperator* expression);
  Register pointerArithmetic(const clang::BinaryOperator* expression);
  Register arithmetic(clang::BinaryOperatorKind kind, Register left, Register right);
  Register wrapLikeGcc(Register value, const Expr* first, const Expr* second = nullptr);
  Register operate(Op op, Register a, Register b);
  Register offsetOf(const clang::OffsetOfExpr* expression);
  Register native(const Expr* expression);
  Register nativeOperand(const Expr* operand);

  // lanes.cpp: vectors and complex numbers, part by part
  using Lanes = std::vector<Register>;
  /// Nothing, with nothing lowered, if the expression is not one that is known.
  std::optional<Register> byLanes(const Expr* expression);
  /// A scalar has one lane. With `type`, the bytes are read as lanes of that.
  Lanes lanesOf(const Expr* expression, ir::Type type = {});
  Lanes lanesAt(Register address, QualType whole, ir::Type type = {});
  Register fromLanes(const Lanes& lanes, QualType type);
  std::optional<Register> convertLanes(const clang::CastExpr* expression);
  std::optional<Register> combineLanes(const clang::BinaryOperator* expression);
  Lanes combineComplex(clang::BinaryOperatorKind kind, const Lanes& left, const Lanes& right);

  // intrinsics.cpp
  std::optional<Register> intrinsic(const clang::CallExpr* expression);

  // conditions.cpp
  /// Evaluates what the compiler moves ahead of the whole operation, and returns the rest.
  const Expr* afterCommas(const Expr* operand);
  Order orderOf(const clang::BinaryOperator* expression);
  /// The left and the right, whichever is evaluated first.
  std::pair<Register, Register> operands(const clang::BinaryOperator* expression);
  std::optional<bool> knownTruth(const Expr* expression) const;
  /// One bit: is it not zero, or with `negated`, is it zero?
  Register truth(const Expr* expression, bool negated = false);
  Register comparison(const clang::BinaryOperator* expression);
  void branchOn(const Expr* expression, Label ifTrue, Label ifFalse);
  Register logical(const clang::BinaryOperator* expression, Use use);
  Register conditional(const clang::AbstractConditionalOperator* expression, Use use);
  void branchToArms(const clang::AbstractConditionalOperator* expression,
                    llvm::function_ref<void(const Expr*)> arm);

  // calls.cpp
  Register call(const clang::CallExpr* expression, const CallOptions& options);
  ir::Argument argument(const Expr* expression);
  Register emitCall(ir::Call call, Use use);
  /// Nothing if the builtin is to be called like any function.
  std::optional<Register> builtin(const clang::CallExpr* expression, Use use);
  std::vector<Register> argumentValues(const clang::CallExpr* expression);
  Register checkedArithmetic(const clang::CallExpr* expression, Op op);
  Register nextArgument(const clang::VAArgExpr* expression);
  Register atomic(const clang::AtomicExpr* expression);
  Register syncBuiltin(const clang::CallExpr* expression, llvm::StringRef name);
  Register update(const Object& target, llvm::StringRef operation, Register operand,
                  bool yieldsNew);
  Register swapIfEqual(const Object& target, Register old, Register expected, Register desired,
                       Register failureAddress);

  // The files of cpp/
#include "frontend/lowering/cpp_methods.inc"

  UnitLowering& unit_;
  clang::ASTContext& context_;
  const Types& types_;
  const Origin origin_;
  /// Null for the initializer or finalizer of a variable.
  const clang::FunctionDecl* definition_;
  Variables& addressed_;
  Builder builder_;
  llvm::DenseMap<const clang::VarDecl*, ir::LocalId> locals_;
  /// The local that keeps each array length that was evaluated.
  llvm::DenseMap<const Expr*, ir::LocalId> lengths_;
  llvm::DenseMap<const clang::OpaqueValueExpr*, Register> sharedValues_;
  llvm::DenseMap<const clang::LabelDecl*, Label> labels_;
  std::vector<Exit> breaks_;
  std::vector<Exit> continues_;
  std::vector<OpenSwitch> switches_;
  std::vector<Cleanup> cleanups_;
  clang::SourceLocation scopeEnd_;
  /// Within the operand of `&`.
  bool onlyTakesAddress_ = false;

  // The hidden parameters of C++.
  ir::LocalId resultLocal_ = none;
  ir::LocalId thisLocal_ = none;
  ir::LocalId vtablesLocal_ = none;
  llvm::DenseMap<const clang::ValueDecl*, clang::FieldDecl*> captures_;
  clang::FieldDecl* capturedThis_ = nullptr;
  /// The aggregate whose default member initializers are being evaluated.
  Register aggregateThis_ = none;
  /// The outermost use of a default argument or initializer that is being evaluated.
  const Expr* defaultUse_ = nullptr;
  /// The counter of the array that is being copied element by element.
  Register arrayIndex_ = none;
  /// For each temporary that only some ways through its expression make: was it made?
  llvm::DenseMap<const Expr*, Register> madeFlags_;
  /// Of the temporaries that live as long as the variable that is being initialised.
  std::vector<Cleanup> extended_;
  /// While a cleanup runs, only those below it are pending.
  std::optional<size_t> runningCleanup_;
  bool isUnwinding_ = false;
  /// An assignment is an lvalue in C++.
  Object lastAssigned_;
};

} // namespace breakpath::frontend
