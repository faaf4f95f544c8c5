#include "interp/semantics/values/overflow.h"

#include "interp/semantics/context/checks.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

using ir::Op;

/// How many bits are enough for it as a signed number.
unsigned significantBits(Term number) {
  const Expr expr = number.expr();
  if (expr.op() == solver::Op::SignExtend) return expr.operand(0).width();
  return std::min<unsigned>(std::bit_width(number.greatest()) + 1, number.width());
}

Term productOverflows(Term left, Term right) {
  const unsigned width = left.width();
  // As in `(long)a * b`, which Z3 would take minutes over.
  if (significantBits(left) + significantBits(right) <= width) return left != left;
  const Term exact = left.resize(2 * width, true) * right.resize(2 * width, true);
  return exact != exact.resize(width).resize(2 * width, true);
}

Term shiftIsUndefined(const ir::Node& node, Term value, Term count) {
  const unsigned width = value.width();
  const Term isTooFar = count >= width;
  // C++ defines the rest, and so does -fwrapv. The lowering says so by `wraps`.
  if (node.op == Op::ShiftRight || !node.type.isSigned || node.wraps) return isTooFar;
  return isTooFar || (value >> (count.like(width - 1) - count)) != 0;
}

std::string numberText(ExecutionContext& witness, Term term, bool isSigned) {
  const unsigned unused = 128 - term.width();
  const Bits bits = witness.evaluate(term);
  return isSigned ? fmt::format("{}", static_cast<__int128>(bits << unused) >> unused)
                  : fmt::format("{}", bits);
}

std::string describeFault(ExecutionContext& witness, const ir::Node& node, Term left, Term right) {
  const std::string first = numberText(witness, left, node.type.isSigned);
  const std::string second = numberText(witness, right, true);
  const bool isShift = node.op == Op::ShiftLeft || node.op == Op::ShiftRight;
  if (isShift && witness.evaluate(right) >= node.type.bits)
    return fmt::format("a value of {} bits is shifted by {}", node.type.bits, second);
  if (isShift && witness.evaluate(left.isNegative()))
    return fmt::format("the negative value {} is shifted left", first);
  const char* symbol = isShift                   ? "<<"
                       : node.op == Op::Add      ? "+"
                       : node.op == Op::Subtract ? "-"
                                                 : "*";
  return fmt::format("{} does not fit a signed integer of {} bits",
                     node.op == Op::Negate ? fmt::format("-({})", first)
                                           : fmt::format("{} {} {}", first, symbol, second),
                     node.type.bits);
}

/// Lets merging keep "this cannot overflow" in place of the operands' very values.
void noteSafe(ExecutionContext& path, size_t eventsBefore, BugKind kind) {
  if (!path.trace) return;
  TraceEvent event{.kind = TraceEvent::Safe, .bug = kind};
  auto& events = path.trace->events;
  if (events.size() > eventsBefore && events.back().kind == TraceEvent::Refuted) {
    event.fact = events.back().fact;
    events.pop_back();
  }
  path.note(event);
}

} // namespace

std::optional<BugKind> arithmeticCheckOf(const ir::Program& program, const Checks& checks,
                                         const ir::Function& function, const ir::Node& node) {

  const bool shifts = node.op == Op::ShiftLeft || node.op == Op::ShiftRight;
  const bool mayOverflow =
      (node.op == Op::Add || node.op == Op::Subtract || node.op == Op::Negate ||
       (node.op == Op::Multiply && node.type.bits <= 64)) &&
      node.type.isSigned && node.type.bits >= 32 &&
      !program.units[function.unit].signedOverflowWraps;
  if (node.type.kind != ir::Type::Integer ||
      !(shifts ? checks.shift : mayOverflow && checks.signedOverflow))
    return std::nullopt;
  const ir::FileId file = function.places[node.place].file;
  if (file == ir::none || program.files[file].isSystemHeader) return std::nullopt;
  return shifts ? BugKind::Shift : BugKind::SignedOverflow;
}

Term isUndefinedFor(const ir::Node& node, Term left, Term right) {
  const auto exceedsWidth = [&](solver::Op op) {
    if (left.width() > 64) {
      const Term result = left.apply(op, right);
      return ((left ^ result) & (op == solver::Op::Add ? right ^ result : left ^ right))
          .isNegative();
    }
    // In this form the bounds of small operands settle it with no solver.
    const unsigned wider = left.width() + 1;
    const Term exact = left.resize(wider, true).apply(op, right.resize(wider, true));
    return (exact + exact.like(Bits{1} << (left.width() - 1))).isNegative();
  };
  switch (node.op) {
  case Op::Add: return exceedsWidth(solver::Op::Add);
  case Op::Subtract: return exceedsWidth(solver::Op::Subtract);
  case Op::Multiply: return productOverflows(left, right);
  case Op::Negate: return left == left.like(Bits{1} << (left.width() - 1));
  default: return shiftIsUndefined(node, left, right);
  }
}

void checkArithmetic(ExecutionContext& path, const Frame& frame) {
  const ir::Node& node = frame.node();
  const std::optional<BugKind> kind =
      arithmeticCheckOf(path.program, path.options().checks, frame.function(), node);
  if (!kind) return;
  const Value& first = frame.registers[node.a];
  const Value& second = node.b == ir::none ? first : frame.registers[node.b];
  if (first.indeterminate || second.indeterminate) return path.noteUninitialized();
  const Term left = path.term(first, node.type.bits);
  const Term right = path.term(second, node.type.bits);
  const Term happens = isUndefinedFor(node, left, right);
  const size_t eventsBefore = path.trace ? path.trace->events.size() : 0;
  if (!path.findInput(happens, kind)) return noteSafe(path, eventsBefore, *kind);
  path.noteOperands();
  path.check({*kind, happens, [&](ExecutionContext& witness, Finding& finding) {
                finding.message = describeFault(witness, node, left, right);
                return std::nullopt;
              }});
}

} // namespace breakpath::interp
