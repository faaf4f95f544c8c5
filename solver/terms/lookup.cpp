// Tables read at an unknown index. The encoding decides whether Z3 takes milliseconds or minutes.
#include "solver/terms/bits.h"
#include "solver/terms/simplifier.h"

#include <algorithm>

namespace breakpath::solver {
namespace {

class TableEncoder {
public:
  TableEncoder(Simplifier& simplifier, std::span<const Expr> entries, Expr index)
      : simplifier_(simplifier), entries_(entries), index_(index), width_(entries[0].width()),
        first_(std::min<Bits>(index.range().least, entries.size() - 1)) {}

  Expr encode() {
    const std::vector<Run> runs = findRuns();
    if (runs.size() <= 2) return searchTree(runs);
    if (isLinearOverBits()) return exclusiveOrOfBits();
    if (runs.size() * 4 <= entries_.size() - first_) return searchTree(runs);
    return multiplexer(0, bitLength(entries_.size() - 1));
  }

private:
  /// Entries that are all the same, or constants that count up by one, as in a table of `toupper`.
  struct Run {
    size_t start;
    bool countsUp;
  };

  bool followsByOne(size_t at) const {
    return entries_[at].isConstant() && entries_[at - 1].isConstant() &&
           entries_[at].value() == entries_[at - 1].value() + 1;
  }

  std::vector<Run> findRuns() const {
    constexpr size_t shortestCount = 4;
    std::vector<Run> runs;
    for (size_t start = first_, end = 0; start < entries_.size(); start = end) {
      for (end = start + 1; end < entries_.size() && followsByOne(end);) ++end;
      runs.push_back({start, end - start >= shortestCount});
      if (runs.back().countsUp) continue;
      for (end = start + 1; end < entries_.size() && entries_[end] == entries_[start];) ++end;
    }
    return runs;
  }

  Expr searchTree(std::span<const Run> runs) {
    if (runs.size() == 1) {
      const Expr entry = entries_[runs[0].start];
      if (!runs[0].countsUp) return entry;
      return simplifier_.withConstant(Op::Add, simplifier_.resize(index_, width_),
                                      entry.value() - runs[0].start);
    }
    const size_t half = runs.size() / 2;
    const Expr isBelow = simplifier_.withConstant(Op::ULess, index_, runs[half].start);
    const Expr below = searchTree(runs.first(half));
    return simplifier_.ifThenElse(isBelow, below, searchTree(runs.subspan(half)));
  }

  /// True of the tables of cyclic redundancy checks.
  bool isLinearOverBits() const {
    if (!std::ranges::all_of(entries_, &Expr::isConstant)) return false;
    for (size_t at = 1; at < entries_.size(); ++at) {
      const size_t lowest = at & -at;
      const Bits expected =
          entries_[at - lowest].value() ^ entries_[lowest].value() ^ entries_[0].value();
      if (entries_[at].value() != expected) return false;
    }
    return true;
  }

  Expr exclusiveOrOfBits() {
    const Expr zero = simplifier_.constant(0, width_);
    Expr result = entries_[0];
    for (unsigned bit = 0; (size_t{1} << bit) < entries_.size(); ++bit) {
      const Expr change = simplifier_.binary(Op::Xor, entries_[size_t{1} << bit], entries_[0]);
      const Expr part = simplifier_.ifThenElse(simplifier_.extract(index_, bit, 1), change, zero);
      result = simplifier_.binary(Op::Xor, result, part);
    }
    return result;
  }

  /// Chooses among the entries from `start` on by the low `bits` of the index.
  Expr multiplexer(size_t start, unsigned bits) {
    if (bits == 0) return entries_[start];
    const size_t middle = start + (size_t{1} << (bits - 1));
    if (middle >= entries_.size()) return multiplexer(start, bits - 1);
    if (middle <= first_) return multiplexer(middle, bits - 1);
    const Expr isUpper = simplifier_.extract(index_, bits - 1, 1);
    const Expr upper = multiplexer(middle, bits - 1);
    return simplifier_.ifThenElse(isUpper, upper, multiplexer(start, bits - 1));
  }

  Simplifier& simplifier_;
  std::span<const Expr> entries_;
  Expr index_;
  unsigned width_;
  /// The first entry that the index can reach.
  size_t first_;
};

} // namespace

Expr Simplifier::lookup(std::span<const Expr> entries, Expr index) {
  const auto last = static_cast<size_t>(std::min<Bits>(index.range().greatest, entries.size() - 1));
  if (index.node().constantLeaves != 0)
    return mapLeaves(index, [&](Expr leaf) { return entries[std::min<Bits>(leaf.value(), last)]; });
  const unsigned alignment = index.trailingZeros();
  if (alignment == 0) return TableEncoder(*this, entries.first(last + 1), index).encode();
  std::vector<Expr> reachable;
  for (Bits at = 0; at <= last; at += Bits{1} << alignment) reachable.push_back(entries[at]);
  return lookup(reachable, extract(index, alignment, index.width() - alignment));
}

} // namespace breakpath::solver
