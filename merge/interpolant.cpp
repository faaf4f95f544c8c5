#include "merge/interpolant.h"

#include "interp/semantics/control/control.h"
#include "interp/semantics/memory/region.h"
#include "interp/semantics/values/overflow.h"
#include "merge/dataflow.h"

#include <algorithm>

namespace breakpath::merge {
namespace {

using interp::Fact;
using interp::Term;
using interp::TraceEvent;

/// A long piece would get a guard for each turn of its loops. Past this many, it pins instead.
constexpr size_t mostNewGuards = 64;

/// A condition that is known once the demands are.
using Condition = std::function<Term()>;

struct PendingGuard {
  Guard guard;
  Condition holds;
  /// Latest first.
  std::vector<Condition> premises;
  /// The last of those is the fork that the piece starts with.
  bool restsOnFork = false;
};

class BackwardPass {
public:
  BackwardPass(Pins pins, const Piece& piece, Coverage coverage, Vocabulary& vocabulary,
               const interp::SubObjects& subObjects)
      : piece_(piece), coverage_(coverage), vocabulary_(vocabulary), subObjects_(subObjects),
        flow_(vocabulary, std::move(pins)) {}

  bool inherit(Guard guard);
  bool run();
  Summary finish();

private:
  Term term(Expr expr) const { return {vocabulary_.terms(), expr}; }
  bool generalizes() const { return coverage_ != Coverage::Context && newGuards_ < mostNewGuards; }

  void require(Condition holds, std::vector<Expr> core, std::optional<Check> check = {});
  bool anyRestsOn(Expr condition) const;
  void weaken(Expr condition, const Condition& premise);
  void decision(const TraceEvent& event);
  void node(size_t& at);
  void safeArithmetic(const TraceEvent& event);
  bool access(size_t& at);
  bool requireBounds(const TraceEvent& event, const TraceEvent& bounds, std::vector<Expr> core);

