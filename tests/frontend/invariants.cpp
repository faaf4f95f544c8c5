#include "tests/frontend/invariants.h"

#include "tests/frontend/print.h"

#include <map>
#include <set>

namespace breakpath::test {
namespace {

using namespace ir;

constexpr Type condition{Type::Integer, 1, false};
constexpr Type pointer{Type::Pointer, 64, false};

class Checker {
public:
  Checker(const Program& program, FunctionId id, std::vector<std::string>& found)
      : program_(program), function_(program.functions[id]), id_(id), found_(found),
        owners_(function_.nodes.size(), none) {}

  void check() {
    for (StatementId id = function_.firstStatement; id < function_.endStatement; ++id) {
      const Statement& statement = program_.statements[id];
      at_ = statement.begin;
      require(statement.function == id_, "the statement names its function");
      require(node().op == Op::Statement && node().statement == id, "it begins with its own node");
      for (; at_ < statement.end; ++at_) {
        require(owners_[at_] == none, "statements do not overlap");
        owners_[at_] = id;
      }
    }
    for (at_ = {}; at_ < function_.nodes.size(); ++at_) checkNode();
    at_ = {};
    require(program_.statements[function_.firstStatement].end == 1, "the entry does nothing");
    require(function_.nodes.back().op == Op::Return, "the last node returns");
    for (StatementId id = function_.firstStatement; id < function_.endStatement; ++id) {
      checkTypes(program_.statements[id]);
      checkFlow(program_.statements[id]);
    }
  }

private:
  const Node& node() const { return function_.nodes[at_]; }

  void require(bool holds, const char* rule) {
    if (holds) return;
    found_.push_back(
        function_.name + ", line " + std::to_string(function_.places[node().place].caret.line) +
        ", node " + std::to_string(at_) + " (" + print(program_, function_, node()) + "): " + rule);
  }

  std::vector<NodeId> targets() const {
    std::vector<NodeId> all;
    switch (node().op) {
    case Op::Return: return {};
    case Op::Jump: return {node().target};
    case Op::Branch: return {node().target, node().otherwise};
    case Op::Switch:
      for (const auto& label : function_.switches[node().table].cases) all.push_back(label.target);
      all.push_back(function_.switches[node().table].otherwise);
      return all;
    case Op::IndirectJump:
      for (const auto& label : function_.addressedLabels) all.push_back(label.node);
      return all;
    default: return {at_ + 1};
    }
  }

  void checkNode() {
    require(owners_[at_] != none || node().op == Op::Jump, "only jumps lie between statements");
    const Place& place = function_.places[node().place];
    require(place.file < program_.files.size() && place.begin.line > 0 &&
                place.begin <= place.caret && place.caret <= place.end,
            "the place is in order");
    for (const NodeId target : targets()) {
      require(target < owners_.size() &&
                  (owners_[target] == owners_[at_] || owners_[target] == none ||
                   function_.nodes[target].op == Op::Statement),
              "control enters a statement at its start");
    }
    if (node().op == Op::Call)
      require(function_.calls[node().call].node == at_, "it is its call's");
    if (node().op != Op::LocalAddress && node().op != Op::LoadLocal && node().op != Op::StoreLocal)
      return;
    const Local& local = function_.locals[node().local];
    require(local.scopeBegin <= at_ && at_ < local.scopeEnd, "the local is alive");
    require(local.addressTaken == (node().op == Op::LocalAddress), "the local is used in one way");
    if (node().op != Op::LocalAddress)
      require(local.size == (node().type.bits == 80 ? 16 : node().type.bits / 8), "it is whole");
  }

  void checkTypes(const Statement& statement) {
    types_.clear();
    std::set<Register> copied;
    for (at_ = statement.begin; at_ < statement.end; ++at_) {
      checkOperands();
      const Register result = node().result;
      if (result == none) continue;
      const Type type = isComparison(node().op) ? condition : node().type;
      require(result < function_.registerCount && type.kind != Type::Void, "the result is valid");
      require(!types_.contains(result) ||
                  (node().op == Op::Copy && copied.contains(result) && types_[result] == type),
              "only copies share a result");
      if (node().op == Op::Copy) copied.insert(result);
      types_[result] = type;
    }
  }

