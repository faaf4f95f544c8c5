// What each kind of node does with values.
#include "taint/flow/flows.h"

#include "taint/flow/calls.h"
#include "taint/graphs/bounds.h"

namespace breakpath::taint::flow {
namespace {

using ir::Op;

constexpr int64_t vaListSize = 24;

/// The bytes that a Load, a Store or one of their kin covers.
int64_t accessSize(const ir::Node& node) {
  switch (node.op) {
  case Op::LoadBits:
  case Op::StoreBits: return node.bytesOfField();
  case Op::CopyBytes:
  case Op::ZeroBytes: return node.byteCount;
  default: return (node.type.bits + 7) / 8;
  }
}

class FunctionFlows {
public:
  FunctionFlows(Builder& builder, Calls& calls, ir::FunctionId id)
      : builder_(builder), pointsTo_(builder.pointsTo), calls_(calls), id_(id),
        function_(builder.program.functions[id]), entrance_(calls.entranceOf(id)), cfg_(function_),
        definitions_(builder.program, function_, cfg_),
        bounds_(builder.program, function_, cfg_, definitions_),
        first_(builder.addVertices(definitions_.count())),
        firstControl_(builder.addVertices(cfg_.blocks.size())) {}

  void add() {
    builder_.flows.functions[id_].firstVertex = first_;
    addControl();
    for (size_t position = 0; position < function_.parameters.size(); ++position)
      addParameter(function_.parameters[position], entrance_.parameters[position]);
    here_.function = id_;
    for (here_.node = {}; here_.node < function_.nodes.size(); ++here_.node) {
      const ir::Node& node = function_.nodes[here_.node];
      if (node.op == Op::Statement) here_.statement = node.statement;
      here_.control = firstControl_ + cfg_.blockOf[here_.node];
      builder_.flows.owners[self()] = here_.statement;
      addNode(node);
    }
    for (Definition merge = definitions_.firstMerge(); merge < definitions_.count(); ++merge)
      for (const Definition input : definitions_.inputsOf(merge))
        builder_.assign(first_ + input, first_ + merge);
  }

private:
  Vertex self() const { return first_ + here_.node; }
  Vertex operand(ir::Register which) const {
    return which == none ? none : first_ + definitions_.ofRegister(here_.node, which);
  }
  /// Op::Copy if several nodes set the register.
  Op opBehind(ir::Register which) const {
    const Definition definition = definitions_.ofRegister(here_.node, which);
    return definitions_.isNode(definition) ? function_.nodes[definition].op : Op::Copy;
  }

  void addControl() {
    for (BlockId block = 0; block < cfg_.blocks.size(); ++block)
      builder_.link(entrance_.control, firstControl_ + block, Flow::Control);
    for (const auto& [decision, block] : cfg_.controls)
      builder_.link(first_ + cfg_.blocks[decision].end - 1, firstControl_ + block, Flow::Control);
  }

  void addParameter(const ir::Parameter& parameter, Vertex value) {
    if (parameter.passing.aggregateSize != 0) return;
    const Vertex onEntry = first_ + definitions_.onEntry(parameter.local);
    builder_.define(onEntry, builder_.variableOf(value));
    builder_.link(value, onEntry, Flow::Copy);
    if (function_.locals[parameter.local].addressTaken)
      builder_.write({}, builder_.addressOf(builder_.objectOfLocal(id_, parameter.local)), {},
                     value, {Note::Stored, id_});
  }

  /// The node's result is `value`.
  void forward(Vertex value, const std::optional<Note>& note = {}) {
    builder_.define(self(), builder_.variableOf(value));
    builder_.link(value, self(), Flow::Copy, note);
  }

  void takeAddress(ObjectId object) { builder_.define(self(), pointsTo_.startOf(object)); }

  void move(ir::Register pointer, Move move) {
    builder_.define(self(), pointsTo_.moved(builder_.variableOf(operand(pointer)), move));
    builder_.link(operand(pointer), self(), Flow::Copy);
  }

  Vertex checked(ir::Register address, uint64_t size) {
    if (!bounds_.proves(here_.node, address, size)) builder_.markUnproven(here_, operand(address));
    return operand(address);
  }

