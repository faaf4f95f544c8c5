#include "interp/machine/exposure.h"

#include "interp/semantics/objects.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

/// Gathers all that is to be fixed, so that the solver is asked once.
class Fixer {
public:
  explicit Fixer(Path& path) : path_(path), holdsNow_(path.boolean(true)) {}

  void add(const Value& value) {
    if (value.isSymbolic()) add(path_.term(value.expr));
  }
  void add(const Shadow& shadow) {
    if (!shadow.value.isSymbolic()) return;
    if (path_.trace) path_.trace->addBytes(TraceEvent::Read, shadow.address, shadow.size);
    const Term whole = path_.term(shadow.value.expr);
    const Term part =
        shadow.value.object ? whole : whole.extract(8 * shadow.first, 8 * shadow.size);
    add(part);
    if (!shadow.value.object || shadow.isWholePointer())
      path_.state.memory.store(shadow.address, shadow.size,
                               shadow.value.at(part.like(path_.evaluate(part)).expr()),
                               shadow.prediction);
  }
  void finish(std::string_view what) { path_.pin(holdsNow_, what); }

private:
  void add(Term term) { holdsNow_ = holdsNow_ && path_.isAsNow(term); }

  Path& path_;
  Term holdsNow_;
};

std::vector<Shadow> symbolicShadows(const Memory& memory) {
  std::vector<Shadow> shadows = memory.shadows();
  std::erase_if(shadows, [](const Shadow& shadow) { return !shadow.value.isSymbolic(); });
  return shadows;
}

/// Gives the pointers in these bytes to `follow`.
template <typename Follow>
void scanForPointers(Path& path, uint64_t begin, uint64_t end, Follow follow) {
  const auto mayBeAddress = [](uint64_t bits) {
    constexpr uint64_t endOfUserSpace = uint64_t{1} << 47;
    return bits >= debugger::Checkpoint::pageSize && bits < endOfUserSpace;
  };
  for (uint64_t at = (begin + 7) & ~uint64_t{7}; at + 8 <= end; at += 8) {
    Value word;
    if (path.state.memory.peek(path.engine.context, at, 8, word) == Memory::Load::Done &&
        !word.indeterminate && (word.object || mayBeAddress(word.bits)))
      follow(word);
  }
}

void addOwner(Path& path, ObjectId object, taint::SymbolicMemory& owners) {
  if (object.kind() == ObjectId::Local)
    owners.locals.emplace_back(path.findFrame(object.number())->routine->id, object.part());
  else if (object.kind() == ObjectId::Global)
    owners.globals.push_back(object.number());
  else if (object.kind() == ObjectId::Heap || isOnStack(path.state, object))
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
std::map<ObjectId, std::vector<Shadow>> symbolicObjects(Path& path) {
  std::map<ObjectId, std::vector<Shadow>> objects;
  ObjectId object;
  Extent extent;
  for (const Shadow& shadow : symbolicShadows(path.state.memory)) {
    if (shadow.address - runtime::programArena.base < runtime::Arena::dataOffset) continue;
    if (!object || shadow.address - extent.address >= extent.capacity) {
      object = objectAt(path, shadow.address);
      extent = extentOf(path, object);
    }
    if (object || !isInEndedScope(path.state, shadow.address)) objects[object].push_back(shadow);
  }
  return objects;
}

} // namespace

void forEachReachable(Path& path, std::vector<Value> roots, Reach reach,
                      const std::function<bool(uint64_t, uint64_t)>& visitBytes,
                      const std::function<void(const Value&)>& visitValue) {
  const auto& globals = path.engine.program.globals;
  for (ir::GlobalId global = 0; global < globals.size() && reach == Reach::Everything; ++global)
    if (!globals[global].isStatic) roots.push_back(Value::startOf({ObjectId::Global, global}));
  for (const ObjectId object : path.state.rarities->escaped)
    roots.push_back(Value::startOf(object));
  std::vector<Value> pointers = std::move(roots);
  std::set<std::pair<ObjectId, WindowId>> seen;
  while (!pointers.empty()) {
    const Value pointer = withObject(path, pointers.back());
    pointers.pop_back();
    const ObjectId::Kind kind = pointer.object.kind();
    const WindowId window = reach == Reach::Arguments ? pointer.window : 0;
    if (kind == ObjectId::None || kind == ObjectId::Null || kind == ObjectId::Literal ||
        !seen.emplace(pointer.object, window).second)
      continue;
    if (kind == ObjectId::Arguments) {
      if (const Frame* frame = path.findFrame(pointer.object.number()))
        for (const Value& argument : frame->variadicArguments)
          visitValue(argument), pointers.push_back(argument);
      continue;
    }
    const Extent extent = extentOf(path, pointer.object);
    if (!extent.isAlive) continue;
    const uint64_t begin =
        extent.address + (window ? path.evaluate(path.engine.windows[window].begin) : 0);
    const uint64_t size = window ? path.engine.windows[window].size : extent.capacity;
    if (!visitBytes(begin, size)) return;
    scanForPointers(path, begin, begin + size,
                    [&](const Value& found) { pointers.push_back(found); });
  }
}

