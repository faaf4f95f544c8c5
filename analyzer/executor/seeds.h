// Inputs from outside this exploration, as models of its solver.
//
// The variable for an input function's result is made only when some path calls the function. So a
// seed is given by names, and its model grows as they turn up.
#pragma once

#include "solver/model.h"
#include "suite/suite.h"

#include <unordered_map>

namespace breakpath::analyzer {

using SeedId = uint32_t;

class Seeds {
public:
  explicit Seeds(const solver::Context& terms) : terms_(terms) {}

  SeedId add(const suite::Assignment& input);
  SeedId add(const suite::NamedModel& input);
  suite::NamedModel named(const solver::Model& model) const;
  const solver::Model& model(SeedId seed);
  bool satisfies(SeedId seed, solver::Expr condition) {
    return evaluate_(condition, model(seed)) != 0;
  }

private:
  void set(SeedId seed, const std::string& name, uint64_t value);

  const solver::Context& terms_;
  solver::Evaluator evaluate_;
  std::vector<solver::Model> models_;
  std::shared_ptr<std::vector<std::string>> names_ = std::make_shared<std::vector<std::string>>();
  std::unordered_map<std::string, solver::VariableId> variables_;
  /// Values of variables that do not exist yet.
  std::unordered_map<std::string, std::vector<std::pair<SeedId, uint64_t>>> waiting_;
};

suite::Assignment assignmentOf(const solver::Context& terms, const solver::Model& model);
/// The input that is nearest to a test's among those that `options` allow.
suite::Assignment assignmentOf(const debugger::Input& input, const interp::InputOptions& options);

} // namespace breakpath::analyzer
