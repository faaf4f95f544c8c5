#include "interp/interpreter.h"

#include "interp/machine/hand_over.h"
#include "interp/machine/native_run.h"
#include "interp/models/channels.h"
#include "interp/semantics/execute.h"
#include "interp/sources.h"

namespace breakpath::interp {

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
                         debugger::Process& process, solver::Context& context,
                         solver::Solver& solver, const Options& options, Listener& listener,
                         const Cancellation& cancellation)
    : engine_(std::make_unique<Engine>(sources, analysis, process, context, solver, options,
                                       listener, cancellation)) {}

Interpreter::~Interpreter() = default;

State Interpreter::start() {
  State state{Memory(engine_->launched, engine_->literals.bytes)};
  state.rarities.edit();
  if (engine_->options.checks.uninitializedRead) state.memory.tracksUnset();
  engine_->inputs.start(state);
  Itinerary& itinerary = state.itinerary;
  itinerary.leg = std::make_shared<Leg>();
  itinerary.reservations.edit();
  Path path(*engine_, state);
  itinerary.latest = itinerary.patchable = itinerary.pristine = std::make_shared<ResumePoint>(
      ResumePoint{engine_->launched, itinerary.leg, state.model, placeStrings(path)});
  return state;
}

Ending Interpreter::follow(State& state, const Bounds& bounds, Trace* trace) {
  Path path(*engine_, state, bounds, trace);
  state.memory.traceTo(trace);
  try {
    while (true) {
      try {
        execute(path);
      } catch (const NeedsMachine& need) {
        handOverStatement(path, need);
      }
      runNatively(path);
      if (engine_->watcher) engine_->watcher->tookOver(path);
    }
  } catch (const Ending& ending) {
    // A node that ends at a bug is never done, so the trace does not have its operands yet.
    if (ending.reason == Ending::Bug && !state.frames.empty()) path.noteOperands();
    state.memory.traceTo(nullptr);
    return ending;
  }
}

debugger::Input Interpreter::inputOf(const State& state) const {
  return engine_->inputs.valuesOf(state.model, state.input);
}

const Windows& Interpreter::windows() const { return engine_->windows; }
const Inputs& Interpreter::inputs() const { return engine_->inputs; }

uint64_t Interpreter::confirmingLaunches() const { return engine_->driver.confirmingLaunches(); }

} // namespace breakpath::interp
