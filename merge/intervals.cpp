#include "merge/intervals.h"

#include "interp/state/term.h"

#include <algorithm>

namespace breakpath::merge {
namespace {

using solver::Bits;
using solver::lowBits;
using solver::Op;

/// How far a word may move from its present value, wrapping if it must.
struct Slack {
  Bits down = 0;
  Bits up = 0;

  Slack within(Slack other) const { return {std::min(down, other.down), std::min(up, other.up)}; }
};

/// Works down through a term of one variable, from the slack of each part to that of its operand.
class Analysis {
public:
  Analysis(solver::Context& terms, Expr value) : terms_(terms), value_(value) {}

  std::optional<Slack> ofCondition(Expr condition, bool holds = true) const {
    if (valueOf(condition) != Bits{holds}) return std::nullopt;
    if (condition.op() == Op::Not) return ofCondition(condition.operands()[0], !holds);
    const Op op = condition.op();
    if (op != Op::Equal && op != Op::ULess && op != Op::SLess) return std::nullopt;
    const bool isLeft = condition.operands()[1].isConstant();
    const Expr term = condition.operands()[isLeft ? 0 : 1];
    const Expr bound = condition.operands()[isLeft ? 1 : 0];
    if (!bound.isConstant()) return std::nullopt;
    const Bits all = lowBits(term.width());
    const Bits bias = op == Op::SLess ? all / 2 + 1 : 0;
    const Bits now = valueOf(term) ^ bias;
    const Bits limit = bound.value() ^ bias;
    if (op == Op::Equal)
      return ofTerm(term,
                    holds ? Slack{} : Slack{(now - limit - 1) & all, (limit - now - 1) & all});
    const Bits strict = holds ? 1 : 0;
    return ofTerm(term, isLeft == holds ? Slack{now, limit - strict - now}
                                        : Slack{now - limit - strict, all - now});
  }

private:
  Bits valueOf(Expr term) const {
    return terms_.substitute(term, [&](Expr) { return value_; }).value();
  }

  std::optional<Slack> ofTerm(Expr term, Slack slack) const {
    if (term.op() == Op::Variable) return slack;
    const std::span<const Expr> operands = term.operands();
    const auto constant = std::ranges::find_if(operands, &Expr::isConstant);
    const bool hasConstant = operands.size() == 2 && constant != operands.end();
    const Expr inner = operands[hasConstant && constant == operands.begin() ? 1 : 0];
    const Bits all = lowBits(inner.width());
    switch (term.op()) {
    case Op::Add: return hasConstant ? ofTerm(inner, slack) : std::nullopt;
    case Op::Negate: return ofTerm(inner, {slack.up, slack.down});
    case Op::Extract: return term.lowBit() == 0 ? ofTerm(inner, slack) : std::nullopt;
    case Op::Multiply:
      return hasConstant ? ofMultiple(inner, constant->value(), slack) : std::nullopt;
    case Op::Concat:
      if (!hasConstant || constant == operands.begin()) return std::nullopt;
      return ofTerm(inner, {slack.down >> constant->width(), slack.up >> constant->width()});
    case Op::ZeroExtend:
    case Op::SignExtend: {
      const Bits now = valueOf(inner) ^ (term.op() == Op::SignExtend ? all / 2 + 1 : 0);
      return ofTerm(inner, slack.within({now, all - now}));
    }
    default: return std::nullopt;
    }
  }

  std::optional<Slack> ofMultiple(Expr term, Bits factor, Slack slack) const {
    const Bits all = lowBits(term.width());
    if (factor == 0) return std::nullopt;
    if (factor <= all / 2) return ofTerm(term, {slack.down / factor, slack.up / factor});
    const Bits size = -factor & all;
    return ofTerm(term, {slack.up / size, slack.down / size});
  }

  solver::Context& terms_;
  Expr value_;
};

} // namespace

void foldIntoIntervals(Summary& summary, const interp::State& state, Vocabulary& vocabulary) {
  struct Interval {
    Expr variable;
    Expr value;
    Slack slack;
  };
  // Guards of different checks stay apart, as each may become void by itself.
  std::map<std::pair<uint32_t, std::optional<Check>>, Interval> intervals;
  std::erase_if(summary.guards, [&](const Guard& guard) {
    const std::vector<Expr>& variables = vocabulary.variablesIn(guard.formula);
    const Atom* atom = variables.size() == 1 ? vocabulary.atomOf(variables[0]) : nullptr;
    const Expr value = atom ? vocabulary.valueIn(state, *atom) : Expr();
    if (!value || !value.isConstant() || !guard.core.empty()) return false;
    const std::optional<Slack> slack =
        Analysis(vocabulary.terms(), value).ofCondition(guard.formula);
    if (!slack) return false;
    Interval& interval =
        intervals.try_emplace({variables[0].id(), guard.check}, variables[0], value, *slack)
            .first->second;
    interval.slack = interval.slack.within(*slack);
    return true;
  });
  for (const auto& [key, interval] : intervals) {
    const auto [down, up] = interval.slack;
    const interp::Term place(vocabulary.terms(), interval.variable);
    if (down == 0 && up == 0 && !key.second)
      summary.pins.pin(*vocabulary.atomOf(interval.variable));
    else
      summary.guards.push_back(
          {(place - place.like(interval.value.value() - down) <= place.like(down + up)).expr(),
           {},
           key.second});
  }
}

} // namespace breakpath::merge
