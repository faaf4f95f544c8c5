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
    z3::solver printer(z3_, z3::solver::simple());
    for (const Expr condition : problem.conditions) printer.add(translator.condition(condition));
    // In one piece, as workers share the file.
    file_.writeAll(printer.to_smt2() + "(reset)\n");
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
