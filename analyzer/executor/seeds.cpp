#include "analyzer/executor/seeds.h"

#include "interp/state/inputs.h"

namespace breakpath::analyzer {

SeedId Seeds::add(const suite::Assignment& input) {
  const auto seed = static_cast<SeedId>(models_.size());
  solver::Model& model = models_.emplace_back();
  for (const auto& [name, value] : input) {
    if (const auto variable = variables_.find(name); variable != variables_.end())
      model.set(variable->second, value);
    else
      waiting_[name].emplace_back(seed, value);
  }
  return seed;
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
  for (solver::VariableId id = 0, end = terms.variableCount(); id < end; ++id)
    if (model[id] != 0) input[terms.nameOf(id)] = static_cast<uint64_t>(model[id]);
  return input;
}

suite::Assignment assignmentOf(const debugger::Input& input, const interp::InputOptions& options) {
  suite::Assignment values = interp::variablesOf(input, options);
  std::erase_if(values, [](const auto& variable) { return variable.second == 0; });
  return values;
}

} // namespace breakpath::analyzer