void fixWhatIsReachable(Path& path, std::span<const Value> operands, Reach reach,
                        std::string_view what) {
  Fixer fixer(path);
  for (const Value& operand : operands) {
    fixer.add(operand);
    const ObjectId object =
        reach == Reach::Everything ? withObject(path, operand).object : ObjectId();
    if (object && std::ranges::count(path.state.rarities->escaped, object) == 0)
      path.state.rarities.edit().escaped.push_back(object);
  }
  const auto fixBytes = [&](uint64_t address, uint64_t size) {
    for (const Shadow& shadow : path.state.memory.shadows(address, size)) fixer.add(shadow);
    return true;
  };
  if (!symbolicShadows(path.state.memory).empty())
    forEachReachable(path, {operands.begin(), operands.end()}, reach, fixBytes,
                     [&](const Value& value) { fixer.add(value); });
  fixer.finish(what);
}

void fixWhatIsTouched(Path& path, std::span<const ir::StatementId> statements,
                      std::string_view what) {
  if (statements.empty()) return;
  Fixer fixer(path);
  for (const auto& [object, shadows] : symbolicObjects(path)) {
    // Most statements of C++ make a temporary, which alone earns them a breakpoint.
    taint::SymbolicMemory alone{.isOnlyConcern = path.engine.program.hasCpp};
    addOwner(path, object, alone);
    const std::vector<bool>& active = path.engine.breakpoints.activeFor(alone);
    if (std::ranges::any_of(statements, [&](ir::StatementId each) { return active[each]; }))
      for (const Shadow& shadow : shadows) fixer.add(shadow);
  }
  fixer.finish(what);
}

std::vector<Value> pendingValues(const Path& path, const Frame& frame) {
  const ir::Function& function = frame.function();
  std::vector<bool> isSetLater(function.registerCount);
  std::vector<Value> pending;
  if (frame.node().result != ir::none) isSetLater[frame.node().result] = true;
  if (frame.node().op == ir::Op::Call)
    if (const ir::Register target = function.calls[frame.node().index].resultAddress;
        target != ir::none)
      pending.push_back(frame.registers[target]);
  for (ir::NodeId at = frame.pc + 1; at < path.engine.program.statements[frame.statement].end;
       ++at) {
    const ir::Node& node = function.nodes[at];
    ir::forEachOperand(function, node, [&](ir::Register operand) {
      if (!isSetLater[operand]) pending.push_back(frame.registers[operand]);
    });
    if (node.result != ir::none) isSetLater[node.result] = true;
  }
  return pending;
}

taint::SymbolicMemory symbolicMemory(Path& path) {
  taint::SymbolicMemory owners;
  for (const auto& [object, shadows] : symbolicObjects(path)) addOwner(path, object, owners);
  std::ranges::sort(owners.locals);
  owners.locals.erase(std::ranges::unique(owners.locals).begin(), owners.locals.end());
  return owners;
}

void fixPlaceInStandardInput(Path& path, std::string_view what) {
  const Term position = path.term(path.state.input.position);
  const Term length = path.engine.inputs.length();
  const Term isAtEnd = position >= length;
  path.state.input.anyTaken = true;
  path.note({TraceEvent::UsesInput});
  path.pin((path.evaluate(isAtEnd) ? isAtEnd : path.isAsNow(position) && path.isAsNow(length)) &&
               path.isAsNow(path.term(path.state.input.endOfFileFlag)),
           what);
}

void adoptInputProgress(Path& path, const debugger::InputProgress& progress) {
  constexpr std::string_view what = "what code without a model reads from standard input";
  InputState& input = path.state.input;
  if (progress.calls != *input.calls) {
    path.leaveGap(Gap::FixedValue, "code without source called an input function");
    input.calls.edit() = progress.calls;
  }
  fixPlaceInStandardInput(path, what);
  Fixer fixer(path);
  for (uint64_t at = path.evaluate(path.term(input.position)); at < progress.standardInputOffset;
       ++at)
    fixer.add(Value::of(path.engine.inputs.bytes()[at]));
  fixer.finish(what);
  const Term position = path.term(input.position);
  const uint64_t offset = progress.standardInputOffset - progress.hasPushedBackByte;
  if (path.evaluate(lesserOf(position, path.engine.inputs.length())) != offset)
    input.position = position.like(offset).expr();
  input.endOfFileFlag = path.boolean(progress.endOfFileFlag).expr();
}

} // namespace breakpath::interp
