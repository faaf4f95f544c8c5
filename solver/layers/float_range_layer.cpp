#include "solver/functions.h"
#include "solver/layers/abstraction.h"
#include "solver/layers/float_ranges.h"
#include "solver/layers/limits.h"
#include "solver/terms/bounds.h"

#include <algorithm>
#include <cmath>
#include <deque>

namespace breakpath::solver {
namespace {

using Box = std::vector<FloatRange>;
using Real = long double;

bool isInteger(Expr leaf) {
  return leaf.op() == Op::SignedToFloat || leaf.op() == Op::UnsignedToFloat;
}

Real rounded(Real number, unsigned width) { return floatOf(bitsOf(number, width), width); }

Real nextAbove(Real number, unsigned width) {
  return width == 32   ? std::nextafterf(static_cast<float>(number), HUGE_VALF)
         : width == 64 ? std::nextafter(static_cast<double>(number), HUGE_VAL)
                       : std::nextafterl(number, HUGE_VALL);
}

FloatRange wholeRangeOf(Expr leaf) {
  if (!isInteger(leaf)) return {};
  const Expr integer = leaf.operand(0);
  const auto bounds = [&](auto range) {
    return FloatRange{rounded(static_cast<Real>(range.least), leaf.width()),
                      rounded(static_cast<Real>(range.greatest), leaf.width()), false};
  };
  return leaf.op() == Op::SignedToFloat ? bounds(signedRange(integer)) : bounds(integer.range());
}

/// The number in it that has the fewest digits, or one that is close to that.
Real simplestIn(const FloatRange& range, unsigned width) {
  if (!range.hasNumbers()) return NAN;
  for (const Real usual : {0.0L, 1.0L, -1.0L})
    if (range.holds(usual)) return usual;
  if (range.greatest < 0) return -simplestIn({-range.greatest, -range.least}, width);
  const Real near = range.greatest < 1 ? range.greatest : range.least;
  for (int digits = 0; digits < 18 && std::isfinite(near); ++digits) {
    const Real step = std::pow(10.0L, std::floor(std::log10(near)) - digits);
    for (const Real whole : {std::floor(near / step), std::ceil(near / step)})
      if (const Real number = rounded(whole * step, width); range.holds(number)) return number;
  }
  return near;
}

/// The greatest number of the lower half. It is one of `constants`, or just below one, if it can
/// be.
Real cutOf(const FloatRange& range, unsigned width, std::span<const Real> constants) {
  const auto isInside = [&](Real cut) { return range.least <= cut && cut < range.greatest; };
  for (const Real constant : constants)
    for (const Real cut : {rounded(constant, width), -nextAbove(-rounded(constant, width), width)})
      if (isInside(cut)) return cut;
  // Floats of one sign have the order of their bits.
  const unsigned grid = std::min(width, 64U);
  const Bits sum = bitsOf(std::fabs(range.least), grid) + bitsOf(std::fabs(range.greatest), grid);
  const Real middle = std::copysign(floatOf(sum / 2, grid), range.least < 0 ? -1.0L : 1.0L);
  return isInside(middle) ? middle : range.least;
}

class FloatRangeLayer : public Layer {
public:
  FloatRangeLayer(Tools& tools, Context& context, const Effort& effort, LayerPointer next)
      : tools_(tools), context_(context), effort_(effort), next_(std::move(next)) {}

  Answer solve(const Problem& problem) override {
    if (!hasCall(problem.conditions, [](unsigned) { return true; })) return next_->solve(problem);
    FloatRanges ranges(problem.conditions);
    triesLeft_ = mostTries;
    if (std::optional<Answer> answer = solveWithoutFloats(problem, ranges))
      return std::move(*answer);
    if (ranges.leaves().empty()) return next_->solve(problem);
    tools_.steering.restart(true);
    std::vector<Real> constants{0};
    std::ranges::copy(ranges.constants(), std::back_inserter(constants));
    const size_t budget = mostSteps / ranges.size();
    if (std::optional<Model> model = sample(problem, ranges, constants, budget))
      return Sat{std::move(*model)};

    std::deque<std::pair<Box, size_t>> open(1);
    std::ranges::transform(ranges.leaves(), std::back_inserter(open[0].first), wholeRangeOf);
    for (size_t count = 0; count < budget && !open.empty(); ++count, open.pop_front()) {
      const auto& [box, depth] = open.front();
      if (!ranges.mayHold(box)) continue;
      std::vector<Real> point;
      point.reserve(box.size());
      for (size_t at = 0; at < box.size(); ++at)
        point.push_back(simplestIn(box[at], ranges.leaves()[at].width()));
      if (std::optional<Model> model = tryPoint(problem, ranges, point))
        return Sat{std::move(*model)};
      const std::vector<Box> halves = split(box, ranges.leaves(), depth, constants);
      if (halves.empty() || triesLeft_ == 0) break;
      for (const Box& half : halves) open.emplace_back(half, depth + 1);
    }
    if (open.empty()) return Unsat{ranges.conditions()};
    // Numbers that fit but that no input spells are seldom settled by more search.
    return effort_ && triesLeft_ == 0 ? Limits::outOfEffort() : next_->solve(problem);
  }

private:
  static constexpr size_t mostSteps = 40'000;
  static constexpr unsigned mostTries = 4;

