#include "frontend/lowering/builder.h"

#include <algorithm>
#include <utility>

namespace breakpath::frontend {
namespace {

std::vector<ir::NodeId> nodesAfter(const ir::Function& function, ir::NodeId id) {
  const ir::Node& node = function.nodes[id];
  std::vector<ir::NodeId> next;
  switch (node.op) {
  case Op::Return: break;
  case Op::Jump: return {node.target};
  case Op::Branch: return {node.target, node.otherwise};
  case Op::Switch:
    for (const ir::Switch::Case& label : function.switches[node.table].cases)
      next.push_back(label.target);
    next.push_back(function.switches[node.table].otherwise);
    break;
  case Op::IndirectJump:
    for (const ir::AddressedLabel& label : function.addressedLabels) next.push_back(label.node);
    break;
  default: return {id + 1};
  }
  return next;
}

void findSuccessors(Body& body) {
  std::vector<ir::StatementId> lastVisitor(body.function.nodes.size(), none);
  std::vector<ir::NodeId> pending;
  for (ir::StatementId id{}; id < body.statements.size(); ++id) {
    ir::Statement& statement = body.statements[id];
    pending.push_back(statement.begin + 1);
    while (!pending.empty()) {
      const ir::NodeId at = pending.back();
      pending.pop_back();
      if (std::exchange(lastVisitor[at], id) == id) continue;
      const ir::Node& node = body.function.nodes[at];
      if (node.op == Op::Statement) {
        statement.successors.push_back(node.statement);
        continue;
      }
      statement.mayReturn |= node.op == Op::Return;
      for (const ir::NodeId next : nodesAfter(body.function, at)) pending.push_back(next);
    }
    std::sort(statement.successors.begin(), statement.successors.end());
  }
}

} // namespace

uint32_t Builder::addPlace(const ir::Place& place) {
  std::vector<ir::Place>& places = function().places;
  const auto isSame = [&](const ir::Place& other) {
    return other.file == place.file && other.begin == place.begin && other.end == place.end &&
           other.caret == place.caret;
  };
  if (places.empty() || !isSame(places.back())) places.push_back(place);
  return places.size() - 1;
}

uint32_t Builder::addName(const std::string& name) {
  std::vector<std::string>& names = function().names;
  const size_t index = std::find(names.begin(), names.end(), name) - names.begin();
  if (index == names.size()) names.push_back(name);
  return index;
}

void Builder::beginStatement() {
  if (statementDepth_++ > 0) return;
  const auto id = ir::StatementId(body_.statements.size());
  body_.statements.push_back({.begin = nextNode(), .place = function().places[place_]});
  effect({.op = Op::Statement, .statement = id});
}

void Builder::endStatement() {
  if (--statementDepth_ > 0) return;
  body_.statements.back().end = nextNode();
  for (const ir::LocalId local : temporaries_) function().locals[local].scopeEnd = nextNode();
  temporaries_.clear();
  function().registerCount = std::max<uint32_t>(function().registerCount, registers_.size());
  registers_.clear();
}

void Builder::beginScope() { scopes_.push_back({.begin = nextNode()}); }

void Builder::endScope() {
  for (const ir::LocalId local : scopes_.back().locals)
    function().locals[local].scopeEnd = nextNode();
  scopes_.pop_back();
}

ir::LocalId Builder::addLocal(ir::Local local) {
  const auto id = ir::LocalId(function().locals.size());
  local.scopeBegin = local.isVariableLength ? nextNode() : scopes_.back().begin;
  scopes_.back().locals.push_back(id);
  function().locals.push_back(std::move(local));
  return id;
}

Register Builder::temporary(uint64_t size, const std::string& typeName) {
  temporaries_.push_back(ir::LocalId(function().locals.size()));
  function().locals.push_back({.typeName = typeName,
                               .size = size,
                               .place = function().places[place_],
                               .scopeBegin = body_.statements.back().begin,
                               .addressTaken = true});
  return addressOf(temporaries_.back());
}

void Builder::effect(ir::Node node) {
  node.place = place_;
  function().nodes.push_back(node);
}

Register Builder::value(ir::Node node) {
  node.result = newRegister(isComparison(node.op) ? conditionType : node.type);
  registers_.back().definition = nextNode();
  effect(node);
  return node.result;
}

Register Builder::newRegister(ir::Type type) {
  registers_.push_back({.type = type});
  return Register(registers_.size() - 1);
}

std::optional<ir::NodeId> Builder::definitionOf(Register value) const {
  const ir::NodeId id = registers_[value].definition;
  return id == none ? std::nullopt : std::optional(id);
}

Register Builder::hide(Register value) {
  if (value != none) registers_[value].definition = none;
  return value;
}

std::optional<__int128> Builder::integerIn(Register value) const {
  const std::optional<ir::NodeId> id = definitionOf(value);
  if (!id) return std::nullopt;
  const ir::Node& node = body_.function.nodes[*id];
  if (node.op != Op::Constant || node.type.kind != ir::Type::Integer || node.type.bits > 64)
    return std::nullopt;
  if (node.type.isSigned) return node.constant;
  return static_cast<uint64_t>(node.constant);
}

Register Builder::constant(ir::Type type, unsigned __int128 bits) {
  if (type.bits > 64) {
    const uint32_t index = function().wideConstants.size();
    function().wideConstants.push_back(bits);
    return value({.op = Op::Constant, .type = type, .wideConstant = index});
  }
  const unsigned spare = 64 - type.bits;
  const uint64_t high = static_cast<uint64_t>(bits) << spare;
  const int64_t extended =
      type.isSigned ? static_cast<int64_t>(high) >> spare : static_cast<int64_t>(high >> spare);
  return value({.op = Op::Constant, .type = type, .constant = extended});
}

Register Builder::member(Register base, uint64_t offset) {
  return value(
      {.op = Op::Member, .type = pointerType, .a = base, .offset = static_cast<int64_t>(offset)});
}

Register Builder::castToRecord(Register pointer, uint32_t size) {
  return value({.op = Op::Member, .type = pointerType, .a = pointer, .recordSize = size});
}

Register Builder::unary(Op op, Register a) { return value({.op = op, .type = typeOf(a), .a = a}); }

Register Builder::binary(Op op, Register a, Register b) {
  return value({.op = op, .type = typeOf(a), .a = a, .b = b});
}

Register Builder::convert(Register value, ir::Type type) {
  const ir::Type from = typeOf(value);
  if (from == type) return value;
  return this->value({.op = Op::Convert, .type = type, .from = from, .a = value});
}

Register Builder::load(ir::Type type, Register address) {
  return value({.op = Op::Load, .type = type, .a = address});
}

void Builder::store(Register address, Register value) {
  effect({.op = Op::Store, .type = typeOf(value), .a = address, .b = value});
}

void Builder::storeLoosely(Register address, Register value) {
  effect({.op = Op::Store, .type = typeOf(value), .isLoose = true, .a = address, .b = value});
}

void Builder::copy(Register to, Register from) {
  effect({.op = Op::Copy, .type = typeOf(to), .result = to, .a = from});
}

void Builder::copyBytes(Register to, Register from, uint64_t size) {
  if (size == 0) return;
  effect({.op = Op::CopyBytes, .a = to, .b = from, .byteCount = static_cast<int64_t>(size)});
}

void Builder::zeroBytes(Register address, uint64_t size) {
  if (size == 0) return;
  effect({.op = Op::ZeroBytes, .a = address, .byteCount = static_cast<int64_t>(size)});
}

Register Builder::native(const std::string& what, std::vector<Register> operands, ir::Type type) {
  std::erase(operands, none);
  const ir::Node node{.op = Op::Native,
                      .type = type,
                      .name = addName(what),
                      .operands = std::ssize(function().nativeOperands)};
  function().nativeOperands.push_back(std::move(operands));
  if (type.kind != ir::Type::Void) return value(node);
  effect(node);
  return none;
}

Label Builder::newLabel() {
  labels_.push_back(none);
  return static_cast<Label>(labels_.size() - 1);
}

void Builder::bind(Label label) { labels_[static_cast<uint32_t>(label)] = nextNode(); }

void Builder::jump(Label target) { effect({.op = Op::Jump, .target = ir::NodeId(target)}); }

void Builder::branch(Register condition, Label ifTrue, Label ifFalse, Origin origin) {
  if (const std::optional<__int128> known = integerIn(condition)) {
    jump(*known != 0 ? ifTrue : ifFalse);
    return;
  }
  effect({.op = Op::Branch,
          .type = conditionType,
          .isImplicit = origin == Origin::Implicit,
          .a = condition,
          .target = ir::NodeId(ifTrue),
          .otherwise = ir::NodeId(ifFalse)});
}

void Builder::onlyIf(Register condition, llvm::function_ref<void()> body) {
  const Label holds = newLabel();
  const Label done = newLabel();
  branch(condition, holds, done, Origin::Implicit);
  bind(holds);
  body();
  bind(done);
}

void Builder::resolveLabels() {
  // A label that was never bound lies in an operand that is not evaluated.
  std::replace(labels_.begin(), labels_.end(), ir::NodeId(none), body_.statements.back().begin);
  for (ir::Node& node : function().nodes) {
    if (node.op == Op::Jump || node.op == Op::Branch || node.op == Op::LabelAddress)
      node.target = labels_[node.target];
    if (node.op == Op::Branch) node.otherwise = labels_[node.otherwise];
  }
  for (ir::Call& call : function().calls)
    if (call.landing != none) call.landing = labels_[call.landing];
  for (ir::Switch& table : function().switches) {
    for (ir::Switch::Case& label : table.cases) label.target = labels_[label.target];
    table.otherwise = labels_[table.otherwise];
  }
  for (ir::AddressedLabel& label : function().addressedLabels) label.node = labels_[label.node];
}

Body Builder::finish() {
  resolveLabels();
  findSuccessors(body_);
  return std::move(body_);
}

} // namespace breakpath::frontend
