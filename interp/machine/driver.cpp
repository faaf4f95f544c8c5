#include "interp/machine/driver.h"

#include <algorithm>

namespace breakpath::interp {

using debugger::Stop;

Stop Driver::resume(const State& state, Start start) {
  const Itinerary& itinerary = state.itinerary;
  const bool isThere = at_ == itinerary.leg && served_ && served_->isSameAs(state.model);
  serve(state);
  if (isThere && start == Start::Nearest) return {};

  const ResumePoint& point = start == Start::Pristine                        ? *itinerary.pristine
                             : itinerary.latest->model.isSameAs(state.model) ? *itinerary.latest
                                                                             : *itinerary.patchable;
  depart();
  Stop stop = restore(point, state.model, start);
  std::vector<const Leg*> legs;
  for (const Leg* leg = itinerary.leg.get(); leg != point.leg.get(); leg = leg->previous.get())
    legs.push_back(leg);
  for (; !legs.empty() && stop.reason == Stop::Arrived; legs.pop_back())
    if (legs.back()->visits > 0) stop = process_.runTo(legs.back()->anchor, legs.back()->visits);
  if (stop.reason == Stop::Arrived) arrive(itinerary.leg);
  return stop;
}

void Driver::serve(const State& state) {
  if (!served_ || !served_->isSameAs(state.model)) process_.setInput(inputs_.valuesOf(state.model));
  served_ = state.model;
  const auto& reservations = *state.itinerary.reservations;
  if (servesReservations_ || !reservations.empty()) process_.setReservations(reservations);
  servesReservations_ = !reservations.empty();
}

Stop Driver::restore(const ResumePoint& point, const solver::Model& model, Start start) {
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
