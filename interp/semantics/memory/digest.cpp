#include "interp/semantics/memory/digest.h"

#include "interp/semantics/values/objects.h"

#include <llvm/Support/xxhash.h>

#include <algorithm>

namespace breakpath::interp {
namespace {

uint64_t depthOf(const State& state, uint64_t serial) {
  const std::optional<size_t> index = state.indexOfFrame(serial);
  return index ? *index + 1 : 0;
}

} // namespace

void Digest::add(Expr expr) { add(expr ? uint64_t{(rename_ ? rename_(expr) : expr).id()} + 1 : 0); }

void Digest::add(ObjectId object) {
  uint64_t number = object.number();
  if (object.kind() == ObjectId::Local || object.kind() == ObjectId::Arguments) {
    number = depthOf(state_, number);
    if (object.lifetime() != 0 && number != 0)
      add(uint64_t{state_.frames[number - 1]->hasOutlived(object)});
  } else if (object.kind() == ObjectId::Block) {
    const Block* block = findBlock(state_, number);
    number = block ? block - state_.objects->blocks.data() + 1 : 0;
  }
  add(ObjectId(object.kind(), number, object.part()).bits());
}

void Digest::add(const Value& value) {
  add(value.bits);
  add(value.expr);
  add(value.object);
  add(uint64_t{value.subObject} << 2 | value.isUnset << 1 | value.indeterminate);
}

void Digest::addMemory(uint64_t address, uint64_t size) {
  if (!state_.memory.appendPlainBytes(address, size, [&](uint64_t word) { add(word); })) return;
  for (const Shadow& shadow : state_.memory.shadows(address, size)) {
    add((shadow.address - address) << 16 | shadow.first << 8 | shadow.size);
    add(shadow.value);
  }
}

void Digest::addContext() {
  for (const Cow<Frame>& frame : state_.frames) {
    add(uint64_t{frame->routine->id} << 32 | frame->pc);
    add(uint64_t{frame->delegated.begin} << 32 | static_cast<uint64_t>(frame->awaits) << 8 |
        frame->wasDelegated << 3 | frame->ranNatively << 2 | frame->statementIsUnwatched << 1 |
        frame->isExiting);
    for (const uint64_t address : frame->localAddresses) add(address);
    add(frame->provisionalEnd);
    for (const Value& argument : frame->variadicArguments) add(argument);
  }
  // Naming every member makes this fail to compile when one is added.
  const auto& [blocks, escaped, exposed, allocations] = *state_.objects;
  for (const Block& block : blocks) {
    add(block.address);
    add(block.size);
    add(depthOf(state_, block.frame) << 32 | block.node);
  }
  for (const auto& [buffer, target] : *state_.jumpTargets) {
    add(buffer.first);
    add(buffer.second);
    add(depthOf(state_, target.frame) << 32 | target.call);
  }
  for (const ObjectId object : escaped) add(object);
  for (const ObjectId object : exposed) add(object);
  add(state_.machineState);
  for (const auto& [block, allocation] : allocations) {
    add(block << 1 | allocation.mayBeKept);
    add(uint64_t{allocation.place.file} << 32 | allocation.place.caret.line);
  }
}

void Digest::addInput() {
  const auto& [position, endOfFileFlag, calls, anyTaken, hasOpenArgumentCount, openSources,
               concretizedSources, connections, objects, preferences] = state_.input;
  add(position);
  add(endOfFileFlag);
  add(concretizedSources);
  for (const OpenSource& open : openSources) {
    add(uint64_t{open.serial} << 32 | open.source);
    add(open.file);
    add(open.position);
    add(open.endOfFileFlag);
  }
}

bool Digest::addEverything(ExecutionContext& path, uint64_t mostBytes) {
  std::vector<std::pair<uint64_t, uint64_t>> ranges = state_.memory.provisionalRanges();
  for (const Cow<Frame>& frame : state_.frames)
    for (ir::LocalId local{}; local < frame->localAddresses.size(); ++local)
      if (isReal(frame->localAddresses[local]) && frame->isInScope(local))
        ranges.emplace_back(frame->localAddresses[local], frame->function().locals[local].size);
  for (const Block& block : state_.objects->blocks)
    if (isReal(block.address)) ranges.emplace_back(block.address, block.capacity);
  for (ir::GlobalId global{}; global < path.program.globals.size(); ++global)
    if (const auto range = path.image().global(global);
        state_.memory.isWritable(range.begin.value, 1))
      ranges.emplace_back(range.begin.value, range.size());
  for (const runtime::Arena arena : {runtime::programArena, runtime::libraryArena}) {
    const auto header = [&](size_t offset) {
      Value word;
      state_.memory.peek(path.terms(), arena.base + offset, 8, word);
      return word.bits;
    };
    const uint64_t blockCount = header(offsetof(runtime::HeapHeader, blockCount));
    ranges.emplace_back(arena.record(0), arena.record(blockCount) - arena.record(0));
    ranges.emplace_back(arena.base + runtime::Arena::dataOffset,
                        header(offsetof(runtime::HeapHeader, usedBytes)));
  }
  ranges.emplace_back(path.image().library.errorNumber.value, sizeof(int));

  for (const auto& [address, size] : ranges) {
    if (size > mostBytes) return false;
    mostBytes -= size;
  }
  addContext();
  addInput();
  addLibraryState();
  for (const auto& [address, size] : ranges) add(address), addMemory(address, size);
  for (const Cow<Frame>& frame : state_.frames)
    for (const Value& value : frame->registers) add(value);
  return true;
}

Hash Digest::finish() const {
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(
      {reinterpret_cast<const uint8_t*>(words_.data()), words_.size() * sizeof(uint64_t)});
  return Hash{hash.high64} << 64 | hash.low64;
}

} // namespace breakpath::interp
