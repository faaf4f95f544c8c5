#include "interp/native/exposure.h"

#include "interp/semantics/memory/own_files.h"
#include "interp/semantics/memory/sources.h"
#include "interp/semantics/values/objects.h"

#include <algorithm>
#include <map>

namespace breakpath::interp {
namespace {

/// Gathers all that is to be concretized, so that the solver is asked once.
class Concretizer {
public:
  explicit Concretizer(NativeContext& path) : path_(path), holdsNow_(path.boolean(true)) {}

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
  bool finish(std::string_view what) {
    return path_.concretizeTo(holdsNow_, what), !holdsNow_.isTrue();
  }

private:
  void add(Term term) { holdsNow_ = holdsNow_ && path_.isAsNow(term); }

  NativeContext& path_;
  Term holdsNow_;
};

std::vector<Shadow> symbolicShadows(const Memory& memory) {
  std::vector<Shadow> shadows = memory.shadows();
  std::erase_if(shadows, [](const Shadow& shadow) { return !shadow.value.isSymbolic(); });
  return shadows;
}

void addOwner(NativeContext& path, ObjectId object, taint::SymbolicMemory& owners) {
  if (object.kind() == ObjectId::Local)
    owners.locals.emplace_back(path.findFrame(object.number())->routine->id, object.local());
  else if (object.kind() == ObjectId::Global)
    owners.globals.push_back(object.global());
  else if (object.kind() == ObjectId::Heap || isOnStack(path.state, object))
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

bool isOnProcessStack(const NativeContext& path, uint64_t address) {
  // Linux maps the libraries at least 128 MiB below the top of the stack.
  constexpr uint64_t largestStack = 120 << 20;
  return path.image().launched->registers().sp().value - address < largestStack;
}

/// The symbolic bytes of each object. An input-dependent size lies in the allocator's records,
/// which no statement names.
std::map<ObjectId, std::vector<Shadow>> symbolicObjects(NativeContext& path) {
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

bool concretizeReachable(NativeContext& path, std::span<const Value> operands, Reach reach,
                         std::string_view what) {
  Concretizer concretizer(path);
  for (const Value& operand : operands) {
    concretizer.add(operand);
    const ObjectId object =
        reach == Reach::Everything ? withObject(path, operand).object : ObjectId();
    if (object && std::ranges::count(path.state.objects->escaped, object) == 0)
      path.state.objects.edit().escaped.push_back(object);
  }
  const auto concretizeBytes = [&](uint64_t address, uint64_t size) {
    for (const Shadow& shadow : path.state.memory.shadows(address, size)) concretizer.add(shadow);
    return true;
  };
  if (symbolicShadows(path.state.memory).empty()) return concretizer.finish(what);
  forEachReachable(path, {operands.begin(), operands.end()}, reach, concretizeBytes,
                   [&](const Value& value) { concretizer.add(value); });
  auto objects = symbolicObjects(path);
  const uint64_t errorNumber = path.image().library.errorNumber.value;
  for (const Shadow& shadow : objects[{}])
    if (shadow.address - errorNumber >= sizeof(int) && !isOnProcessStack(path, shadow.address))
      concretizer.add(shadow);
  return concretizer.finish(what);
}

void concretizeTouched(NativeContext& path, std::span<const ir::StatementId> statements,
                       std::string_view what) {
  if (statements.empty()) return;
  Concretizer concretizer(path);
  for (const auto& [object, shadows] : symbolicObjects(path)) {
    // Most statements of C++ make a temporary, which alone earns them a breakpoint.
    taint::SymbolicMemory alone{.isOnlyConcern = path.program.hasCpp};
    addOwner(path, object, alone);
    const std::vector<bool>& active = path.breakpoints.activeFor(alone);
    if (std::ranges::any_of(statements, [&](ir::StatementId each) { return active[each]; }))
      for (const Shadow& shadow : shadows) concretizer.add(shadow);
  }
  concretizer.finish(what);
}

std::vector<Value> pendingValues(const NativeContext& path, const Frame& frame) {
  const ir::Function& function = frame.function();
  std::vector<bool> isSetLater(function.registerCount);
  std::vector<Value> pending;
  if (frame.node().result != ir::none) isSetLater[frame.node().result] = true;
  if (frame.node().op == ir::Op::Call)
    if (const ir::Register target = function.calls[frame.node().call].resultAddress;
        target != ir::none)
      pending.push_back(frame.registers[target]);
  for (ir::NodeId at = frame.pc + 1; at < path.program.statements[frame.statement].end; ++at) {
    const ir::Node& node = function.nodes[at];
    ir::forEachOperand(function, node, [&](ir::Register operand) {
      if (!isSetLater[operand]) pending.push_back(frame.registers[operand]);
    });
    if (node.result != ir::none) isSetLater[node.result] = true;
  }
  return pending;
}

taint::SymbolicMemory symbolicMemory(NativeContext& path) {
  taint::SymbolicMemory owners;
  for (const auto& [object, shadows] : symbolicObjects(path)) addOwner(path, object, owners);
  std::ranges::sort(owners.locals);
  owners.locals.erase(std::ranges::unique(owners.locals).begin(), owners.locals.end());
  return owners;
}

void adoptInputProgress(NativeContext& path, const debugger::InputProgress& progress) {
  constexpr std::string_view what = "what code without a model reads from standard input";
  InputState& input = path.state.input;
  if (progress.calls != *input.calls) {
    path.markIncomplete(Incompleteness::ConcretizedValue,
                        "code without source called an input function");
    input.calls.edit() = progress.calls;
  }
  concretizeInputPosition(path, what);
  Concretizer concretizer(path);
  for (uint64_t at = path.evaluate(path.term(input.position)); at < progress.standardInputOffset;
       ++at)
    concretizer.add(Value::of(path.inputs().bytes()[at]));
  concretizer.finish(what);
  const Term position = path.term(input.position);
  const uint64_t offset = progress.standardInputOffset - progress.hasPushedBackByte;
  if (path.evaluate(lesserOf(position, path.inputs().length())) != offset)
    input.position = position.like(offset).expr();
  input.endOfFileFlag = path.boolean(progress.endOfFileFlag).expr();
}

void adoptSourceProgress(NativeContext& path, bool hasExited) {
  debugger::Process& process = path.process;
  const uint64_t sources = process.takeUsedSources();
  const bool lookedAtInput = process.takeLookAtInput();
  if ((sources != 0 || lookedAtInput) && !Note(path, Note::ModelledCall).isSet()) {
    concretizeSources(path, sources);
    if (lookedAtInput)
      concretizeStandardInput(path, "what code without a model sees of standard input");
  }
  // What stdio writes as it closes a stream, models have written before.
  const ir::Function* callee =
      path.state.frames.empty() ? nullptr : path.frame().namedCallee(path.program);
  const uint64_t written = process.takeWrittenOwnFiles();
  const bool onlyFlushes = hasExited || (callee && takesNothingFromStream(callee->linkName));
  concretizeOwnFiles(path, process.takeSeenOwnFiles() | (onlyFlushes ? 0 : written));
  if (path.read<uint32_t>(process.library().openings.value).value_or(0) == 0) return;
  if (const auto table = path.read<runtime::Openings>(process.library().openings.value))
    adoptOpenings(path, *table);
}

} // namespace breakpath::interp
