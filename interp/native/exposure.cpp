#include "interp/native/exposure.h"

#include "interp/semantics/memory/sources.h"
#include "interp/semantics/values/objects.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

/// Gathers all that is to be concretized, so that the solver is asked once.
class Concretizer {
public:
  explicit Concretizer(NativeContext& context)
      : context_(context), holdsNow_(context.boolean(true)) {}

  void add(const Value& value) {
    if (value.isSymbolic()) add(context_.term(value.expr));
  }
  void add(const Shadow& shadow) {
    if (!shadow.value.isSymbolic()) return;
    if (context_.trace) context_.trace->addBytes(TraceEvent::Read, shadow.address, shadow.size);
    const Term whole = context_.term(shadow.value.expr);
    const Term part =
        shadow.value.object ? whole : whole.extract(8 * shadow.first, 8 * shadow.size);
    add(part);
    if (!shadow.value.object || shadow.isWholePointer())
      context_.state.memory.store(shadow.address, shadow.size,
                                  shadow.value.at(part.like(context_.evaluate(part)).expr()),
                                  shadow.prediction);
  }
  void finish(std::string_view what) { context_.concretizeTo(holdsNow_, what); }

private:
  void add(Term term) { holdsNow_ = holdsNow_ && context_.isAsNow(term); }

  NativeContext& context_;
  Term holdsNow_;
};

std::vector<Shadow> symbolicShadows(const Memory& memory) {
  std::vector<Shadow> shadows = memory.shadows();
  std::erase_if(shadows, [](const Shadow& shadow) { return !shadow.value.isSymbolic(); });
  return shadows;
}

void addOwner(NativeContext& context, ObjectId object, taint::SymbolicMemory& owners) {
  if (object.kind() == ObjectId::Local)
    owners.locals.emplace_back(context.findFrame(object.number())->routine->id, object.local());
  else if (object.kind() == ObjectId::Global)
    owners.globals.push_back(object.global());
  else if (object.kind() == ObjectId::Heap || isOnStack(context.state, object))
    owners.blocks = true;
  else
    owners.foreign = true;
}

/// For an address that no live object holds.
bool isInEndedScope(const State& state, uint64_t address) {
  if (!isReal(address)) return true;
  return std::ranges::any_of(framesAround(state, address), [&](const Cow<Frame>& frame) {
    for (ir::LocalId local{}; local < frame->localAddresses.size(); ++local)
      if (address - frame->localAddresses[local] < frame->function().locals[local].size)
        return true;
    return false;
  });
}

/// The symbolic bytes of each object. An input-dependent size lies in the allocator's records,
/// which no statement names.
std::map<ObjectId, std::vector<Shadow>> symbolicObjects(NativeContext& context) {
  std::map<ObjectId, std::vector<Shadow>> objects;
  ObjectId object;
  Extent extent;
  for (const Shadow& shadow : symbolicShadows(context.state.memory)) {
    if (shadow.address - runtime::programArena.base < runtime::Arena::dataOffset) continue;
    if (!object || shadow.address - extent.address >= extent.capacity) {
      object = objectAt(context, shadow.address);
      extent = extentOf(context, object);
    }
    if (object || !isInEndedScope(context.state, shadow.address)) objects[object].push_back(shadow);
  }
  return objects;
}

} // namespace

void concretizeReachable(NativeContext& context, std::span<const Value> operands, Reach reach,
                         std::string_view what) {
  Concretizer concretizer(context);
  for (const Value& operand : operands) {
    concretizer.add(operand);
    const ObjectId object =
        reach == Reach::Everything ? withObject(context, operand).object : ObjectId();
    if (object && std::ranges::count(context.state.objects->escaped, object) == 0)
      context.state.objects.edit().escaped.push_back(object);
  }
  const auto concretizeBytes = [&](uint64_t address, uint64_t size) {
    for (const Shadow& shadow : context.state.memory.shadows(address, size))
      concretizer.add(shadow);
    return true;
  };
  if (!symbolicShadows(context.state.memory).empty())
    forEachReachable(context, {operands.begin(), operands.end()}, reach, concretizeBytes,
                     [&](const Value& value) { concretizer.add(value); });
  concretizer.finish(what);
}

void concretizeTouched(NativeContext& context, std::span<const ir::StatementId> statements,
                       std::string_view what) {
  if (statements.empty()) return;
  Concretizer concretizer(context);
  for (const auto& [object, shadows] : symbolicObjects(context)) {
    // Most statements of C++ make a temporary, which alone earns them a breakpoint.
    taint::SymbolicMemory alone{.isOnlyConcern = context.program.hasCpp};
    addOwner(context, object, alone);
    const std::vector<bool>& active = context.breakpoints.activeFor(alone);
    if (std::ranges::any_of(statements, [&](ir::StatementId each) { return active[each]; }))
      for (const Shadow& shadow : shadows) concretizer.add(shadow);
  }
  concretizer.finish(what);
}

std::vector<Value> pendingValues(const NativeContext& context, const Frame& frame) {
  const ir::Function& function = frame.function();
  std::vector<bool> isSetLater(function.registerCount);
  std::vector<Value> pending;
  if (frame.node().result != ir::none) isSetLater[frame.node().result] = true;
  if (frame.node().op == ir::Op::Call)
    if (const ir::Register target = function.calls[frame.node().call].resultAddress;
        target != ir::none)
      pending.push_back(frame.registers[target]);
  for (ir::NodeId at = frame.pc + 1; at < context.program.statements[frame.statement].end; ++at) {
    const ir::Node& node = function.nodes[at];
    ir::forEachOperand(function, node, [&](ir::Register operand) {
      if (!isSetLater[operand]) pending.push_back(frame.registers[operand]);
    });
    if (node.result != ir::none) isSetLater[node.result] = true;
  }
  return pending;
}

taint::SymbolicMemory symbolicMemory(NativeContext& context) {
  taint::SymbolicMemory owners;
  for (const auto& [object, shadows] : symbolicObjects(context)) addOwner(context, object, owners);
  std::ranges::sort(owners.locals);
  owners.locals.erase(std::ranges::unique(owners.locals).begin(), owners.locals.end());
  return owners;
}

void adoptInputProgress(NativeContext& context, const debugger::InputProgress& progress) {
  constexpr std::string_view what = "what code without a model reads from standard input";
  InputState& input = context.state.input;
  if (progress.calls != *input.calls) {
    context.markIncomplete(Incompleteness::ConcretizedValue,
                           "code without source called an input function");
    input.calls.edit() = progress.calls;
  }
  concretizeInputPosition(context, what);
  Concretizer concretizer(context);
  for (uint64_t at = context.evaluate(context.term(input.position));
       at < progress.standardInputOffset; ++at)
    concretizer.add(Value::of(context.inputs().bytes()[at]));
  concretizer.finish(what);
  const Term position = context.term(input.position);
  const uint64_t offset = progress.standardInputOffset - progress.hasPushedBackByte;
  if (context.evaluate(lesserOf(position, context.inputs().length())) != offset)
    input.position = position.like(offset).expr();
  input.endOfFileFlag = context.boolean(progress.endOfFileFlag).expr();
}

void adoptSourceProgress(NativeContext& context) {
  debugger::Process& process = context.process;
  concretizeSources(context, process.takeUsedSources());
  if (process.takeLookAtInput())
    concretizeStandardInput(context, "what code without a model sees of standard input");
  runtime::Openings table{};
  if (context.inputs().hasOpenableSources() &&
      process.read(process.library().openings, {reinterpret_cast<uint8_t*>(&table), sizeof table}))
    adoptOpenings(context, table);
}

} // namespace breakpath::interp
