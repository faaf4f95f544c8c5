#include "interp/native/exposure.h"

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
  explicit Concretizer(ExecutionContext& context)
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

  ExecutionContext& context_;
  Term holdsNow_;
};

std::vector<Shadow> symbolicShadows(const Memory& memory) {
  std::vector<Shadow> shadows = memory.shadows();
  std::erase_if(shadows, [](const Shadow& shadow) { return !shadow.value.isSymbolic(); });
  return shadows;
}

/// Gives the pointers in these bytes to `follow`.
template <typename Follow>
void scanForPointers(ExecutionContext& context, uint64_t begin, uint64_t end, Follow follow) {
  const auto mayBeAddress = [](uint64_t bits) {
    constexpr uint64_t endOfUserSpace = uint64_t{1} << 47;
    return bits >= debugger::Checkpoint::pageSize && bits < endOfUserSpace;
  };
  for (uint64_t at = (begin + 7) & ~uint64_t{7}; at + 8 <= end; at += 8) {
    Value word;
    if (context.state.memory.peek(context.engine.terms, at, 8, word) == Memory::Load::Done &&
        !word.indeterminate && (word.object || mayBeAddress(word.bits)))
      follow(word);
  }
}

void addOwner(ExecutionContext& context, ObjectId object, taint::SymbolicMemory& owners) {
  if (object.kind() == ObjectId::Local)
    owners.locals.emplace_back(context.findFrame(object.number())->routine->id, object.part());
  else if (object.kind() == ObjectId::Global)
    owners.globals.push_back(object.number());
  else if (object.kind() == ObjectId::Heap || isOnStack(context.state, object))
    owners.blocks = true;
  else
    owners.foreign = true;
}

/// For an address that no live object holds.
bool isInEndedScope(const State& state, uint64_t address) {
  if (!isReal(address)) return true;
  return std::ranges::any_of(framesAround(state, address), [&](const Cow<Frame>& frame) {
    for (ir::LocalId local = 0; local < frame->localAddresses.size(); ++local)
      if (address - frame->localAddresses[local] < frame->function().locals[local].size)
        return true;
    return false;
  });
}