  void addNode(const ir::Node& node) {
    switch (node.op) {
    case Op::Statement:
    case Op::Jump: break;
    case Op::Constant:
    case Op::LabelAddress: builder_.define(self(), PointsTo::nothing); break;
    case Op::Copy: builder_.underControl(here_, self()); [[fallthrough]];
    case Op::Convert: forward(operand(node.a)); break;

    case Op::LocalAddress: addLocalAddress(node.local); break;
    case Op::GlobalAddress: takeAddress(builder_.flows.globalObjects[node.global]); break;
    case Op::LiteralAddress: takeAddress(Memory::literals); break;
    case Op::FunctionAddress: takeAddress(builder_.objectOfFunction(node.function)); break;
    case Op::Index: addIndex(node); break;
    case Op::Member:
      if (node.offset == 0)
        forward(operand(node.a));
      else
        move(node.a, {Move::Member, node.offset});
      break;
    case Op::Narrow:
      if (node.b == none)
        move(node.a, {Move::Narrow, node.byteCount});
      else
        forward(operand(node.a));
      break;
    case Op::Allocate: addAllocation(node); break;

    case Op::LoadLocal:
      forward(first_ + definitions_.reaching(here_.node));
      builder_.markUse(here_, first_ + definitions_.reaching(here_.node));
      break;
    case Op::StoreLocal: addStoreLocal(node); break;
    case Op::Load:
    case Op::LoadBits:
    case Op::Store:
    case Op::StoreBits:
    case Op::CopyBytes:
    case Op::ZeroBytes: addAccess(node); break;

    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Divide:
    case Op::Remainder:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::ShiftLeft:
    case Op::ShiftRight:
    case Op::Negate:
    case Op::Complement: addArithmetic(node); break;
    case Op::PointerDifference:
    case Op::Equal:
    case Op::NotEqual:
    case Op::Less:
    case Op::LessEqual:
      builder_.define(self(), PointsTo::nothing);
      builder_.link(operand(node.a), self(), Flow::Compute);
      builder_.link(operand(node.b), self(), Flow::Compute);
      break;

    case Op::Branch:
    case Op::Switch:
    case Op::IndirectJump:
      builder_.link(operand(node.a), self(), Flow::Control, here_.note(Note::Decides));
      builder_.underControl(here_, self());
      break;
    case Op::Call: addCall(function_.calls[node.call]); break;
    case Op::Return: addReturn(node); break;
    case Op::VaStart:
      if (entrance_.arguments != none)
        builder_.write(here_, operand(node.a), {.length = vaListSize}, entrance_.arguments,
                       here_.note(Note::Stored));
      break;
    case Op::VaArg:
      forward(
          builder_.read(here_, builder_.read(here_, operand(node.a), {.length = vaListSize}), {}));
      break;
    case Op::Native: addNative(node); break;
    }
  }

  void addLocalAddress(ir::LocalId local) {
    const ObjectId object = builder_.objectOfLocal(id_, local);
    takeAddress(object);
    if (function_.locals[local].name.empty())
      builder_.flows.makers.emplace_back(here_.statement, object);
  }

  void addAllocation(const ir::Node& node) {
    const ObjectId block = builder_.flows.memory.add({Object::StackBlock, id_, here_.node});
    takeAddress(block);
    builder_.link(operand(node.a), self(), Flow::Compute);
    builder_.flows.makers.emplace_back(here_.statement, block);
  }

  void addIndex(const ir::Node& node) {
    builder_.link(operand(node.b), self(), Flow::Compute);
    const std::optional<int64_t> count = bounds_.constantOf(here_.node, node.b);
    if (count == 0) {
      forward(operand(node.a));
      return;
    }
    int64_t distance = node.scale < 0 || opBehind(node.b) == Op::Negate ? -1 : 0;
    if (count && __builtin_mul_overflow(*count, node.scale, &distance)) distance = -1;
    // `(char *)0 + address` makes a pointer of an integer.
    if (builder_.variableOf(operand(node.a)) == PointsTo::nothing) {
      move(node.b, {Move::Anywhere});
      builder_.link(operand(node.a), self(), Flow::Compute);
    } else {
      move(node.a, {Move::Index, std::abs(node.scale), distance});
    }
  }

  void addStoreLocal(const ir::Node& node) {
    const Note note = here_.note(Note::Assigned, node.local);
    forward(operand(node.a), note);
    builder_.link(here_.control, self(), Flow::Control, note);
    builder_.link(first_ + definitions_.reaching(here_.node),
                  Flows::vertexOfStatement(here_.statement), Flow::Overwrite,
                  here_.note(Note::Overwritten));
  }

  void addAccess(const ir::Node& node) {
    const int64_t size = accessSize(node);
    const Extent extent{.length = size};
    const Vertex address = checked(node.a, size);
    const Note note = here_.note(Note::Stored);
    if (node.op == Op::Load || node.op == Op::LoadBits)
      forward(builder_.read(here_, address, extent));
    else if (node.op == Op::CopyBytes)
      builder_.copyBytes(here_, checked(node.b, size), here_, address, size, note);
    else
      builder_.write(here_, address, extent,
                     node.op == Op::ZeroBytes ? builder_.addNumber() : operand(node.b), note);
  }

