#include "interp/interpreter.h"

#include "interp/models/stdio/channels.h"
#include "interp/native/hot_code.h"
#include "interp/native/native_run.h"
#include "interp/semantics/control/execute.h"
#include "interp/semantics/memory/sources.h"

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
                         debugger::Process& process, solver::Context& terms, solver::Solver& solver,
                         const Options& options, Listener& listener,
                         const Cancellation& cancellation)
    : engine_(std::make_unique<Engine>(sources, analysis, process, terms, solver, options, listener,
                                       cancellation)) {}

Interpreter::~Interpreter() = default;

State Interpreter::start() {
  State state{Memory(engine_->launched, engine_->literals.bytes)};
  state.rarities.edit();
  if (engine_->options.checks.uninitializedRead) state.memory.tracksUnset();
  engine_->inputs.start(state);
  ReplayLog& replayLog = state.replayLog;
  replayLog.segment = std::make_shared<Segment>();
  replayLog.reservations.edit();
  ExecutionContext context(*engine_, state);
  replayLog.latest = replayLog.patchable = replayLog.pristine = std::make_shared<ResumePoint>(
      ResumePoint{engine_->launched, replayLog.segment, state.model, placeStrings(context)});
  return state;
}

Ending Interpreter::follow(State& state, const Bounds& bounds, Trace* trace) {
  ExecutionContext context(*engine_, state, bounds, trace);
  state.memory.traceTo(trace);
  try {
    while (true) {
      try {
        execute(context);
      } catch (const NeedsNativeRun& need) {
        runStatementNatively(context, need);
      }
      runNatively(context);
      if (engine_->watcher) engine_->watcher->tookOver(context);
    }
  } catch (const Ending& ending) {
    // A node that ends at a bug is never done, so the trace does not have its operands yet.
    if (ending.reason == Ending::Bug && !state.frames.empty()) context.noteOperands();
    state.memory.traceTo(nullptr);
    return ending;
  }
}

debugger::Input Interpreter::inputOf(const State& state) const {
  return engine_->inputs.valuesOf(state.model, state.input);
}

const SubObjects& Interpreter::subObjects() const { return engine_->subObjects; }
const Inputs& Interpreter::inputs() const { return engine_->inputs; }

uint64_t Interpreter::confirmingLaunches() const { return engine_->replayer.confirmingLaunches(); }

} // namespace breakpath::interp