/// The symbolic bytes of each object. An input-dependent size lies in the allocator's records,
/// which no statement names.
std::map<ObjectId, std::vector<Shadow>> symbolicObjects(ExecutionContext& context) {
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

void forEachReachable(ExecutionContext& context, std::vector<Value> roots, Reach reach,
                      const std::function<bool(uint64_t, uint64_t)>& visitBytes,
                      const std::function<void(const Value&)>& visitValue) {
  const auto& globals = context.engine.program.globals;
  for (ir::GlobalId global = 0; global < globals.size() && reach == Reach::Everything; ++global)
    if (!globals[global].isStatic) roots.push_back(Value::startOf({ObjectId::Global, global}));
  for (const ObjectId object : context.state.rarities->escaped)
    roots.push_back(Value::startOf(object));
  std::vector<Value> pointers = std::move(roots);
  std::set<std::pair<ObjectId, SubObjectId>> seen;
  while (!pointers.empty()) {
    const Value pointer = withObject(context, pointers.back());
    pointers.pop_back();
    const ObjectId::Kind kind = pointer.object.kind();
    const SubObjectId subObject = reach == Reach::Arguments ? pointer.subObject : 0;
    if (kind == ObjectId::None || kind == ObjectId::Null || kind == ObjectId::Literal ||
        !seen.emplace(pointer.object, subObject).second)
      continue;
    if (kind == ObjectId::Arguments) {
      if (const Frame* frame = context.findFrame(pointer.object.number()))
        for (const Value& argument : frame->variadicArguments)
          visitValue(argument), pointers.push_back(argument);
      continue;
    }
    const Extent extent = extentOf(context, pointer.object);
    if (!extent.isAlive) continue;
    const uint64_t begin =
        extent.address +
        (subObject ? context.evaluate(context.engine.subObjects[subObject].begin) : 0);
    const uint64_t size = subObject ? context.engine.subObjects[subObject].size : extent.capacity;
    if (!visitBytes(begin, size)) return;
    scanForPointers(context, begin, begin + size,
                    [&](const Value& found) { pointers.push_back(found); });
  }
}

void concretizeReachable(ExecutionContext& context, std::span<const Value> operands, Reach reach,
                         std::string_view what) {
  Concretizer concretizer(context);
  for (const Value& operand : operands) {
    concretizer.add(operand);
    const ObjectId object =
        reach == Reach::Everything ? withObject(context, operand).object : ObjectId();
    if (object && std::ranges::count(context.state.rarities->escaped, object) == 0)
      context.state.rarities.edit().escaped.push_back(object);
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

void concretizeTouched(ExecutionContext& context, std::span<const ir::StatementId> statements,
                       std::string_view what) {
  if (statements.empty()) return;
  Concretizer concretizer(context);
  for (const auto& [object, shadows] : symbolicObjects(context)) {
    // Most statements of C++ make a temporary, which alone earns them a breakpoint.
    taint::SymbolicMemory alone{.isOnlyConcern = context.engine.program.hasCpp};
    addOwner(context, object, alone);
    const std::vector<bool>& active = context.engine.breakpoints.activeFor(alone);
    if (std::ranges::any_of(statements, [&](ir::StatementId each) { return active[each]; }))
      for (const Shadow& shadow : shadows) concretizer.add(shadow);
  }
  concretizer.finish(what);
}

std::vector<Value> pendingValues(const ExecutionContext& context, const Frame& frame) {
  const ir::Function& function = frame.function();
  std::vector<bool> isSetLater(function.registerCount);
  std::vector<Value> pending;
  if (frame.node().result != ir::none) isSetLater[frame.node().result] = true;
  if (frame.node().op == ir::Op::Call)
    if (const ir::Register target = function.calls[frame.node().index].resultAddress;
        target != ir::none)
      pending.push_back(frame.registers[target]);
  for (ir::NodeId at = frame.pc + 1; at < context.engine.program.statements[frame.statement].end;
       ++at) {
    const ir::Node& node = function.nodes[at];
    ir::forEachOperand(function, node, [&](ir::Register operand) {
      if (!isSetLater[operand]) pending.push_back(frame.registers[operand]);
    });
    if (node.result != ir::none) isSetLater[node.result] = true;
  }
  return pending;
}

taint::SymbolicMemory symbolicMemory(ExecutionContext& context) {
  taint::SymbolicMemory owners;
  for (const auto& [object, shadows] : symbolicObjects(context)) addOwner(context, object, owners);
  std::ranges::sort(owners.locals);
  owners.locals.erase(std::ranges::unique(owners.locals).begin(), owners.locals.end());
  return owners;
}

void concretizeInputPosition(ExecutionContext& context, std::string_view what) {
  const Term position = context.term(context.state.input.position);
  const Term length = context.engine.inputs.length();
  const Term isAtEnd = position >= length;
  context.state.input.anyTaken = true;
  context.note({TraceEvent::UsesInput});
  context.concretizeTo((context.evaluate(isAtEnd)
                            ? isAtEnd
                            : context.isAsNow(position) && context.isAsNow(length)) &&
                           context.isAsNow(context.term(context.state.input.endOfFileFlag)),
                       what);
}

void adoptInputProgress(ExecutionContext& context, const debugger::InputProgress& progress) {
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
    concretizer.add(Value::of(context.engine.inputs.bytes()[at]));
  concretizer.finish(what);
  const Term position = context.term(input.position);
  const uint64_t offset = progress.standardInputOffset - progress.hasPushedBackByte;
  if (context.evaluate(lesserOf(position, context.engine.inputs.length())) != offset)
    input.position = position.like(offset).expr();
  input.endOfFileFlag = context.boolean(progress.endOfFileFlag).expr();
}

} // namespace breakpath::interp
