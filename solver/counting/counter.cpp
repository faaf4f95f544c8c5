#include "solver/counter.h"

#include "solver/counting/diagram.h"
#include "solver/layers/canonizer.h"
#include "solver/layers/slicer.h"
#include "solver/stores/chain.h"
#include "support/stopwatch.h"

#include <algorithm>

namespace breakpath::solver {
namespace {

BigInteger countOf(const Diagram& diagram) {
  std::vector<BigInteger> counts{0, 1};
  // The bits that a branch skips may have any value.
  const auto from = [&](unsigned level, size_t branch) -> BigInteger {
    return counts[branch] << (diagram.branches[branch].level - level);
  };
  for (const auto& [level, ifZero, ifOne] : std::span(diagram.branches).subspan(2))
    counts.emplace_back(from(level + 1, ifZero) + from(level + 1, ifOne));
  return from(0, diagram.root);
}

std::optional<BigInteger> readCount(std::string_view digits, unsigned bits) {
  const auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
  if (digits.empty() || digits.size() > bits + 1 || !std::ranges::all_of(digits, isDigit) ||
      (digits[0] == '0' && digits.size() > 1))
    return std::nullopt;
  BigInteger count{std::string(digits)};
  if (count > BigInteger(1) << bits) return std::nullopt;
  return count;
}

} // namespace

struct Counter::State {
  State(Context& context, SolverOptions given, const Cancellation& cancellation, int nodeLimit)
      : context(context), options(std::move(given)), cancellation(cancellation),
        nodeLimit(nodeLimit), slicer(context, options.layers.slicing),
        canonizer(context, options.layers.canonization), stores(options) {}

  Count count(const PathCondition& path, const std::unordered_set<Expr>& counted) {
    uint64_t freeBits = 0;
    for (const Expr variable : counted) freeBits += variable.width();
    slicer.moveTo(path, context.boolean(true));
    BigInteger product = 1;
    std::optional<Unknown> unknown;
    for (const Slice& slice : slicer.allSlices()) {
      unsigned bits = 0;
      for (const Expr variable : slice.variables)
        bits += counted.contains(variable) ? variable.width() : 0;
      freeBits -= bits;
      const Count part = countSlice(slice.conditions, counted, bits);
      if (const auto* exact = std::get_if<BigInteger>(&part))
        product *= *exact;
      else
        unknown = std::get<Unknown>(part);
    }
    if (unknown && product != 0) return *unknown;
    return BigInteger(product << freeBits);
  }

  Key keyOfSlice(std::span<const Expr> conditions, const std::unordered_set<Expr>& counted) {
    CanonicalForm form = canonizer.canonize(conditions);
    for (const Expr word : form.words) {
      Bits countedBits = 0;
      unsigned lowBit = 0;
      for (const Expr variable : variablesOfWord(word)) {
        if (counted.contains(variable)) countedBits |= lowBits(variable.width()) << lowBit;
        lowBit += variable.width();
      }
      appendNumber(form.text, countedBits);
    }
    return keyFor("count", form.text);
  }

  Count countSlice(std::span<const Expr> conditions, const std::unordered_set<Expr>& counted,
                   unsigned bits) {
    ++statistics.queries;
    if (!options.layers.store) return countAfresh(conditions, counted);
    const Key key = keyOfSlice(conditions, counted);
    if (const auto found = givenUp.find(key); found != givenUp.end()) return found->second;
    std::optional<Count> result;
    stores.find(key, [&](std::string_view record, bool isFromThisRun) {
      const std::optional<BigInteger> stored = readCount(record, bits);
      if (!stored) return Verdict::Wrong;
      if (options.verify && !isFromThisRun) {
        const Count fresh = countAfresh(conditions, counted);
        if (std::holds_alternative<Unknown>(fresh)) return Verdict::Unconfirmed;
        if (std::get<BigInteger>(fresh) != *stored) return Verdict::Wrong;
      }
      ++statistics.storeHits;
      result = *stored;
      return Verdict::Accepted;
    });
    if (result) return *result;
    result = countAfresh(conditions, counted);
    if (const auto* exact = std::get_if<BigInteger>(&*result))
      stores.put(key, exact->str());
    else
      givenUp.emplace(key, std::get<Unknown>(*result));
    return *result;
  }

  Count countAfresh(std::span<const Expr> conditions, const std::unordered_set<Expr>& counted) {
    ++statistics.solverCalls;
    const auto deadline = Cancellation::Clock::now() + options.timeLimit;
    const auto built = buildDiagram(conditions, counted, {nodeLimit, deadline, cancellation});
    if (const auto* unknown = std::get_if<Unknown>(&built)) return *unknown;
    return countOf(std::get<Diagram>(built));
  }

  Context& context;
  SolverOptions options;
  const Cancellation& cancellation;
  int nodeLimit;
  SolverStatistics statistics;
  Slicer slicer;
  Canonizer canonizer;
  StoreChain stores;
  /// Many paths may share a slice that is too hard.
  std::unordered_map<Key, Unknown> givenUp;
};

Counter::Counter(Context& context, SolverOptions options, const Cancellation& cancellation,
                 int nodeLimit)
    : state_(std::make_unique<State>(context, std::move(options), cancellation, nodeLimit)) {}

Counter::~Counter() = default;

Count Counter::count(const PathCondition& path, std::span<const Expr> variables) {
  if (!std::ranges::all_of(variables, [](Expr expr) { return expr.op() == Op::Variable; }))
    throw std::invalid_argument("only variables can be counted");
  const Stopwatch stopwatch(state_->statistics.time);
  return state_->count(path, {variables.begin(), variables.end()});
}

const SolverStatistics& Counter::statistics() const { return state_->statistics; }

} // namespace breakpath::solver
