#include "interp/native/native_reads.h"

#include "interp/semantics/memory/digest.h"
#include "interp/semantics/values/objects.h"

namespace breakpath::interp {
namespace {

/// Comparing more than this at each merge would cost more than the merge saves.
constexpr uint64_t mostBytes = 4 << 20;
/// What comes before the first fork is common to all paths, and hardly a merge rests on it.
constexpr uint64_t mostBytesBeforeFork = 64 << 10;

void setApart(NativeContext& context) {
  context.state.libraryState = ++context.history.lastUniqueState;
}

void noteReads(NativeContext& context, std::vector<Value> roots, Reach reach, bool mayAllocate,
               bool isPure) {
  Digest digest(context.state);
  digest.addLibraryState();
  if (!context.state.frames.empty())
    digest.add(uint64_t{context.frame().routine->id} << 32 | context.frame().pc);
  for (const Value& root : roots) digest.add(root);

  const uint64_t limit = context.state.depth == 0 ? mostBytesBeforeFork : mostBytes;
  uint64_t total = 0;
  const auto read = [&](uint64_t address, uint64_t size) {
    total += size;
    if (total > limit) return false;
    context.trace->addBytes(TraceEvent::Read, address, size);
    digest.addMemory(address, size);
    return true;
  };
  const auto& globals = context.program.globals;
  for (ir::GlobalId global{}; global < globals.size() && !isPure; ++global)
    if (globals[global].unit == ir::none)
      roots.push_back(Value::startOf({ObjectId::Global, global}));
  if (!isPure) read(context.process.library().errorNumber.value, sizeof(int));
  if (mayAllocate) read(runtime::programArena.base, sizeof(runtime::HeapHeader));
  forEachReachable(context, std::move(roots), reach, read,
                   [&](const Value& value) { digest.add(value); });

  if (total > limit) return noteForeignWrite(context);
  context.trace->add({.kind = TraceEvent::Native, .outcome = !isPure});
  if (!isPure) context.state.libraryState = static_cast<uint64_t>(digest.finish());
}

void addGlobalsNamedIn(const ir::Function& function, std::vector<Value>& roots) {
  for (const ir::Node& node : function.nodes)
    if (node.op == ir::Op::GlobalAddress)
      roots.push_back(Value::startOf({ObjectId::Global, node.global}));
}

/// What the statements name; the process reaches all else through pointers in those.
void addObjectsNamedIn(const NativeContext& context, const Frame& frame,
                       const std::vector<ir::StatementId>& statements, std::vector<Value>& roots) {
  for (const ir::StatementId id : statements) {
    const ir::Statement& statement = context.program.statements[id];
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

void noteNativeCall(NativeContext& context, std::span<const Value> arguments, Reach reach,
                    bool isPure) {
  if (!context.trace && !isPure) setApart(context);
  if (!context.trace) return;
  context.noteOperands();
  std::vector<Value> roots(arguments.begin(), arguments.end());
  const Frame& frame = context.frame();
  if (const ir::Register callee = frame.call().pointer; callee != ir::none)
    roots.push_back(frame.registers[callee]);
  noteReads(context, std::move(roots), reach, reach == Reach::Everything, isPure);
}

void noteNativeRun(NativeContext& context, const Plan& plan) {
  const Frame* frame = context.state.frames.empty() ? nullptr : &context.frame();
  const bool isInCall = frame && frame->awaits == Frame::Awaits::CallResult;
  if (isInCall && frame->callbacks == 0) return;
  if (!context.trace) return setApart(context);

  std::vector<Value> roots;
  for (const ir::FunctionId function : plan.functions)
    addGlobalsNamedIn(context.program.functions[function], roots);
  if (isInCall) {
    context.noteOperands();
    ir::forEachOperand(frame->function(), frame->node(),
                       [&](ir::Register operand) { roots.push_back(frame->registers[operand]); });
  } else if (frame) {
    std::vector<ir::StatementId> running =
        frame->awaits == Frame::Awaits::Exit
            ? context.image().statementsIn(*frame->routine, frame->delegated)
            : std::vector{frame->statement};
    running.insert(running.end(), plan.unwatched.begin(), plan.unwatched.end());
    addObjectsNamedIn(context, *frame, running, roots);
    roots.insert(roots.end(), frame->variadicArguments.begin(), frame->variadicArguments.end());
  }
  const bool hasOwnCode = context.image().hasCodeWithoutSource;
  noteReads(context, std::move(roots), hasOwnCode ? Reach::Everything : Reach::WholeObjects, true,
            false);
}

void noteValueForProcess(NativeContext& context, const Value& value) {
  if (context.trace)
    noteReads(context, {value}, Reach::WholeObjects, false, false);
  else
    setApart(context);
}

void noteForeignWrite(NativeContext& context) {
  setApart(context);
  context.note({TraceEvent::Unexplainable});
}

} // namespace breakpath::interp
