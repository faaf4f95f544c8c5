// Arrays, reduced to words. A read of an unknown array is the first earlier read at an equal index,
// or else a new variable. So no side conditions are needed, and `pop` has nothing to undo.
#pragma once

#include "solver/model.h"

#include <deque>
#include <map>
#include <unordered_map>

namespace breakpath::solver::smtlib {

struct Array {
  enum class Kind { Unknown, Filled, Stored, Chosen };
  struct Read {
    Expr index;
    Expr variable;
  };

  Kind kind;
  unsigned width = 0;
  /// The index of Stored, or the condition of Chosen.
  Expr selector;
  /// Of Filled and Stored.
  Expr element;
  /// What Stored changes, or the alternatives of Chosen.
  Array* first = nullptr;
  Array* second = nullptr;
  /// Of Unknown, oldest first.
  std::vector<Read> reads;
  std::vector<Read> readsAtUnknownIndexes;
  std::unordered_map<Expr, Expr> selected;
};

struct ArrayValue {
  Bits elsewhere = 0;
  std::map<Bits, Bits> elements;
};

class Arrays {
public:
  explicit Arrays(Context& context) : context_(context) {}

  Array* unknown(unsigned width);
  Array* filled(Expr element);
  Array* store(Array* array, Expr index, Expr element);
  Array* choose(Expr condition, Array* then, Array* otherwise);
  Expr select(Array* array, Expr index);

private:
  /// Gives an array that has to be read first, or null once `array` has been.
  Array* trySelect(Array& array, Expr index);
  Expr readUnknown(Array& array, Expr index);

  Context& context_;
  std::deque<Array> arrays_;
  size_t variables_ = 0;
};

ArrayValue valueOf(const Array* array, Evaluator& evaluate, const Model& model);

} // namespace breakpath::solver::smtlib