  /// For a query that is not about floats. The numbers can mostly stay as they are.
  std::optional<Answer> solveWithoutFloats(const Problem& problem, FloatRanges& ranges) {
    if (std::ranges::any_of(problem.query(), &Expr::usesFloats)) return std::nullopt;
    std::vector<Expr> plain;
    std::ranges::remove_copy_if(problem.conditions, std::back_inserter(plain), &Expr::usesFloats);
    Answer answer = next_->solve(
        {plain, plain.size() - problem.query().size(), problem.variables, problem.start});
    const auto* sat = std::get_if<Sat>(&answer);
    if (!sat || satisfies(tools_.evaluate, sat->model, problem.conditions)) return answer;
    if (ranges.leaves().empty()) return std::nullopt;
    std::vector<Real> point;
    for (const Expr leaf : ranges.leaves())
      point.push_back(floatOf(tools_.evaluate(leaf, problem.start), leaf.width()));
    std::optional<Model> model = tryPoint(problem, ranges, point);
    return model ? std::optional<Answer>(Sat{std::move(*model)}) : std::nullopt;
  }

  /// The leaves take turns. Empty if none can be split.
  static std::vector<Box> split(const Box& box, std::span<const Expr> leaves, size_t turn,
                                std::span<const Real> constants) {
    for (size_t tried = 0; tried < box.size(); ++tried) {
      const size_t at = (turn + tried) % box.size();
      const FloatRange& range = box[at];
      std::vector<Box> halves{box, box};
      if (range.mayBeNan && range.hasNumbers()) {
        halves[0][at].mayBeNan = false;
        halves[1][at] = FloatRange::of(NAN);
        return halves;
      }
      if (range.least >= range.greatest) continue;
      halves[0][at].greatest = cutOf(range, leaves[at].width(), constants);
      halves[1][at].least = nextAbove(halves[0][at].greatest, leaves[at].width());
      return halves;
    }
    return {};
  }

  /// Small numbers meet equations that no range would close in on, and are short to spell.
  std::optional<Model> sample(const Problem& problem, FloatRanges& ranges,
                              std::span<const Real> constants, size_t count) {
    Steering& chance = tools_.steering;
    for (size_t round = 0; round < count && triesLeft_ > mostTries / 2; ++round) {
      std::vector<Real> point;
      for (const Expr leaf : ranges.leaves()) {
        Real number = static_cast<Real>(
            chance.random(uint64_t{2} << chance.random(std::min<size_t>(round / 8 + 2, 10))));
        if (chance.random(4) == 0)
          number =
              constants[chance.random(constants.size())] + static_cast<Real>(chance.random(3)) - 1;
        if (chance.random(8) == 0) number /= 10;
        point.push_back(
            rounded(number != 0 && chance.random(4) == 0 ? -number : number, leaf.width()));
      }
      if (std::optional<Model> model = tryPoint(problem, ranges, point)) return model;
    }
    return std::nullopt;
  }

  /// With each leaf a constant, no operation on floats is left.
  std::optional<Model> tryPoint(const Problem& problem, FloatRanges& ranges,
                                std::vector<Real> point) {
    const std::vector<Expr>& leaves = ranges.leaves();
    Box box;
    for (size_t at = 0; at < point.size(); ++at) {
      if (isInteger(leaves[at])) point[at] = std::trunc(point[at]);
      if (isInteger(leaves[at]) && !wholeRangeOf(leaves[at]).holds(point[at])) return std::nullopt;
      box.push_back(FloatRange::of(point[at]));
    }
    if (triesLeft_ == 0 || !ranges.mayHold(box)) return std::nullopt;
    --triesLeft_;
    const auto valueAt = [&](size_t at) {
      return context_.constant(bitsOf(point[at], leaves[at].width()), leaves[at].width());
    };
    Abstraction pinned(context_, tools_.evaluate, problem, [&](Expr term, size_t) {
      const size_t at = std::ranges::find(leaves, term) - leaves.begin();
      return at < leaves.size() ? valueAt(at) : Expr{};
    });
    for (size_t at = 0; at < point.size(); ++at) {
      const Expr term = isInteger(leaves[at]) ? leaves[at].operand(0) : leaves[at];
      const Expr value = isInteger(leaves[at])
                             ? context_.constant(static_cast<SignedBits>(point[at]), term.width())
                             : valueAt(at);
      pinned.add(context_.binary(Op::Equal, term, value));
    }
    Answer answer = pinned.solve(*next_);
    const auto* sat = std::get_if<Sat>(&answer);
    if (!sat || !satisfies(tools_.evaluate, sat->model, problem.conditions)) return std::nullopt;
    return pinned.original(sat->model);
  }

  Tools& tools_;
  Context& context_;
  const Effort& effort_;
  LayerPointer next_;
  unsigned triesLeft_ = 0;
};

} // namespace

LayerPointer floatRangeLayer(Tools& tools, Context& context, const Effort& effort,
                             LayerPointer next) {
  return std::make_unique<FloatRangeLayer>(tools, context, effort, std::move(next));
}

} // namespace breakpath::solver