  const Piece& piece_;
  Coverage coverage_;
  Vocabulary& vocabulary_;
  const interp::SubObjects& subObjects_;
  Dataflow flow_;
  std::vector<PendingGuard> guards_;
  size_t newGuards_ = 0;
  bool isAtFork_ = false;
  /// The variables of input functions' results that the piece made.
  std::vector<Expr> nondetResults_;
};

bool BackwardPass::inherit(Guard guard) {
  std::vector<std::pair<Expr, DemandId>> bindings;
  for (const Expr variable : vocabulary_.variablesIn(guard.formula)) {
    const Atom* atom = vocabulary_.atomOf(variable);
    if (!atom || atom->kind == Atom::Future) continue;
    const Expr actual = vocabulary_.valueIn(piece_.end, *atom);
    if (!actual) return false;
    bindings.emplace_back(variable, atom->kind == Atom::Register
                                        ? flow_.demands.ofRegister(atom->name, atom->width)
                                        : flow_.demands.ofMemory(atom->bytes(), actual));
  }
  Condition holds = [this, formula = guard.formula, bindings = std::move(bindings)] {
    const auto valueOf = [&](Expr variable) {
      for (const auto& [bound, demand] : bindings)
        if (bound == variable) return flow_.demands.termOf(demand).expr();
      return variable;
    };
    const bool isUnchanged = std::ranges::all_of(
        bindings, [&](const auto& each) { return valueOf(each.first) == each.first; });
    return term(isUnchanged ? formula : vocabulary_.terms().substitute(formula, valueOf));
  };
  guards_.push_back({std::move(guard), std::move(holds)});
  return true;
}

void BackwardPass::require(Condition holds, std::vector<Expr> core, std::optional<Check> check) {
  if (check && check->bug && coverage_ == Coverage::Branch) return;
  ++newGuards_;
  guards_.push_back({{{}, std::move(core), check}, std::move(holds)});
}

bool BackwardPass::anyRestsOn(Expr condition) const {
  return std::ranges::any_of(guards_, [&](const PendingGuard& pending) {
    return std::ranges::count(pending.guard.core, condition) > 0;
  });
}

void BackwardPass::weaken(Expr condition, const Condition& premise) {
  for (PendingGuard& pending : guards_) {
    if (std::erase(pending.guard.core, condition) == 0) continue;
    pending.premises.push_back(premise);
    pending.guard.wasWeakened = true;
    pending.restsOnFork = isAtFork_;
  }
}

void BackwardPass::decision(const TraceEvent& event) {
  const Fact* fact = event.fact == ir::none ? nullptr : &piece_.facts[event.fact];
  const RegisterName subject{event.depth, event.node->a};
  const bool isConstant = !fact || !fact->condition;
  if (coverage_ == Coverage::Context || (isConstant && !generalizes())) flow_.pins.pin(subject);
  if (isConstant && flow_.pins.has(subject)) return;
  // Both sides were explored, so it does not matter which is taken, unless a guard rests on it.
  if (event.forked && !anyRestsOn(fact->condition)) return;

  const bool isSwitch = event.node->op == ir::Op::Switch;
  const DemandId demand = flow_.demands.ofRegister(subject, isSwitch ? event.node->type.bits : 1);
  const Condition goesThisWay = [this, demand, isSwitch, fact, outcome = event.outcome] {
    const Term value = flow_.demands.termOf(demand);
    const Term answer = isSwitch ? interp::matchesAny(value, fact->labels) : value;
    return outcome ? answer : !answer;
  };
  if (event.forked)
    weaken(fact->condition, goesThisWay);
  else
    require(goesThisWay, fact ? fact->core : std::vector<Expr>(),
            callStraightAfter(event.node, event.nodeId, !event.outcome)
                ? std::optional(Check{event.node, {}, !event.outcome})
                : std::nullopt);
}

bool BackwardPass::requireBounds(const TraceEvent& event, const TraceEvent& bounds,
                                 std::vector<Expr> core) {
  const uint64_t size = interp::sizeOf(event.node->type);
  uint64_t begin = 0;
  uint64_t end = bounds.size;
  if (bounds.value.subObject) {
    const interp::SubObject& subObject = subObjects_[bounds.value.subObject];
    if (subObject.begin.expr || subObject.length || subObject.terminator ||
        subObject.begin.bits > end)
      return false;
    begin = subObject.begin.bits;
    end = std::min(end, begin + subObject.size);
  }
  if (end - begin < size) return false;
  const DemandId offset = flow_.demands.ofRegister({event.depth, event.node->a}, 64);
  const bool isLoad = event.node->op == ir::Op::Load;
  require([=, this] { return flow_.demands.termOf(offset) - begin <= end - begin - size; },
          std::move(core),
          Check{event.node,
                isLoad ? interp::BugKind::OutOfBoundsRead : interp::BugKind::OutOfBoundsWrite});
  return true;
}

/// False if the access is to be taken event by event. Otherwise moves `at` to its Bounds.
bool BackwardPass::access(size_t& at) {
  const TraceEvent& event = piece_.events[at];
  const ir::Node& node = *event.node;
  const bool isLoad = node.op == ir::Op::Load;
  std::vector<Expr> core;
  size_t start = at;
  while (start > 0) {
    const TraceEvent& inner = piece_.events[--start];
    if (inner.kind == TraceEvent::Bounds) break;
    if (inner.kind == TraceEvent::Refuted &&
        piece_.facts[inner.fact].bug == interp::BugKind::UninitializedRead)
      return false;
    if (inner.kind == TraceEvent::Refuted && piece_.facts[inner.fact].bug)
      core = piece_.facts[inner.fact].core;
    else if (inner.kind != TraceEvent::Read && inner.kind != TraceEvent::Refuted &&
             (isLoad || inner.kind != TraceEvent::Write))
      return false;
  }
  const TraceEvent& bounds = piece_.events[start];
  if (bounds.kind != TraceEvent::Bounds || bounds.node != &node) return false;

  if (isLoad)
    flow_.pins.loaded.add(
        bounds.value.expr ? bytesAt(bounds.address, bounds.size)
                          : bytesAt(bounds.address + bounds.value.bits, interp::sizeOf(node.type)));
  // If nothing that matters is read or overwritten, any offset within the object will do.
  const RegisterName pointer{event.depth, node.a};
  const bool matters = isLoad ? flow_.wants(RegisterName{event.depth, node.result})
                              : flow_.wants(bytesAt(bounds.address, bounds.size));
  const bool isSettled = flow_.pins.has(pointer) && !bounds.value.expr;
  if (matters || isSettled || !generalizes() || !requireBounds(event, bounds, std::move(core))) {
    if (bounds.value.expr) return false;
    const uint64_t address = bounds.address + bounds.value.bits;
    if (isLoad)
      flow_.load(event, address);
    else
      flow_.store(bytesAt(address, interp::sizeOf(node.type)), {event.depth, node.b},
                  node.type.kind != ir::Type::Pointer);
    flow_.pins.pin(pointer);
  }
  at = start;
  return true;
}

void BackwardPass::node(size_t& at) {
  const TraceEvent& event = piece_.events[at];
  const ir::Op op = event.node->op;
  if (op == ir::Op::LoadLocal)
    flow_.pins.loaded.add(bytesAt(event.address, interp::sizeOf(event.node->type)));
  if (op == ir::Op::StoreLocal)
    flow_.pins.loaded.remove(bytesAt(event.address, interp::sizeOf(event.node->type)));
  // A value is live if it is read at all.
  if (coverage_ == Coverage::Context && (op == ir::Op::Load || op == ir::Op::LoadLocal))
    flow_.pins.pin(RegisterName{event.depth, event.node->result});
  if ((op != ir::Op::Load && op != ir::Op::Store) || !access(at)) flow_.node(event);
}

void BackwardPass::safeArithmetic(const TraceEvent& event) {
  const ir::Node* node = event.node;
  const RegisterName first{event.depth, node->a};
  const RegisterName second{event.depth, node->b == ir::none ? node->a : node->b};
  if (!generalizes()) flow_.pins.pin(first), flow_.pins.pin(second);
  const DemandId left = flow_.demands.ofRegister(first, node->type.bits);
  const DemandId right = flow_.demands.ofRegister(second, node->type.bits);
  require(
      [=, this] {
        return !interp::isUndefinedFor(*node, flow_.demands.termOf(left),
                                       flow_.demands.termOf(right));
      },
      event.fact == ir::none ? std::vector<Expr>() : piece_.facts[event.fact].core,
      Check{node, event.bug});
}

bool BackwardPass::run() {
  for (size_t at = piece_.events.size(); at-- > 0;) {
    const TraceEvent& event = piece_.events[at];
    const auto bytes = [&] { return bytesAt(event.address, event.size); };
    const auto name = [&] { return RegisterName{event.depth, event.operand}; };
    isAtFork_ = at == 0 && event.forked;
    switch (event.kind) {
    case TraceEvent::Node: node(at); break;
    case TraceEvent::Bounds: break;
    case TraceEvent::Read: flow_.pins.memory.add(bytes()); break;
    case TraceEvent::Write: flow_.overwrite(bytes()), flow_.pins.loaded.remove(bytes()); break;
    case TraceEvent::Copy:
      flow_.copy(bytes(), event.value.bits);
      if (flow_.pins.loaded.overlaps(bytes()))
        flow_.pins.loaded.add(bytesAt(event.value.bits, event.size));
      break;
    case TraceEvent::Pass: flow_.store(bytes(), name(), event.outcome); break;
    case TraceEvent::Use: flow_.pins.pin(name()); break;
    case TraceEvent::Define: flow_.define(name(), event.value); break;
    case TraceEvent::Return: flow_.returnInto(event); break;
    case TraceEvent::NondetCall: nondetResults_.push_back(event.value.expr); break;
    case TraceEvent::Decision: decision(event); break;
    case TraceEvent::Refuted: {
      const Fact& fact = piece_.facts[event.fact];
      require([this, &fact] { return !term(fact.condition); }, fact.core,
              fact.bug ? std::optional(Check{event.node, fact.bug}) : std::nullopt);
      break;
    }
    case TraceEvent::Safe: safeArithmetic(event); break;
    case TraceEvent::Narrowed: {
      const Expr condition = piece_.facts[event.fact].condition;
      weaken(condition, [this, condition] { return term(condition); });
      break;
    }
    case TraceEvent::UsesInput: flow_.pins.input = true; break;
    case TraceEvent::Native:
      flow_.mayOverwrite({0, ~uint64_t{0}});
      flow_.pins.library |= event.outcome;
      break;
    case TraceEvent::Unexplainable: return false;
    }
  }
  return true;
}

Summary BackwardPass::finish() {
  flow_.demands.finish();
  Summary before{std::move(flow_.pins)};
  for (PendingGuard& pending : guards_) {
    Guard& guard = pending.guard;
    Term formula = pending.holds();
    guard.conclusion = {};
    for (const Condition& premise : pending.premises) {
      if (pending.restsOnFork && nondetResults_.empty()) guard.conclusion = formula.expr();
      formula = !premise() || formula;
    }
    if (formula.isTrue()) continue;
    guard.formula = formula.expr();
    if (!nondetResults_.empty())
      guard.formula = vocabulary_.terms().substitute(guard.formula, [&](Expr variable) {
        if (std::ranges::count(nondetResults_, variable) == 0) return Expr();
        return vocabulary_.variableFor({Atom::Future, guard.futures++, {}, variable.width()});
      });
    before.guards.push_back(std::move(guard));
  }
  return before;
}

} // namespace

const ir::Node* callStraightAfter(const ir::Node* branch, ir::NodeId index, bool side) {
  constexpr int mostNodes = 32;
  if (branch->op != ir::Op::Branch) return nullptr;
  const ir::Node* first = branch - index;
  const ir::Node* node = first + (side ? branch->target : branch->otherwise);
  for (int left = mostNodes; left > 0; --left) {
    switch (node->op) {
    case ir::Op::Call: return node;
    case ir::Op::Jump: node = first + node->target; break;
    case ir::Op::Statement:
    case ir::Op::Constant:
    case ir::Op::LiteralAddress: ++node; break;
    default: return nullptr;
    }
  }
  return nullptr;
}

std::optional<Summary> carryBack(Summary after, const Piece& piece, Coverage coverage,
                                 Vocabulary& vocabulary, const interp::SubObjects& subObjects) {
  BackwardPass pass(std::move(after.pins), piece, coverage, vocabulary, subObjects);
  for (Guard& guard : after.guards)
    if (!pass.inherit(std::move(guard))) return std::nullopt;
  return pass.run() ? std::optional(pass.finish()) : std::nullopt;
}

} // namespace breakpath::merge