  Type typeOf(Register value) const { return types_.contains(value) ? types_.at(value) : Type{}; }
  bool isOffset(Register value) const {
    return typeOf(value).kind == Type::Integer && typeOf(value).bits == 64;
  }

  bool operandsAgree() const {
    const Type a = typeOf(node().a);
    const Type b = typeOf(node().b);
    const Type type = node().type;
    switch (node().op) {
    case Op::Index: return a == pointer && isOffset(node().b);
    case Op::Allocate: return isOffset(node().a);
    case Op::Member:
    case Op::Narrow:
    case Op::Load:
    case Op::LoadBits:
    case Op::ZeroBytes:
    case Op::IndirectJump:
    case Op::VaStart:
    case Op::VaArg: return a == pointer;
    case Op::PointerDifference:
    case Op::CopyBytes: return a == pointer && b == pointer;
    case Op::Store:
    case Op::StoreBits: return a == pointer && b == type;
    case Op::Copy:
    case Op::StoreLocal:
    case Op::Negate:
    case Op::Complement:
    case Op::Switch: return a == type;
    case Op::Convert: return a == node().from && a != type;
    case Op::Branch: return a == condition;
    case Op::Return: return node().a == none || a == function_.result.type;
    default:
      if (node().op < Op::Add || node().op > Op::LessEqual) return node().a == none;
      return a == type && b == type && (isComparison(node().op) || type != pointer);
    }
  }

  void checkOperands() {
    require(operandsAgree(), "the types agree");
    if (node().op != Op::Call) return;
    const Call& call = function_.calls[node().call];
    require((call.callee == none) == (typeOf(call.pointer) == pointer), "it has one callee");
    require((call.result.aggregateSize != 0) == (typeOf(call.resultAddress) == pointer),
            "an aggregate result has an address");
    for (const Argument& argument : call.arguments)
      require(typeOf(argument.value) == argument.passing.type, "the arguments agree");
  }

  /// Walks all paths, with the registers that are set on every path to each node.
  void checkFlow(const Statement& statement) {
    std::map<NodeId, std::vector<bool>> setAt{
        {statement.begin + 1, std::vector<bool>(types_.size())}};
    std::set<NodeId> pending{statement.begin + 1};
    std::set<StatementId> successors;
    bool returns = false;
    while (!pending.empty()) {
      at_ = pending.extract(pending.begin()).value();
      if (node().op == Op::Statement) {
        successors.insert(node().statement);
        continue;
      }
      returns |= node().op == Op::Return;
      std::vector<bool> isSet = setAt[at_];
      forEachOperand(function_, node(), [&](Register operand) {
        require(operand < isSet.size() && isSet[operand], "registers are set before their use");
      });
      if (node().result < isSet.size()) isSet[node().result] = true;
      for (const NodeId target : targets()) {
        auto [entry, changed] = setAt.try_emplace(target, isSet);
        for (size_t i = 0; !changed && i < isSet.size(); ++i)
          changed = entry->second[i] && !isSet[i];
        if (!changed) continue;
        for (size_t i = 0; i < isSet.size(); ++i) entry->second[i] = entry->second[i] && isSet[i];
        pending.insert(target);
      }
    }
    at_ = statement.begin;
    require(std::vector(successors.begin(), successors.end()) == statement.successors,
            "the successors are right");
    require(returns == statement.mayReturn, "mayReturn is right");
  }

  const Program& program_;
  const Function& function_;
  FunctionId id_;
  std::vector<std::string>& found_;
  std::vector<StatementId> owners_;
  std::map<Register, Type> types_;
  NodeId at_{};
};

} // namespace

std::vector<std::string> violations(const Program& program) {
  std::vector<std::string> found;
  for (FunctionId id{}; id < program.functions.size(); ++id)
    if (program.functions[id].hasSource()) Checker(program, id, found).check();
  return found;
}

} // namespace breakpath::test
