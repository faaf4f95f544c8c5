#include "interp/native/replayer.h"

namespace breakpath::interp {

using debugger::Stop;

Stop Replayer::resume(const State& state, Start start) {
  const ReplayLog& replayLog = state.replayLog;
  const bool isThere = at_ == replayLog.segment && served_ && served_->isSameAs(state.model);
  serve(state);
  if (isThere && start == Start::Nearest) return {};

  const ResumePoint& point = start == Start::Pristine                        ? *replayLog.pristine
                             : replayLog.latest->model.isSameAs(state.model) ? *replayLog.latest
                                                                             : *replayLog.patchable;
  depart();
  Stop stop = restore(point, state.model, start);
  std::vector<const Segment*> segments;
  for (const Segment* segment = replayLog.segment.get(); segment != point.segment.get();
       segment = segment->previous.get())
    segments.push_back(segment);
  for (; !segments.empty() && stop.reason == Stop::Arrived; segments.pop_back())
    if (segments.back()->visits > 0)
      stop = process_.runTo(segments.back()->anchor, segments.back()->visits);
  if (stop.reason == Stop::Arrived) arrive(replayLog.segment);
  return stop;
}

void Replayer::serve(const State& state) {
  if (!served_ || !served_->isSameAs(state.model)) process_.setInput(inputs_.valuesOf(state.model));
  served_ = state.model;
  const auto& reservations = *state.replayLog.reservations;
  if (servesReservations_ || !reservations.empty()) process_.setReservations(reservations);
  servesReservations_ = !reservations.empty();
}

Stop Replayer::restore(const ResumePoint& point, const solver::Model& model, Start start) {
  if (!process_.restore(point.checkpoint)) {
    confirmingLaunches_ += start == Start::Pristine;
    process_.restart();
    if (!process_.restore(point.checkpoint))
      return {.reason = Stop::Lost, .detail = "the process cannot be rewound"};
  }
  if (point.model.isSameAs(model)) return {};
  for (const ResumePoint::Patch& patch : point.patches) {
    const Bits bytes = evaluator_(patch.bytes, model);
    process_.write(patch.address,
                   {reinterpret_cast<const uint8_t*>(&bytes), patch.bytes.width() / 8});
  }
  if (point.standardInputOffset)
    process_.moveStandardInput(evaluator_(point.standardInputOffset, model),
                               evaluator_(point.endOfFileFlag, model) != 0);
  return {};
}

} // namespace breakpath::interp
