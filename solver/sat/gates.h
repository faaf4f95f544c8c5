// A circuit of choices between two bits. Gates are simplified and shared as they are made.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace breakpath::solver {

class Gates {
public:
  /// A gate's output, or its inverse.
  struct Bit {
    uint32_t code = 0;

    uint32_t gate() const { return code / 2; }
    bool isInverted() const { return code % 2 != 0; }
    bool isConstant() const { return gate() == 0; }
    Bit operator!() const { return {code ^ 1}; }
    bool operator==(const Bit&) const = default;
  };

  /// In an input, all three are constants. In a conjunction, `otherwise` is.
  struct Gate {
    Bit condition;
    Bit then;
    Bit otherwise;

    bool operator==(const Gate&) const = default;
  };

  static Bit constant(bool value) { return {value ? 1U : 0U}; }
  Bit input();
  Bit both(Bit a, Bit b);
  Bit differ(Bit a, Bit b) { return choose(a, !b, b); }
  Bit choose(Bit condition, Bit then, Bit otherwise);

  size_t size() const { return gates_.size(); }
  const Gate& operator[](uint32_t gate) const { return gates_[gate]; }

private:
  Bit shared(const Gate& gate);
  uint32_t& slotFor(const Gate& gate);

  /// The first is the constant zero.
  std::vector<Gate> gates_{1};
  /// A hash table of the gates that are no inputs. Zero is a free slot.
  std::vector<uint32_t> slots_ = std::vector<uint32_t>(1024);
};

} // namespace breakpath::solver
