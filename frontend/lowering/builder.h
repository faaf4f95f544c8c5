// Appends nodes to one function, and keeps the books that no language cares about: registers and
// their types, labels, scopes, and which statement may follow which.
#pragma once

#include "frontend/program.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>
#include <string>
#include <vector>

namespace breakpath::frontend {

using ir::none;
using ir::Op;
using ir::Register;

inline constexpr ir::Type conditionType{ir::Type::Integer, 1, false};
inline constexpr ir::Type intType{ir::Type::Integer, 32, true};
inline constexpr ir::Type offsetType{ir::Type::Integer, 64, true};
inline constexpr ir::Type sizeType{ir::Type::Integer, 64, false};
inline constexpr ir::Type pointerType{ir::Type::Pointer, 64, false};

/// A node that may not exist yet.
enum class Label : uint32_t {};

/// A function whose statements are numbered from zero.
struct Body {
  ir::Function function;
  std::vector<ir::Statement> statements;
};

class Builder {
public:
  /// The nodes that are made while this lives lie at one place.
  class At {
  public:
    At(Builder& builder, uint32_t place) : builder_(builder), outer_(builder.place_) {
      builder.place_ = place;
    }
    ~At() { builder_.place_ = outer_; }
    At(const At&) = delete;
    At& operator=(const At&) = delete;

  private:
    Builder& builder_;
    uint32_t outer_;
  };

  ir::Function& function() { return body_.function; }
  ir::NodeId nextNode() const { return body_.function.endNode(); }
  uint32_t currentPlace() const { return place_; }
  uint32_t addPlace(const ir::Place& place);
  uint32_t addName(const std::string& name);

  /// Pairs may nest, as in a statement expression. Only the outermost makes a statement.
  void beginStatement();
  void endStatement();
  /// Of the statement that is open.
  void markImplicit() { body_.statements.back().isImplicit = true; }
  bool isInStatement() const { return statementDepth_ > 0; }

  void beginScope();
  void endScope();
  /// Alive in all of the innermost scope, or from here on if it has a variable length.
  ir::LocalId addLocal(ir::Local local);
  /// The address of new memory that lives as long as this statement.
  Register temporary(uint64_t size, const std::string& typeName);

  /// Appends a node without a result.
  void effect(ir::Node node);
  /// Appends a node, with a new register for its result.
  Register value(ir::Node node);
  /// A register for `copy` to set.
  Register newRegister(ir::Type type);
  ir::Type typeOf(Register value) const { return registers_[value].type; }

  /// The node that computes `value`, unless there are several or it was hidden.
  std::optional<ir::NodeId> definitionOf(Register value) const;
  /// Keeps algebra from looking into `value`, as when it is the result of an assignment.
  Register hide(Register value);
  /// The value of an integer Constant of at most 64 bits.
  std::optional<__int128> integerIn(Register value) const;

  Register constant(ir::Type type, unsigned __int128 bits);
  Register size(uint64_t number) { return constant(sizeType, number); }
  Register null() { return constant(pointerType, 0); }
  Register addressOf(ir::LocalId local) {
    return value({.op = Op::LocalAddress, .type = pointerType, .local = local});
  }
  Register addressOf(ir::GlobalId global) {
    return value({.op = Op::GlobalAddress, .type = pointerType, .global = global});
  }
  Register addressOf(ir::LiteralId literal) {
    return value({.op = Op::LiteralAddress, .type = pointerType, .literal = literal});
  }
  Register addressOf(ir::FunctionId function) {
    return value({.op = Op::FunctionAddress, .type = pointerType, .function = function});
  }
  Register addressOf(Label label) {
    return value({.op = Op::LabelAddress, .type = pointerType, .target = ir::NodeId(label)});
  }
  Register member(Register base, uint64_t offset);
  Register castToRecord(Register pointer, uint32_t size);
  Register unary(Op op, Register a);
  /// Arithmetic or a comparison.
  Register binary(Op op, Register a, Register b);
  Register convert(Register value, ir::Type type);
  Register load(ir::Type type, Register address);
  void store(Register address, Register value);
  /// One that the compiler may do without.
  void storeLoosely(Register address, Register value);
  void copy(Register to, Register from);
  void copyBytes(Register to, Register from, uint64_t size);
  void zeroBytes(Register address, uint64_t size);
  /// Of the Native node that was just made.
  void markContained() { function().nodes.back().isContained = true; }
  /// Has a result unless `type` is void.
  Register native(const std::string& what, std::vector<Register> operands, ir::Type type = {});

  Label newLabel();
  void bind(Label label);
  void jump(Label target);
  enum class Origin : bool { Written, Implicit };
  void branch(Register condition, Label ifTrue, Label ifFalse, Origin origin = Origin::Written);
  /// What `body` appends runs only if `condition` holds. The branch is implicit.
  void onlyIf(Register condition, llvm::function_ref<void()> body);

  /// Replaces each label by its node, in `nodes`, `calls`, `switches` and `addressedLabels`.
  Body finish();

private:
  struct RegisterInfo {
    ir::Type type;
    ir::NodeId definition = none;
  };
  struct Scope {
    ir::NodeId begin{};
    std::vector<ir::LocalId> locals;
  };

  void resolveLabels();

  Body body_;
  uint32_t place_ = 0;
  unsigned statementDepth_ = 0;
  std::vector<RegisterInfo> registers_;
  std::vector<ir::NodeId> labels_;
  std::vector<Scope> scopes_;
  std::vector<ir::LocalId> temporaries_;
};

} // namespace breakpath::frontend
