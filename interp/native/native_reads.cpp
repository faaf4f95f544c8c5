#include "interp/native/native_reads.h"

#include "interp/native/process_bridge.h"
#include "interp/semantics/memory/digest.h"
#include "interp/semantics/values/objects.h"

namespace breakpath::interp {
namespace {

/// Comparing more than this at each merge would cost more than the merge saves.
constexpr uint64_t mostBytes = 4 << 20;
/// What comes before the first fork is common to all paths, and hardly a merge rests on it.
constexpr uint64_t mostBytesBeforeFork = 64 << 10;

void setApart(NativeContext& path) { path.state.libraryState = ++path.history.lastUniqueState; }

void noteReads(NativeContext& path, std::vector<Value> roots, Reach reach, bool mayAllocate,
               bool isPure) {
  Digest digest(path.state);
  digest.addLibraryState();
  if (!path.state.frames.empty())
    digest.add(uint64_t{path.frame().routine->id} << 32 | path.frame().pc);
  for (const Value& root : roots) digest.add(root);

  const uint64_t limit = path.state.depth == 0 ? mostBytesBeforeFork : mostBytes;
  uint64_t total = 0;
  const auto read = [&](uint64_t address, uint64_t size) {
    total += size;
    if (total > limit) return false;
    path.trace->addBytes(TraceEvent::Read, address, size);
    digest.addMemory(address, size);
    return true;
  };
  const auto& globals = path.program.globals;
  for (ir::GlobalId global{}; global < globals.size() && !isPure; ++global)
    if (globals[global].unit == ir::none)
      roots.push_back(Value::startOf({ObjectId::Global, global}));
  if (!isPure) read(path.process.library().errorNumber.value, sizeof(int));
  if (mayAllocate) read(runtime::programArena.base, sizeof(runtime::HeapHeader));
  forEachReachable(path, std::move(roots), reach, read,
                   [&](const Value& value) { digest.add(value); });

  if (total > limit) return path.native().noteForeignWrite(path);
  path.trace->add({.kind = TraceEvent::Native, .outcome = !isPure});
  if (!isPure) path.state.libraryState = static_cast<uint64_t>(digest.finish());
}

void addGlobalsNamedIn(const ir::Function& function, std::vector<Value>& roots) {
  for (const ir::Node& node : function.nodes)
    if (node.op == ir::Op::GlobalAddress)
      roots.push_back(Value::startOf({ObjectId::Global, node.global}));
}

/// What the statements name; the process reaches all else through pointers in those.
void addObjectsNamedIn(const NativeContext& path, const Frame& frame,
                       const std::vector<ir::StatementId>& statements, std::vector<Value>& roots) {
  for (const ir::StatementId id : statements) {
    const ir::Statement& statement = path.program.statements[id];
    for (ir::NodeId at = statement.begin; at < statement.end; ++at) {
      const ir::Node& node = frame.function().nodes[at];
      if (node.op == ir::Op::GlobalAddress)
        roots.push_back(Value::startOf({ObjectId::Global, node.global}));
      else if (node.op == ir::Op::LoadLocal || node.op == ir::Op::StoreLocal ||
               node.op == ir::Op::LocalAddress)
        roots.push_back(Value::startOf({ObjectId::Local, frame.serial, node.local}));
    }
  }
}

} // namespace

void noteNativeCall(NativeContext& path, std::span<const Value> arguments, Reach reach,
                    bool isPure) {
  if (!path.trace && !isPure) setApart(path);
  if (!path.trace) return;
  path.noteOperands();
  std::vector<Value> roots(arguments.begin(), arguments.end());
  const Frame& frame = path.frame();
  if (const ir::Register callee = frame.call().pointer; callee != ir::none)
    roots.push_back(frame.registers[callee]);
  noteReads(path, std::move(roots), reach, reach == Reach::Everything, isPure);
}

void noteNativeRun(NativeContext& path, const Plan& plan) {
  const Frame* frame = path.state.frames.empty() ? nullptr : &path.frame();
  const bool isInCall = frame && frame->awaits == Frame::Awaits::CallResult;
  if (isInCall && frame->callbacks == 0) return;
  if (!path.trace) return setApart(path);

  std::vector<Value> roots;
  for (const ir::FunctionId function : plan.functions)
    addGlobalsNamedIn(path.program.functions[function], roots);
  if (isInCall) {
    path.noteOperands();
    ir::forEachOperand(frame->function(), frame->node(),
                       [&](ir::Register operand) { roots.push_back(frame->registers[operand]); });
  } else if (frame) {
    std::vector<ir::StatementId> running =
        frame->awaits == Frame::Awaits::Exit
            ? path.image().statementsIn(*frame->routine, frame->delegated)
            : std::vector{frame->statement};
    running.insert(running.end(), plan.unwatched.begin(), plan.unwatched.end());
    addObjectsNamedIn(path, *frame, running, roots);
    roots.insert(roots.end(), frame->variadicArguments.begin(), frame->variadicArguments.end());
  }
  const bool hasOwnCode = path.image().hasCodeWithoutSource;
  noteReads(path, std::move(roots), hasOwnCode ? Reach::Everything : Reach::WholeObjects, true,
            false);
}

void noteValueForProcess(NativeContext& path, const Value& value) {
  if (path.trace)
    noteReads(path, {value}, Reach::WholeObjects, false, false);
  else
    setApart(path);
}

void ProcessBridge::noteForeignWrite(ExecutionContext& path) {
  path.state.libraryState = ++history_.lastUniqueState;
  path.note({TraceEvent::Unexplainable});
}

} // namespace breakpath::interp