  /// An integer may be an address, or a piece of one, so the result points where the operands do.
  void addArithmetic(const ir::Node& node) {
    Variable result = PointsTo::nothing;
    for (const ir::Register which : {node.a, node.b}) {
      if (which == none) continue;
      builder_.link(operand(which), self(), Flow::Copy);
      if (node.type.kind == ir::Type::Float) continue;
      result = pointsTo_.either(
          result, pointsTo_.moved(builder_.variableOf(operand(which)), {Move::Anywhere}));
    }
    builder_.define(self(), result);
  }

  void addCall(const ir::Call& call) {
    CallSite site{
        .origin = here_, .call = &call, .pointer = operand(call.pointer), .result = self()};
    if (call.resultAddress != none)
      site.resultAddress = checked(call.resultAddress, call.result.aggregateSize);
    for (const auto& [value, passing] : call.arguments) {
      if (passing.aggregateSize != 0) checked(value, passing.aggregateSize);
      const Op op = opBehind(value);
      const bool isNull = passing.type.kind == ir::Type::Pointer &&
                          builder_.variableOf(operand(value)) == PointsTo::nothing;
      const bool isFixed = op == Op::LiteralAddress || op == Op::FunctionAddress ||
                           (isNull && (op == Op::Constant || op == Op::Convert));
      site.arguments.push_back(
          {operand(value), passing, isNull ? 0 : bounds_.constantOf(here_.node, value), isFixed});
    }
    calls_.add(std::move(site));
  }

  void addReturn(const ir::Node& node) {
    if (node.a == none) return;
    const Note note = here_.note(Note::Returned);
    if (const uint64_t size = function_.result.aggregateSize; size != 0) {
      builder_.copyBytes(here_, checked(node.a, size), here_.unowned(), entrance_.resultAddress,
                         size, note);
    } else {
      builder_.assign(operand(node.a), entrance_.result, note);
      builder_.link(here_.control, entrance_.result, Flow::Control, note);
    }
  }

  /// It may copy anything that its operands reach to anywhere that they reach.
  void addNative(const ir::Node& node) {
    const Vertex anywhere = builder_.moved(self(), {Move::Anywhere});
    ir::forEachOperand(function_, node,
                       [&](ir::Register which) { builder_.assign(operand(which), self()); });
    builder_.assign(builder_.read(here_, anywhere, {}), self());
    builder_.assign(anywhere, self());
    builder_.write(here_, anywhere, {}, self(), here_.note(Note::Stored));
  }

  Builder& builder_;
  PointsTo& pointsTo_;
  Calls& calls_;
  const ir::FunctionId id_;
  const ir::Function& function_;
  const Calls::Entrance& entrance_;
  const Cfg cfg_;
  const Definitions definitions_;
  const Bounds bounds_;
  const Vertex first_;
  /// One for each block.
  const Vertex firstControl_;
  Origin here_;
};

/// The initializer does not say where in the global each address lies, nor where it points.
void addInitializer(Builder& builder, ir::GlobalId id) {
  const ir::Global& global = builder.program.globals[id];
  if (global.pointsToGlobals.empty() && global.pointsToFunctions.empty()) return;
  PointsTo& pointsTo = builder.pointsTo;
  const Variable held = pointsTo.addVariable();
  for (const ir::GlobalId target : global.pointsToGlobals)
    pointsTo.copy(pointsTo.startOf(builder.flows.globalObjects[target]), held);
  for (const ir::FunctionId target : global.pointsToFunctions)
    pointsTo.copy(pointsTo.startOf(builder.objectOfFunction(target)), held);
  pointsTo.store(pointsTo.startOf(builder.flows.globalObjects[id]), {},
                 pointsTo.moved(held, {Move::Anywhere}));
}

/// Enough that small programs never reach it. A very large one would reach any, and is no more
/// precise after a long try than after a short one.
uint64_t budgetFor(const ir::Program& program) {
  uint64_t nodes = 0;
  for (const ir::Function& function : program.functions) nodes += function.nodes.size();
  constexpr uint64_t veryLarge = 400'000;
  return nodes < veryLarge ? 4'000'000 : 2 * nodes;
}

} // namespace

Flows findFlows(const ir::Program& program, const AnalysisOptions& options) {
  Flows flows;
  Builder builder(program, flows);
  Calls calls(builder, options);
  for (ir::GlobalId global{}; global < program.globals.size(); ++global)
    addInitializer(builder, global);
  for (ir::FunctionId function{}; function < program.functions.size(); ++function) {
    options.poll();
    if (program.functions[function].hasSource()) FunctionFlows(builder, calls, function).add();
  }
  builder.finish(options.pointerBudget.value_or(budgetFor(program)), options.poll);
  return flows;
}

} // namespace breakpath::taint::flow
