// The names that a script has declared, and the meaning of terms that use them.
#pragma once

#include "solver/smtlib/theory.h"

namespace breakpath::solver::smtlib {

class Scope {
public:
  explicit Scope(Theory& theory) : theory_(theory) {}

  Sort sortOf(const Form& form) const;
  Value valueOf(const Form& term);

  void defineSort(const Form& name, Sort sort);
  void defineConstant(const Form& name, const Value& value);
  void defineFunction(const Form& name, const Form& parameters, Sort result, const Form& body);

  /// How many names are defined; and a return to the time when there were that many.
  size_t size() const { return defined_.size(); }
  void shrinkTo(size_t size);

private:
  struct Definition {
    Value constant;
    /// Null for a constant.
    const Form* body = nullptr;
    std::vector<std::pair<std::string, Sort>> parameters;
    /// By the arguments' identities. Functions that call others twice would take exponential time.
    std::map<std::vector<const void*>, Value> results;
  };
  /// A name from `let` or a parameter, which is visible only within the same call.
  struct Local {
    Value value;
    size_t callDepth;
  };
  /// A term whose parts are being evaluated. Terms nest deeper than the call stack would bear.
  struct Frame {
    const Form* term;
    std::vector<Value> parts;
  };
  /// Either a part to evaluate first, or the frame's value.
  struct Progress {
    const Form* next = nullptr;
    Value value;
  };

  Progress advance(Frame& frame);
  Progress advanceLet(Frame& frame);
  Progress advanceCall(Frame& frame, Definition& function);
  Value valueOfSymbol(const Form& symbol);
  Value annotated(const Form& term, const Value& value);
  void enter(const Definition& function, std::span<const Value> arguments);
  void leave(const Definition& function);
  void define(const Form& name, Definition definition);

  Theory& theory_;
  std::unordered_map<std::string, Definition> globals_;
  std::unordered_map<std::string, Sort> sorts_;
  std::unordered_map<std::string, std::vector<Local>> locals_;
  /// Each name, and whether it is that of a sort.
  std::vector<std::pair<std::string, bool>> defined_;
  size_t callDepth_ = 0;
};

} // namespace breakpath::solver::smtlib
