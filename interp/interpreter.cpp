#include "interp/interpreter.h"

#include "debugger/launch/harness.h"
#include "interp/models/library.h"
#include "interp/semantics/control/execute.h"

namespace breakpath::interp {
namespace {

void linkToModels(Routine& routine, const InputOptions& input) {
  const ir::Function& source = *routine.source;
  const LibraryFunction* clock = findClockAsInput(input, source.linkName);
  routine.returnsInput = !clock && !debugger::isHarnessFunction(source.name) &&
                         std::ranges::any_of(input.functions, [&](const std::string& name) {
                           return name == source.name || name == source.linkName;
                         });
  if (!source.hasSource() && !source.isUnreadable())
    routine.library = clock ? clock : findLibraryFunction(source.linkName);
}

} // namespace

taint::AnalysisOptions analysisOptionsFor(const debugger::Sources& sources,
                                          const InputOptions& input) {
  taint::AnalysisOptions options;
  options.effectOf = [input](const std::string& name) {
    const LibraryFunction* clock = findClockAsInput(input, name);
    const LibraryFunction* function = clock ? clock : findLibraryFunction(name);
    return function ? function->effect : std::nullopt;
  };
  options.inputFunctions = input.functions;
  std::erase_if(options.inputFunctions,
                [&](const std::string& name) { return findClockAsInput(input, name); });
  options.argumentsAreInput =
      !input.strings.empty() && input.strings.front().channel != debugger::Channel::File;
  options.outsideReachesGlobals = sources.hasCodeWithoutSource;
  return options;
}

Interpreter::Interpreter(const debugger::Sources& sources, const taint::Analysis& analysis,
                         debugger::Process& process, solver::Context& terms, solver::Solver& solver,
                         const Options& options, const Cancellation& cancellation)
    : sources_(sources), process_(process), launched_(process.checkpoint()),
      code_(std::make_shared<debugger::CodeMap>(sources, process.modules(), launched_)),
      image_(sources, analysis, *code_, process.library(), launched_,
             [&options](Routine& routine) { linkToModels(routine, options.input); }),
      inputs_(terms, options.input, sources.program),
      bridge_(process, *code_, image_, inputs_, options.checks),
      environment_{image_, bridge_, inputs_, terms, solver, options, cancellation} {}

Interpreter::Interpreter(Interpreter& first, solver::Context& terms, solver::Solver& solver)
    : sources_(first.sources_), process_(first.process_), launched_(first.launched_),
      code_(first.code_),
      image_(sources_, first.image_.analysis, *code_, process_.library(), launched_,
             [this](Routine& routine) { linkToModels(routine, environment_.options.input); }),
      inputs_(terms, first.environment_.options.input, sources_.program),
      bridge_(process_, *code_, image_, inputs_, first.environment_.options.checks),
      environment_{image_,
                   bridge_,
                   inputs_,
                   terms,
                   solver,
                   first.environment_.options,
                   first.environment_.cancellation,
                   true} {}

State Interpreter::start() { return initialState(environment_); }

Ending Interpreter::follow(Controller& controller, State& state, const Bounds& bounds,
                           Trace* trace) {
  return interp::follow({environment_, controller, state, bounds, trace});
}

} // namespace breakpath::interp
