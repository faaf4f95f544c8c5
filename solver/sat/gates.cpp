#include "solver/sat/gates.h"

#include "solver/terms/bits.h"

#include <utility>

namespace breakpath::solver {

Gates::Bit Gates::input() {
  gates_.emplace_back();
  return {static_cast<uint32_t>(2 * (gates_.size() - 1))};
}

Gates::Bit Gates::both(Bit a, Bit b) {
  if (a.code > b.code) std::swap(a, b);
  if (a == constant(false) || a == !b) return constant(false);
  if (a == constant(true) || a == b) return b;
  return shared({a, b, constant(false)});
}

Gates::Bit Gates::choose(Bit condition, Bit then, Bit otherwise) {
  if (condition.isInverted()) return choose(!condition, otherwise, then);
  if (condition.isConstant()) return otherwise;
  if (then.gate() == condition.gate()) then = constant(!then.isInverted());
  if (otherwise.gate() == condition.gate()) otherwise = constant(otherwise.isInverted());
  if (then == otherwise) return then;
  if (otherwise.isInverted()) return !choose(condition, !then, !otherwise);
  if (otherwise.isConstant()) return both(condition, then);
  if (then.isConstant())
    return then.isInverted() ? !both(!condition, !otherwise) : both(!condition, otherwise);
  if (then == !otherwise && condition.code > otherwise.code)
    return shared({otherwise, !condition, condition});
  return shared({condition, then, otherwise});
}

uint32_t& Gates::slotFor(const Gate& gate) {
  const uint64_t hash = mixHash(uint64_t{gate.condition.code} << 32 | gate.then.code,
                                mixHash(0, gate.otherwise.code));
  for (uint64_t at = hash;; ++at)
    if (uint32_t& slot = slots_[at & (slots_.size() - 1)]; slot == 0 || gates_[slot] == gate)
      return slot;
}

Gates::Bit Gates::shared(const Gate& gate) {
  if (2 * gates_.size() > slots_.size()) {
    slots_.assign(4 * slots_.size(), 0);
    for (uint32_t each = 1; each < gates_.size(); ++each)
      if (!gates_[each].condition.isConstant()) slotFor(gates_[each]) = each;
  }
  uint32_t& slot = slotFor(gate);
  if (slot == 0) {
    slot = static_cast<uint32_t>(gates_.size());
    gates_.push_back(gate);
  }
  return {2 * slot};
}

} // namespace breakpath::solver
