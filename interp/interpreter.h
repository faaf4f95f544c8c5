// Follows one path at a time through the program, with the real process in tow.
//
//   Interpreter interpreter(...);
//   State state = interpreter.start();
//   Ending ending = interpreter.follow(controller, state, bounds);
//
// At a decision that input can take both ways, the path takes the true side and the controller gets
// the other. The order in which those are followed is the controller's business.
#pragma once

#include "interp/native/process_bridge.h"

namespace breakpath::interp {

/// What the static pass must know of the library and of the input.
taint::AnalysisOptions analysisOptionsFor(const debugger::Sources& sources,
                                          const InputOptions& input);

/// Puts the semantics, the library's models and the bridge to the process together.
class Interpreter {
public:
  /// All arguments must outlive it. The process must be as it was launched.
  Interpreter(const debugger::Sources& sources, const taint::Analysis& analysis,
              debugger::Process& process, solver::Context& terms, solver::Solver& solver,
              const Options& options, const Cancellation& cancellation);

  /// A second one on the same process, which shares nothing that paths change, and whose paths
  /// follow their inputs. Whichever goes on after the other has its bridge forget the process
  /// first.
  Interpreter(Interpreter& first, solver::Context& terms, solver::Solver& solver);

  State start();
  /// What the path does is added to `trace`, if there is one.
  Ending follow(Controller& controller, State& state, const Bounds& bounds = {},
                Trace* trace = nullptr);
  debugger::Input inputOf(const State& state) const {
    return inputs_.valuesOf(state.model, state.input);
  }

  Environment& environment() { return environment_; }
  ProcessBridge& bridge() { return bridge_; }

private:
  const debugger::Sources& sources_;
  debugger::Process& process_;
  std::shared_ptr<const debugger::Checkpoint> launched_;
  std::shared_ptr<debugger::CodeMap> code_;
  LoadedProgram image_;
  Inputs inputs_;
  ProcessBridge bridge_;
  Environment environment_;
};

} // namespace breakpath::interp
