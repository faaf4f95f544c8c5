#include "interp/native/binding.h"

#include "interp/semantics/control/frames.h"
#include "interp/semantics/values/objects.h"

#include <algorithm>

namespace breakpath::interp {
namespace {

using debugger::Address;
using debugger::NativeFrame;

/// Nothing is ever written here, so copying from it makes bytes undefined.
constexpr uint64_t neverWritten = provisionalStart + (uint64_t{1} << 52);

/// Without the frames of C++'s library, which the path does not bind.
std::vector<NativeFrame> backtrace(NativeContext& path, size_t count) {
  if (!path.program.hasCpp) return path.process.backtrace(count);
  for (size_t limit = count + 16;; limit *= 4) {
    std::vector<NativeFrame> found = path.process.backtrace(limit);
    const bool isAll = found.size() < limit;
    std::erase_if(found, [&](const NativeFrame& each) {
      return !path.code.functionContaining(path.codeOf(each));
    });
    if (isAll || found.size() >= count) return found;
  }
}

/// `frames` is innermost first. Following rbp spares LLDB's unwinder.
std::vector<NativeFrame> unwind(NativeContext& path, std::span<Frame* const> frames) {
  const auto isPlain = [](const Frame* frame) {
    return frame->routine->code->hasFramePointer && frame->routine->code->cfaFollowsFramePointer;
  };
  if (!std::ranges::all_of(frames, isPlain)) return backtrace(path, frames.size());
  const debugger::Registers& registers = path.process.registers();
  NativeFrame next{registers.pc(), registers.sp(), {registers[debugger::Gpr::Rbp]}};
  std::vector<NativeFrame> found;
  while (found.size() < frames.size()) {
    next.cfa = next.framePointer + 16;
    if (!path.program.hasCpp || path.code.functionContaining(path.codeOf(next)))
      found.push_back(next);
    else if (next.framePointer < next.sp || path.code.isSystemCode(next.pc))
      return backtrace(path, frames.size());
    const auto [savedFramePointer, returnAddress] =
        path.read<std::array<Address, 2>>(next.framePointer.value)
            .value_or(std::array<Address, 2>{});
    next = {returnAddress, next.cfa, savedFramePointer};
  }
  return found;
}

uint64_t addressOf(const debugger::Slot& slot, const NativeFrame& native) {
  const Address base = slot.base == debugger::Slot::Cfa            ? native.cfa
                       : slot.base == debugger::Slot::FramePointer ? native.framePointer
                                                                   : native.sp;
  return base.value + slot.offset;
}

void move(Memory& memory, uint64_t& address, uint64_t to, uint64_t size) {
  memory.copy(to, address, size);
  memory.forget(address, size);
  address = to;
}

} // namespace

bool bindFrames(NativeContext& path) {
  std::vector<Frame*> unbound;
  auto& frames = path.state.frames;
  for (auto frame = frames.rbegin(); frame != frames.rend() && !(*frame)->native; ++frame)
    if ((*frame)->routine->code) unbound.push_back(&frame->edit());
  if (unbound.empty()) return true;
  retireDeadLocals(path);
  const std::vector<NativeFrame> natives = unwind(path, unbound);
  for (size_t i = 0; i < unbound.size(); ++i) {
    if (i >= natives.size() || !unbound[i]->routine->code->range.contains(path.codeOf(natives[i])))
      return false;
    bindFrame(path, *unbound[i], natives[i]);
  }
  return true;
}

void bindFrame(NativeContext& path, Frame& frame, const NativeFrame& native) {
  frame.native = native;
  frame.returnAddress = {path.read(native.cfa.value - 8).value_or(0)};
  // Locals of different scopes may share a slot, so those in scope come last.
  for (const bool inScope : {false, true}) {
    for (ir::LocalId local{}; local < frame.localAddresses.size(); ++local) {
      const auto& slot = frame.routine->code->locals[local];
      if (!slot || frame.isInScope(local) != inScope) continue;
      if (frame.ranNatively)
        frame.localAddresses[local] = addressOf(*slot, native);
      else
        move(path.state.memory, frame.localAddresses[local], addressOf(*slot, native),
             frame.function().locals[local].size);
    }
  }
}

void bindObject(NativeContext& path, ObjectId object, uint64_t address) {
  State& state = path.state;
  if (object.kind() == ObjectId::Block) {
    Block& block = *std::ranges::find(state.objects.edit().blocks, object.number(), &Block::serial);
    // The process made room for this input's size, and the path has settled on its class of eight.
    if (block.size.expr) block.capacity = (path.evaluate(block.size) + 7) / 8 * 8;
    return move(state.memory, block.address, address, block.capacity);
  }
  Frame& frame = state.frames[*state.indexOfFrame(object.number())].edit();
  move(state.memory, frame.localAddresses[object.local()], address,
       frame.function().locals[object.local()].size);
}

void bindThroughConstantLocals(NativeContext& path) {
  for (size_t depth = 0; depth < path.state.frames.size(); ++depth) {
    if (!path.state.frames[depth]->function().isCpp || !path.state.frames[depth]->native) continue;
    for (ir::LocalId local{}; local < path.state.frames[depth]->localAddresses.size(); ++local) {
      const Frame& frame = *path.state.frames[depth];
      const ir::Local& declared = frame.function().locals[local];
      const uint64_t slot = frame.localAddresses[local];
      const bool isConstant =
          declared.isIndirect || declared.name == "this" || declared.typeName.ends_with('&');
      if (!isConstant || !isReal(slot) || !frame.isInScope(local)) continue;
      // The process is at the frame's last anchor at least.
      const bool isParameter =
          std::ranges::count(frame.function().parameters, local, &ir::Parameter::local) > 0;
      if (!isParameter &&
          (frame.lastAnchor.statement == ir::none ||
           declared.place.caret >= path.program.statements[frame.lastAnchor.statement].place.begin))
        continue;
      Value pointer;
      path.state.memory.peek(path.terms(), slot, sizeof(void*), pointer);
      if (!pointer.expr && isProvisional(path, pointer.object))
        bindObject(path, pointer.object, path.read(slot).value_or(0) - pointer.bits);
    }
  }
}

void markLocalsUndefined(NativeContext& path, const Frame& frame) {
  const ir::Function& function = frame.function();
  Memory& memory = path.state.memory;
  for (ir::LocalId local{}; local < function.locals.size(); ++local)
    if (isReal(frame.localAddresses[local]) &&
        std::ranges::count(function.parameters, local, &ir::Parameter::local) == 0)
      memory.copy(frame.localAddresses[local], neverWritten, function.locals[local].size);
  memory.rebase(memory.sharedCheckpoint(), false);
}

void retireDeadLocals(NativeContext& path) {
  dropEndedArrays(path);
  Memory& memory = path.state.memory;
  for (Cow<Frame>& each : path.state.frames) {
    for (ir::LocalId local{}; local < each->localAddresses.size(); ++local) {
      if (each->isInScope(local)) continue;
      const uint64_t address = each->localAddresses[local];
      const uint64_t size = each->function().locals[local].size;
      const bool hasSlot = each->routine->code && each->routine->code->locals[local];
      if (isReal(address) && overlapsLiveLocal(*each, local)) continue;
      if (isReal(address) && hasSlot) {
        memory.copy(address, neverWritten, size);
        continue;
      }
      memory.forget(address, size);
      if (isReal(address))
        each.edit().localAddresses[local] =
            each->provisionalBase + each->routine->localOffsets[local];
    }
  }
}

} // namespace breakpath::interp
