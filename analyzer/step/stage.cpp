#include "analyzer/step/stage.h"

#include "analyzer/ledger.h"

namespace breakpath::step {
namespace {

const std::filesystem::path& checkedBinary(const analyzer::Target& target) {
  debugger::checkExecutable(target.binary());
  return target.binary();
}

} // namespace

Stage::Stage(analyzer::RunOptions given, Interruption& interruption)
    : options(std::move(given)), interruption(interruption),
      target(options.targets, options.sources.flags),
      subject(checkedBinary(target), options, interruption.cancellation()),
      program(subject.pass->sources.program),
      solver(context, options.solver, interruption.cancellation()),
      interpreter(subject.pass->sources, subject.pass->analysis, *subject.process, context, solver,
                  options.interpreter, *this, interruption.cancellation()),
      engine(interpreter.engine()), origin(interpreter.start()),
      input(context, engine.inputs, origin.model) {}

Stage::Scene::Scene(Stage& stage, interp::State& state, Audience& audience,
                    interp::Watcher* watcher)
    : stage_(stage) {
  stage.state_ = &state;
  stage.audience_ = &audience;
  stage.engine.watcher = watcher;
}

Stage::Scene::~Scene() {
  stage_.state_ = nullptr;
  stage_.audience_ = nullptr;
  stage_.engine.watcher = nullptr;
}

analyzer::Bug Stage::describe(const interp::State& state, interp::Finding finding) const {
  analyzer::Suite books;
  analyzer::Observer silence;
  const interp::Finding copy = finding;
  analyzer::Ledger(program, {}, books, silence)
      .addBug(state, copy.input, copy.kind, copy.place, std::move(finding), false);
  return std::move(books.results.bugs.back());
}

} // namespace breakpath::step
