#include "solver/z3/log_layer.h"

#include "solver/z3/translator.h"
#include "support/descriptor.h"
#include "support/error.h"

#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>

namespace breakpath::solver {
namespace {

class LogLayer final : public Layer {
public:
  LogLayer(const std::string& file, LayerPointer next)
      : file_(open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)),
        next_(std::move(next)) {
    if (file_.get() < 0)
      throw UserError(fmt::format("cannot write {}: {}", file, std::strerror(errno)),
                      "name another file with --solver-log");
  }

  Answer solve(const Problem& problem) override {
    Translator translator(z3_);
    z3::expr_vector conditions(z3_);
    for (const Expr condition : problem.conditions)
      conditions.push_back(translator.condition(condition));
    // A solver would print them as it has rewritten them, with functions that only Z3 knows.
    const std::string script = Z3_benchmark_to_smtlib_string(z3_, nullptr, nullptr, "unknown", "",
                                                             0, nullptr, z3::mk_and(conditions));
    // In one piece, as workers share the file.
    file_.writeAll(script + "(reset)\n");
    return next_->solve(problem);
  }

private:
  Descriptor file_;
  LayerPointer next_;
  z3::context z3_;
};

} // namespace

LayerPointer logLayer(const std::string& file, LayerPointer next) {
  return std::make_unique<LogLayer>(file, std::move(next));
}

} // namespace breakpath::solver
