#include "analyzer/seeds.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

void addBytes(Assignment& values, const std::string& channel, std::string_view bytes,
              const interp::SizeRange& size) {
  const uint64_t length = std::clamp<uint64_t>(bytes.size(), size.least, size.greatest);
  values[channel + ".length"] = length - size.least;
  for (uint64_t i = 0; i < std::min<uint64_t>(length, bytes.size()); ++i)
    values[fmt::format("{}[{}]", channel, i)] = static_cast<uint8_t>(bytes[i]);
}

} // namespace

SeedId Seeds::add(const Assignment& input) {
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
  for (solver::VariableId id = variables_.size(); id < context_.variableCount(); ++id) {
    const std::string& name = context_.nameOf(id);
    variables_[name] = id;
    if (const auto values = waiting_.extract(name))
      for (const auto& [owner, value] : values.mapped()) models_[owner].set(id, value);
  }
  return models_[seed];
}

Assignment Seeds::assignmentOf(const solver::Model& model) const {
  Assignment input;
  for (solver::VariableId id = 0, end = context_.variableCount(); id < end; ++id)
    if (model[id] != 0) input[context_.nameOf(id)] = static_cast<uint64_t>(model[id]);
  return input;
}

Assignment assignmentOf(const debugger::Input& input, const interp::InputOptions& options) {
  Assignment values;
  addBytes(values, "stdin", input.standardInput, options.standardInput);
  for (const auto& [function, results] : input.results)
    for (size_t call = 0; call < results.size(); ++call)
      values[fmt::format("{}#{}", function, call)] = results[call];
  std::erase_if(values, [](const auto& variable) { return variable.second == 0; });
  return values;
}

} // namespace breakpath::analyzer
