#include "merge/demands.h"

#include <algorithm>

namespace breakpath::merge {
namespace {

bool overlap(ByteSet::Range left, ByteSet::Range right) {
  return left.begin < right.end && right.begin < left.end;
}

} // namespace

DemandId Demands::ofRegister(RegisterName name, unsigned width) {
  for (const auto& [open, demand] : openRegisters_)
    if (open == name) return demand;
  all_.push_back({width});
  return openRegisters_.emplace_back(name, all_.size() - 1).second;
}

DemandId Demands::ofMemory(ByteSet::Range bytes, Expr actual) {
  if (const auto open = std::ranges::find(openMemory_, bytes, &OfMemory::bytes);
      open != openMemory_.end())
    return open->id;
  all_.push_back({actual.width()});
  openMemory_.push_back({static_cast<DemandId>(all_.size() - 1), bytes, actual});
  return openMemory_.back().id;
}

std::optional<DemandId> Demands::takeRegister(RegisterName name) {
  for (auto open = openRegisters_.begin(); open != openRegisters_.end(); ++open) {
    if (open->first != name) continue;
    const DemandId demand = open->second;
    openRegisters_.erase(open);
    return demand;
  }
  return std::nullopt;
}

std::vector<Demands::OfMemory> Demands::takeMemory(ByteSet::Range range) {
  std::vector<OfMemory> taken;
  std::erase_if(openMemory_, [&](const OfMemory& open) {
    return overlap(open.bytes, range) && (taken.push_back(open), true);
  });
  return taken;
}

bool Demands::wantsRegister(RegisterName name) const {
  return std::ranges::any_of(openRegisters_, [&](const auto& open) { return open.first == name; });
}

bool Demands::wantsMemory(ByteSet::Range range) const {
  return std::ranges::any_of(openMemory_,
                             [&](const OfMemory& open) { return overlap(open.bytes, range); });
}

void Demands::answer(DemandId demand, Expr value) { all_[demand].term = value; }

void Demands::answer(DemandId demand, const interp::Value& actual) {
  const unsigned width = widthOf(demand);
  answer(demand, actual.expr
                     ? actual.expr
                     : vocabulary_.terms().constant(actual.bits & solver::lowBits(width), width));
}

void Demands::answer(DemandId demand, DemandId left, DemandId right, Formula formula) {
  all_[demand].left = left;
  all_[demand].right = right;
  all_[demand].formula = std::move(formula);
  computed_.push_back(demand);
}

void Demands::finish() {
  for (const auto& [name, demand] : openRegisters_)
    answer(demand, vocabulary_.variableFor({Atom::Register, 0, name, widthOf(demand)}));
  for (const OfMemory& open : openMemory_)
    answer(open.id,
           vocabulary_.variableFor({Atom::Memory, open.bytes.begin, {}, widthOf(open.id)}));
  for (auto id = computed_.rbegin(); id != computed_.rend(); ++id) {
    Demand& demand = all_[*id];
    const interp::Term left = termOf(demand.left);
    demand.term = (demand.formula ? demand.formula(left, termOf(demand.right)) : left).expr();
  }
}

} // namespace breakpath::merge
