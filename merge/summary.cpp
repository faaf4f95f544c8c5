#include "merge/summary.h"

#include <algorithm>
#include <utility>

namespace breakpath::merge {

void Pins::pin(RegisterName name) {
  const auto place = std::ranges::lower_bound(registers, name);
  if (place == registers.end() || *place != name) registers.insert(place, name);
}

bool Pins::has(RegisterName name) const { return std::ranges::binary_search(registers, name); }

bool Pins::release(RegisterName name) { return std::erase(registers, name) > 0; }

bool Pins::covers(const Atom& atom) const {
  return atom.kind == Atom::Register ? has(atom.name)
                                     : atom.kind == Atom::Memory && memory.covers(atom.bytes());
}

void Pins::pin(const Atom& atom) {
  if (atom.kind == Atom::Register)
    pin(atom.name);
  else
    memory.add(atom.bytes());
}

void Summary::join(Summary other) {
  for (const ByteSet::Range range : other.pins.memory.ranges()) pins.memory.add(range);
  for (const ByteSet::Range range : other.pins.loaded.ranges()) pins.loaded.add(range);
  for (const RegisterName name : other.pins.registers) pins.pin(name);
  pins.input |= other.pins.input;
  pins.library |= other.pins.library;
  // What both sides need is needed whichever is taken. Without this, a loop would leave a guard for
  // each way through it.
  const auto conclusionOf = [](const Guard& guard) {
    return guard.conclusion ? guard.conclusion : guard.formula;
  };
  const size_t ownCount = guards.size();
  for (Guard& theirs : other.guards) {
    const auto ours =
        std::find_if(guards.begin(), guards.begin() + ownCount, [&](const Guard& guard) {
          return conclusionOf(guard) == conclusionOf(theirs) && guard.check == theirs.check &&
                 guard.futures == theirs.futures;
        });
    if (ours == guards.begin() + ownCount) {
      guards.push_back(std::move(theirs));
    } else if (ours->conclusion && !theirs.conclusion) {
      *ours = std::move(theirs);
    } else if (ours->conclusion) {
      ours->formula = std::exchange(ours->conclusion, {});
      for (const Expr condition : theirs.core)
        if (std::ranges::count(ours->core, condition) == 0) ours->core.push_back(condition);
    }
  }
}

} // namespace breakpath::merge
