#include "analyzer/executor/seeds.h"

#include "interp/state/inputs.h"

namespace breakpath::analyzer {

void Seeds::set(SeedId seed, const std::string& name, uint64_t value) {
  if (const auto variable = variables_.find(name); variable != variables_.end())
    models_[seed].set(variable->second, value);
  else
    waiting_[name].emplace_back(seed, value);
}

SeedId Seeds::add(const suite::Assignment& input) {
  const auto seed = static_cast<SeedId>(models_.size());
  models_.emplace_back();
  for (const auto& [name, value] : input) set(seed, name, value);
  return seed;
}

SeedId Seeds::add(const suite::NamedModel& input) {
  const SeedId seed = add(suite::Assignment{});
  for (solver::VariableId id = 0; id < input.values.size(); ++id)
    if (const auto value = static_cast<uint64_t>(input.values[id]))
      set(seed, (*input.names)[id], value);
  return seed;
}

suite::NamedModel Seeds::named(const solver::Model& model) const {
  while (names_->size() < model.size()) names_->push_back(terms_.nameOf(names_->size()));
  return {names_, model};
}

const solver::Model& Seeds::model(SeedId seed) {
  for (solver::VariableId id = variables_.size(); id < terms_.variableCount(); ++id) {
    const std::string& name = terms_.nameOf(id);
    variables_[name] = id;
    if (const auto values = waiting_.extract(name))
      for (const auto& [owner, value] : values.mapped()) models_[owner].set(id, value);
  }
  return models_[seed];
}

suite::Assignment assignmentOf(const solver::Context& terms, const solver::Model& model) {
  suite::Assignment input;
  for (solver::VariableId id = 0; id < model.size(); ++id)
    if (model[id] != 0) input[terms.nameOf(id)] = static_cast<uint64_t>(model[id]);
  return input;
}

suite::Assignment assignmentOf(const debugger::Input& input, const interp::InputOptions& options) {
  suite::Assignment values = interp::variablesOf(input, options);
  std::erase_if(values, [](const auto& variable) { return variable.second == 0; });
  return values;
}

} // namespace breakpath::analyzer
