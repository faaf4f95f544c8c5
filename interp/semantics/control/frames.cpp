#include "interp/semantics/control/frames.h"

#include "interp/semantics/context/checks.h"

#include <algorithm>

namespace breakpath::interp {
namespace {

template <typename Predicate>
void dropBlocks(State& state, Predicate hasEnded) {
  if (std::ranges::none_of(state.objects->blocks, hasEnded)) return;
  std::erase_if(state.objects.edit().blocks, [&](const Block& block) {
    if (!hasEnded(block)) return false;
    state.memory.forget(block.address, block.capacity);
    return true;
  });
}

ir::LocalId arrayAllocatedBy(const Frame& frame) {
  const ir::Function& function = frame.function();

  for (ir::NodeId at = frame.pc + 1; at < function.nodes.size(); ++at) {
    const ir::Node& node = function.nodes[at];
    if (node.op == ir::Op::Statement) break;
    if (node.op == ir::Op::StoreLocal && function.locals[node.local].isVariableLength)
      return node.local;
  }
  return ir::none;
}

/// Half of the usual limit, as a real frame also has spilled values.
constexpr uint64_t largeStack = 4 << 20;
constexpr uint64_t frameOverhead = 32;

/// Without the blocks whose size depends on input, which are checked when they are made.
uint64_t stackInUse(const State& state) {
  uint64_t bytes = 0;
  for (const Cow<Frame>& frame : state.frames) bytes += frame->routine->frameSize + frameOverhead;
  for (const Block& block : state.objects->blocks)
    if (!block.description && !block.size.expr) bytes += block.size.bits;
  return bytes;
}

} // namespace

Frame& pushFrame(ExecutionContext& path, const Routine& routine) {
  State& state = path.state;
  const uint64_t base =
      state.frames.empty() ? provisionalStart : state.frames.back()->provisionalEnd;
  Frame& frame = state.frames.emplace_back().edit();
  frame.routine = &routine;
  frame.serial = state.nextSerial++;
  frame.statement = routine.source->firstStatement;
  frame.registers.resize(routine.source->registerCount);
  for (const uint64_t offset : routine.localOffsets) frame.localAddresses.push_back(base + offset);
  if (!routine.innerObjects.empty()) frame.lifetimes.resize(routine.localOffsets.size());
  for (const ir::LocalId local : routine.innerObjects) frame.lifetimes[local] = 1;
  frame.provisionalBase = base;
  frame.provisionalEnd = base + routine.frameSize;
  frame.workAtEntry = state.work;
  state.hotRange.reset();
  return frame;
}

void popFrame(ExecutionContext& path) {
  State& state = path.state;
  const Frame& frame = *state.frames.back();
  state.memory.forget(frame.provisionalBase, frame.provisionalEnd - frame.provisionalBase);
  for (ir::LocalId local{}; local < frame.localAddresses.size(); ++local)
    if (isReal(frame.localAddresses[local]))
      state.memory.forget(frame.localAddresses[local], frame.function().locals[local].size);
  dropBlocks(state, [&](const Block& block) { return block.frame == frame.serial; });
  state.frames.pop_back();
  state.hotRange.reset();
}

Value allocateOnStack(ExecutionContext& path, const Value& size) {
  // Linux gives a stack 8 MiB unless told otherwise.
  constexpr uint64_t tooLarge = 8 << 20;
  path.relyOn(size);
  const Term bytes = path.term(size, 64);
  checkFatal(path, BugKind::Crash, bytes >= tooLarge && bytes < (uint64_t{1} << 40),
             "the stack overflows");
  if (path.branch(bytes >= tooLarge))
    path.abandon(Incompleteness::Unsupported, "the size of a stack block is negative");

  Frame& frame = path.frame();
  Block block{path.state.nextSerial++,
              frame.provisionalEnd,
              size,
              std::min(bytes.greatest(), tooLarge),
              frame.serial,
              frame.pc};
  block.array = arrayAllocatedBy(frame);
  if (block.array != ir::none)
    dropBlocks(path.state, [&](const Block& earlier) {
      return earlier.frame == frame.serial && earlier.node == frame.pc;
    });
  frame.provisionalEnd += (block.capacity / 64 + 1) * 64;
  path.state.objects.edit().blocks.push_back(block);
  path.state.hasBlockWithoutHolder = true;
  return Value::startOf({ObjectId::Block, block.serial});
}

void findHolders(ExecutionContext& path) {
  const Frame& frame = path.frame();
  path.state.hasBlockWithoutHolder = false;
  for (Block& block : path.state.objects.edit().blocks) {
    if (block.frame != frame.serial || block.holder || isReal(block.address)) continue;
    for (ir::LocalId local{}; local < frame.localAddresses.size() && !block.holder; ++local) {
      Value pointer;
      if (frame.function().locals[local].size == sizeof(void*) &&
          frame.routine->code->locals[local])
        path.load(frame.localAddresses[local], 8, pointer);
      if (pointer.object == ObjectId(ObjectId::Block, block.serial) && !pointer.expr)
        block.holder = Block::Holder{frame.lastAnchor, local, pointer.bits};
    }
  }
}

void dropEndedArrays(ExecutionContext& path) {
  dropBlocks(path.state, [&](const Block& block) {
    if (block.array == ir::none) return false;
    const Frame& frame = *path.findFrame(block.frame);
    return frame.pc < block.node || frame.pc >= frame.function().locals[block.array].scopeEnd;
  });
}

void prepareToSynchronize(ExecutionContext& path) {
  path.repeatably([&] { dropEndedArrays(path); });
  // Deeper frames lie where a stack block's size puts them, give or take its alignment.
  std::vector<Expr> sizes;
  for (const Block& block : path.state.objects->blocks)
    if (block.size.expr && !isReal(block.address)) sizes.push_back(block.size.expr);
  for (const Expr size : sizes)
    path.splitOn((path.term(size) + 7) >> 3, 128, "the size of a stack block");
}

void checkStackFits(ExecutionContext& path) {
  State& state = path.state;
  const uint64_t atMost =
      state.frames.back()->provisionalEnd - provisionalStart + frameOverhead * state.frames.size();
  if (atMost < largeStack || atMost <= state.largestStackChecked) return;
  if (stackInUse(state) >= largeStack) path.inspectProcess();
  state.largestStackChecked = atMost;
}

} // namespace breakpath::interp
