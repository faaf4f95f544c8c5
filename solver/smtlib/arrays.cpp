#include "solver/smtlib/arrays.h"

namespace breakpath::solver::smtlib {

Array* Arrays::unknown(unsigned width) {
  return &arrays_.emplace_back(Array{Array::Kind::Unknown, width});
}

Array* Arrays::filled(Expr element) {
  return &arrays_.emplace_back(Array{Array::Kind::Filled, element.width(), {}, element});
}

Array* Arrays::store(Array* array, Expr index, Expr element) {
  return &arrays_.emplace_back(Array{Array::Kind::Stored, array->width, index, element, array});
}

Array* Arrays::choose(Expr condition, Array* then, Array* otherwise) {
  return &arrays_.emplace_back(
      Array{Array::Kind::Chosen, then->width, condition, {}, then, otherwise});
}

Expr Arrays::select(Array* array, Expr index) {
  std::vector<Array*> pending{array};
  while (!pending.empty()) {
    if (Array* needed = trySelect(*pending.back(), index))
      pending.push_back(needed);
    else
      pending.pop_back();
  }
  return array->selected.at(index);
}

Array* Arrays::trySelect(Array& array, Expr index) {
  if (array.selected.contains(index)) return nullptr;
  Expr result = array.element;
  if (array.kind == Array::Kind::Unknown) {
    result = readUnknown(array, index);
  } else if (array.kind == Array::Kind::Chosen) {
    for (Array* alternative : {array.first, array.second})
      if (!alternative->selected.contains(index)) return alternative;
    result = context_.ifThenElse(array.selector, array.first->selected.at(index),
                                 array.second->selected.at(index));
  } else if (array.kind == Array::Kind::Stored && array.selector != index) {
    Array* below = array.first;
    while (below->kind == Array::Kind::Stored &&
           context_.binary(Op::Equal, below->selector, index).isFalse())
      below = below->first;
    if (!below->selected.contains(index)) return below;
    result = context_.ifThenElse(context_.binary(Op::Equal, array.selector, index), array.element,
                                 below->selected.at(index));
  }
  array.selected.emplace(index, result);
  return nullptr;
}

Expr Arrays::readUnknown(Array& array, Expr index) {
  const Expr variable = context_.variable("element " + std::to_string(variables_++), array.width);
  const auto& rivals = index.isConstant() ? array.readsAtUnknownIndexes : array.reads;
  Expr result = variable;
  for (auto read = rivals.rbegin(); read != rivals.rend(); ++read)
    result =
        context_.ifThenElse(context_.binary(Op::Equal, read->index, index), read->variable, result);
  array.reads.push_back({index, variable});
  if (!index.isConstant()) array.readsAtUnknownIndexes.push_back({index, variable});
  return result;
}

ArrayValue valueOf(const Array* array, Evaluator& evaluate, const Model& model) {
  ArrayValue value;
  while (array->first != nullptr) {
    const Bits selector = evaluate(array->selector, model);
    if (array->kind == Array::Kind::Stored)
      value.elements.emplace(selector, evaluate(array->element, model));
    array = array->kind == Array::Kind::Chosen && selector == 0 ? array->second : array->first;
  }
  if (array->kind == Array::Kind::Filled) value.elsewhere = evaluate(array->element, model);
  for (const auto [index, variable] : array->reads)
    value.elements.emplace(evaluate(index, model), evaluate(variable, model));
  std::erase_if(value.elements, [&](const auto& entry) { return entry.second == value.elsewhere; });
  return value;
}

} // namespace breakpath::solver::smtlib
