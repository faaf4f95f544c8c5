#include "interp/inputs.h"

#include <bit>

#include <fmt/core.h>

namespace breakpath::interp {

Inputs::Inputs(solver::Context& context, const InputOptions& options)
    : context_(context), size_(options.standardInput),
      length_(context.constant(size_.least, positionBits)) {
  if (size_.least != size_.greatest) {
    lengthVariable_ =
        context.variable("stdin.length", std::bit_width(size_.greatest - size_.least));
    length_ = (length() + Term(context, lengthVariable_).resize(positionBits)).expr();
  }
  for (uint64_t i = 0; i < size_.greatest; ++i)
    bytes_.push_back(context.variable(fmt::format("stdin[{}]", i), 8));
}

void Inputs::start(State& state) const {
  state.input.position = context_.constant(0, positionBits);
  state.input.endOfFileFlag = context_.boolean(false);
  state.input.calls.edit();
  if (!lengthVariable_) return;
  const uint64_t extra = size_.greatest - size_.least;
  state.model.set(lengthVariable_.variable(), extra);
  if (const Term fits = Term(context_, lengthVariable_) <= extra; !fits.isTrue())
    state.condition = state.condition.with(fits.expr());
}

Term Inputs::byteAt(Term position) const {
  const uint64_t first = position.least();
  if (first >= bytes_.size()) return {context_, context_.constant(0, 8)};
  const uint64_t count = std::min<uint64_t>(position.greatest(), bytes_.size() - 1) - first + 1;
  if (count == 1) return {context_, bytes_[first]};
  return {context_,
          context_.lookup(std::span(bytes_).subspan(first, count), (position - first).expr())};
}

Term Inputs::result(const std::string& function, uint64_t ordinal, unsigned width) {
  std::vector<Expr>& results = results_[function];
  while (results.size() <= ordinal)
    results.push_back(context_.variable(fmt::format("{}#{}", function, results.size()), width));
  resultVariables_.insert(results[ordinal]);
  return {context_, results[ordinal]};
}

debugger::Input Inputs::valuesOf(const solver::Model& model) const {
  debugger::Input input;
  const uint64_t length = size_.least + (lengthVariable_ ? model[lengthVariable_.variable()] : 0);
  for (uint64_t i = 0; i < length; ++i)
    input.standardInput += static_cast<char>(model[bytes_[i].variable()]);
  for (const auto& [function, variables] : results_)
    for (const Expr variable : variables)
      input.results[function].push_back(model[variable.variable()]);
  return input;
}

debugger::Input Inputs::valuesOf(const solver::Model& model, const InputState& taken) const {
  debugger::Input input = valuesOf(model);
  std::erase_if(input.results, [&](const auto& row) { return !taken.calls->contains(row.first); });
  for (auto& [function, values] : input.results) values.resize(taken.calls->at(function));
  return input;
}

} // namespace breakpath::interp
