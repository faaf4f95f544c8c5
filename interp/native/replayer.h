// Takes the one process to where a path needs it, by the shortest way that is valid for the path's
// input.
#pragma once

#include "debugger/process/process.h"
#include "interp/state/inputs.h"
#include "interp/state/state.h"

namespace breakpath::interp {

/// A pristine start repeats all that the input did, with nothing patched, as a new run would.
enum class Start : bool { Nearest, Pristine };

class Replayer {
public:
  Replayer(debugger::Process& process, const Inputs& inputs) : process_(process), inputs_(inputs) {}

  /// To the end of the state's last segment, with the state's input.
  debugger::Stop resume(const State& state, Start start);

  /// Call before the process runs on from there.
  void depart() { at_ = nullptr; }
  /// Someone else has used the process.
  void forgetProcess() {
    depart();
    served_.reset();
    servesReservations_ = true;
  }
  /// The process is now at the end of this segment.
  void arrive(std::shared_ptr<const Segment> segment) { at_ = std::move(segment); }

  uint64_t confirmingLaunches() const { return confirmingLaunches_; }

private:
  void serve(const State& state);
  debugger::Stop restore(const ResumePoint& point, const solver::Model& model, Start start);

  debugger::Process& process_;
  const Inputs& inputs_;
  solver::Evaluator evaluator_;
  std::shared_ptr<const Segment> at_;
  std::optional<solver::Model> served_;
  bool servesReservations_ = false;
  uint64_t confirmingLaunches_ = 0;
};

} // namespace breakpath::interp
