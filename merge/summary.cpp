#include "merge/summary.h"

#include <algorithm>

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
  for (const RegisterName name : other.pins.registers) pins.pin(name);
  pins.input |= other.pins.input;
  pins.library |= other.pins.library;
  std::ranges::move(other.guards, std::back_inserter(guards));
}

} // namespace breakpath::merge
