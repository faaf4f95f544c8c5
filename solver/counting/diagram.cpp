#include "solver/counting/diagram.h"

#include "solver/terms/circuits.h"
#include "solver/terms/tape.h"

#include <algorithm>
#include <bdd.h>
#include <unordered_map>

namespace breakpath::solver {
namespace {

/// BuDDy recurses once for each bit.
constexpr size_t mostBits = 16384;

struct TooLarge {};
struct OutOfTime {};

struct DiagramLogic {
  using Bit = bdd;
  static bdd constant(bool value) { return value ? bddtrue : bddfalse; }
  static bdd both(const bdd& a, const bdd& b) { return a & b; }
  static bdd differ(const bdd& a, const bdd& b) { return a ^ b; }
  static bdd choose(const bdd& condition, const bdd& then, const bdd& otherwise) {
    return bdd_ite(condition, then, otherwise);
  }
};

/// BuDDy's table, for the time of one diagram. An operation cannot be told to stop, so the hooks
/// throw; the table is of no use after that, and is dropped.
class Table {
public:
  Table(size_t bits, int nodeLimit) {
    const int initial = std::min(nodeLimit / 2, nodeLimit > 1'000'000 ? 500'000 : 5000);
    if (bdd_init(std::max(initial, 100), 1000) < 0) throw TooLarge();
    bdd_setvarnum(static_cast<int>(std::max<size_t>(bits, 1)));
    bdd_setcacheratio(4);
    bdd_setmaxincrease(nodeLimit);
    bdd_setmaxnodenum(std::max(nodeLimit, bdd_getallocnum() + 1));
    bdd_error_hook([](int) { throw TooLarge(); });
    // A table that is nearly full would be collected over and over for a few nodes.
    bdd_gbc_hook([](int isBefore, bddGbcStat* collection) {
      bddStat table;
      bdd_stats(&table);
      if (isBefore == 0 && collection->nodes - collection->freenodes > table.maxnodenum / 10 * 8)
        throw TooLarge();
    });
  }
  ~Table() { bdd_done(); }
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
};

struct Bit {
  /// The variable's position on the tape.
  uint32_t position;
  unsigned index;
  /// Its place in the word that the variable is part of.
  unsigned significance;
};

/// Variable after variable, as suits a scan over text.
std::vector<Bit> bitsInSequence(const Tape& tape) {
  std::vector<unsigned> offsets(tape.size());
  for (size_t position = tape.size(); position-- > 0;) {
    const auto& [expr, operands] = tape[position];
    if (expr.op() != Op::Concat) continue;
    offsets[operands[0]] = offsets[position] + expr.operand(1).width();
    offsets[operands[1]] = offsets[position];
  }
  std::vector<Bit> bits;
  for (uint32_t position = 0; position < tape.size(); ++position) {
    if (tape[position].expr.op() != Op::Variable) continue;
    for (unsigned index = tape[position].expr.width(); index-- > 0;)
      bits.push_back({position, index, offsets[position] + index});
  }
  return bits;
}

/// Bits of equal weight side by side, as suits sums and comparisons of words.
std::vector<Bit> interleaved(std::vector<Bit> bits) {
  std::ranges::sort(bits, {},
                    [](const Bit& bit) { return std::pair(~bit.significance, bit.position); });
  return bits;
}

class Builder {
public:
  Builder(Tape& tape, std::span<const Bit> order, int nodeLimit)
      : tape_(tape), order_(order), table_(order.size(), nodeLimit), words_(tape.size()) {}

  Diagram build(std::span<const Expr> conditions, const std::unordered_set<Expr>& counted,
                const DiagramLimits& limits) {
    Diagram diagram;
    bdd hidden = bddtrue;
    for (int variable = 0; const Bit& bit : order_) {
      const Expr expr = tape_[bit.position].expr;
      words_[bit.position].resize(expr.width());
      words_[bit.position][bit.index] = bdd_ithvar(variable);
      levels_.push_back(diagram.bits);
      if (counted.contains(expr))
        ++diagram.bits;
      else
        hidden &= bdd_ithvar(variable);
      ++variable;
    }
    const bdd result = bdd_exist(conjunction(conditions, limits), hidden);
    diagram.branches.assign(2, {diagram.bits, 0, 0});
    diagram.root = copy(result, diagram);
    return diagram;
  }

private:
  bdd conjunction(std::span<const Expr> conditions, const DiagramLimits& limits) {
    std::vector<size_t> usesLeft(tape_.size());
    for (size_t position = 0; position < tape_.size(); ++position)
      for (const uint32_t operand : tape_[position].inputs()) ++usesLeft[operand];
    const std::unordered_set<Expr> asserted(conditions.begin(), conditions.end());
    bdd result = bddtrue;
    for (size_t position = 0; position < tape_.size(); ++position) {
      if (limits.cancellation.requested() || Cancellation::Clock::now() >= limits.deadline)
        throw OutOfTime();
      const auto& [expr, operands] = tape_[position];
      if (expr.op() != Op::Variable)
        words_[position] = Circuits(logic_).apply(expr, words_[operands[0]], words_[operands[1]],
                                                  words_[operands[2]]);
      if (asserted.contains(expr)) result &= words_[position][0];
      for (const uint32_t operand : tape_[position].inputs())
        if (--usesLeft[operand] == 0) words_[operand].clear();
    }
    return result;
  }

  size_t copy(const bdd& node, Diagram& diagram) {
    if (node == bddfalse || node == bddtrue) return node == bddtrue ? 1 : 0;
    if (const auto found = copied_.find(node.id()); found != copied_.end()) return found->second;
    const size_t ifZero = copy(bdd_low(node), diagram);
    const size_t ifOne = copy(bdd_high(node), diagram);
    diagram.branches.push_back({levels_[bdd_var(node)], ifZero, ifOne});
    return copied_[node.id()] = diagram.branches.size() - 1;
  }

  Tape& tape_;
  std::span<const Bit> order_;
  Table table_;
  DiagramLogic logic_;
  std::vector<Circuits<DiagramLogic>::Word> words_;
  /// For each of BuDDy's variables, how many counted bits come before it.
  std::vector<unsigned> levels_;
  std::unordered_map<int, size_t> copied_;
};

} // namespace

std::variant<Diagram, Unknown> buildDiagram(std::span<const Expr> conditions,
                                            const std::unordered_set<Expr>& counted,
                                            const DiagramLimits& limits) {
  if (std::ranges::any_of(conditions, &Expr::usesFloats))
    return Unknown{"conditions on floats are not counted"};
  Tape tape;
  tape.record(conditions);
  const std::vector<Bit> sequence = bitsInSequence(tape);
  if (sequence.size() > mostBits)
    return Unknown{"more than " + std::to_string(mostBits) + " bits depend on each other"};
  // The wrong order can be exponentially worse, so both get a small try before a large one.
  for (const int nodes : {limits.nodes / 32, limits.nodes}) {
    for (const std::vector<Bit>& order : {interleaved(sequence), sequence}) {
      try {
        return Builder(tape, order, nodes).build(conditions, counted, limits);
      } catch (const TooLarge&) {
        continue;
      } catch (const OutOfTime&) {
        return Unknown{"counting ran out of time"};
      }
    }
  }
  return Unknown{"counting needs more than " + std::to_string(limits.nodes) + " nodes"};
}

} // namespace breakpath::solver
