// Values as a debugger shows them, for the current input.
//
// A pointer is shown by its object, as in <line+3>: a frame has no address until the process has
// made it, and the object is what bounds the pointer.
#pragma once

#include "step/expressions/evaluator.h"

namespace breakpath::step {

solver::Reading readingOf(const Type& type);

struct Shown {
  /// A number within the value that depends on input.
  struct Part {
    /// Such as ".body[2]". Empty for the whole.
    std::string name;
    solver::Expr formula;
    solver::Reading reading = solver::Reading::Unsigned;
    bool isInText = false;
  };

  std::string text;
  /// Of those that are shown. A pointer's is its offset.
  std::vector<Part> parts;
  bool isPointer = false;
};

/// `format` is a letter of `print/`, or zero. At most about `elements` numbers are shown.
Shown show(Evaluator& evaluator, const Operand& operand, char format = 0, size_t elements = 200);

} // namespace breakpath::step
