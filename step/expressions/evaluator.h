// The value of a C expression on one path, by the interpreter's own rules for memory and pointers.
//
// It may fork and narrow the path, as the same expression in the program would, so it is given a
// copy. See inspection.h. All members throw CommandError.
#pragma once

#include "step/expressions/symbols.h"

namespace breakpath::step {

struct Operand {
  const Type* type = nullptr;
  /// A pointer to it, if it is a place.
  interp::Value value;
  bool isPlace = false;
  /// Of a bit-field: it starts 0 to 7 bits past the pointer.
  unsigned firstBit = 0;
  unsigned bitSize = 0;
};

/// The elements of a container of C++.
struct Sequence {
  Operand first;
  Operand length;
};

class Evaluator {
public:
  /// `frame` is an index into the path's frames.
  Evaluator(DebugTarget& debuggee, Symbols& symbols, interp::ExecutionContext& path, size_t frame)
      : debuggee(debuggee), symbols(symbols), path(path), frame_(frame) {}

  Operand evaluate(const Syntax& syntax);
  Operand evaluate(const Variable& variable);

  /// Loads a scalar, and turns an array into a pointer.
  Operand valueOf(const Operand& operand);
  /// Of a number.
  interp::Term termOf(const Operand& operand);
  interp::Term truthOf(const Operand& operand);
  Operand memberOf(const Operand& record, const Type::Member& member);
  /// Of an array or a pointer.
  Operand elementOf(const Operand& array, const interp::Value& index);
  /// For a `std::string`, `std::vector` or `std::array`.
  std::optional<Sequence> sequenceOf(const Operand& record);
  /// The first elements of a `std::map` or `std::set`, for the current input.
  std::optional<std::vector<Operand>> nodesOf(const Operand& record, size_t most);
  /// What a smart pointer or an iterator holds.
  std::optional<Operand> pointerIn(const Operand& record);
  /// Of a pointer, or of a smart one.
  Operand targetOf(const Operand& pointer);

  DebugTarget& debuggee;
  Symbols& symbols;
  interp::ExecutionContext& path;

private:
  const interp::Frame& frame() const { return *path.state.frames[frame_]; }
  const Type& integer(unsigned bits = 32, bool isSigned = true) {
    return symbols.types.integer(bits, isSigned);
  }
  Operand number(const Type& type, interp::Term term) const {
    return {&type, interp::Value::of(term.expr())};
  }
  Operand condition(interp::Term holds) { return number(integer(), holds.resize(32)); }

  Operand literal(const Token& token);
  Operand name(const std::string& name);
  std::optional<Operand> inputNamed(const std::string& name);
  Operand arrayWith(const Type& element, const std::vector<interp::Term>& values);
  Operand member(const Syntax& syntax);
  std::optional<Operand> findMember(const Operand& record, const std::string& name);

  Operand throughReference(const Operand& operand);

  // In operators.cpp.
  Operand converted(const Operand& operand, const Type& type);
  Operand promoted(const Operand& operand);
  const Type& commonType(const Operand& left, const Operand& right);
  Operand unary(const Syntax& syntax);
  Operand binary(const Syntax& syntax);
  Operand logical(const Syntax& syntax);
  Operand choice(const Syntax& syntax);
  Operand onPointers(const std::string& symbol, Operand left, Operand right);
  Operand repeated(const Operand& first, const Operand& count);

  // In containers.cpp.
  std::optional<Operand> firstPointerIn(const Operand& record, unsigned depth = 0);
  /// Of a `std::map` or `std::set`.
  std::optional<Operand> treeOf(const Operand& record);

  // In functions.cpp.
  Operand call(const Syntax& syntax);
  Operand compareBytes(const std::vector<Operand>& arguments, bool endsAtZero);
  Operand stringLength(const Operand& text);

  size_t frame_;
  uint64_t scratchUsed_ = 0;
};

} // namespace breakpath::step
