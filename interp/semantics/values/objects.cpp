#include "interp/semantics/values/objects.h"

#include "interp/semantics/context/library_state.h"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

constexpr uint64_t everything = uint64_t{1} << 63;
constexpr uint64_t unlocatedFunctions = uint64_t{4} << 56;

Extent fixedExtent(uint64_t address, uint64_t size) { return {address, {size}, size}; }

Extent heapExtent(ExecutionContext& path, ObjectId object) {
  HeapMemory memory{path};
  const Heap heap(memory, arenaOf(object));
  const uint64_t block = object.number();
  Extent extent{heap.address(block)};
  path.load(heap.sizeField(block), 8, extent.size);
  extent.capacity = extent.size.expr ? heap.capacity(block) : extent.size.bits;
  extent.isAlive = (heap.generation(block) & ObjectId::partMask) == object.part();
  if (!path.program.hasCpp || object.kind() != ObjectId::Heap || !extent.isAlive) return extent;
  if (const Value used = Note(path, Note::UsedBytes, 0, block).get(); used.expr || used.bits != 0) {
    extent.isPartlyUsed = true;
    extent.allocated =
        std::exchange(extent.size, used.expr ? Value::of((path.term(used.expr) - 1).expr())
                                             : Value{used.bits - 1});
  }
  return extent;
}

ObjectId heapObjectAt(ExecutionContext& path, ObjectId::Kind kind, uint64_t address) {
  HeapMemory memory{path};
  const Heap heap(memory, arenaOf({kind, 0}));
  const uint64_t block = heap.find(address);
  if (block == Heap::noBlock) return {};
  // A freed block goes by the generation in which it was last allocated.
  return {kind, block, (heap.generation(block) - 1) | 1};
}

ObjectId localAt(const Frame& frame, uint64_t address) {
  for (ir::LocalId local{}; local < frame.localAddresses.size(); ++local)
    if (address - frame.localAddresses[local] < frame.function().locals[local].size &&
        frame.isInScope(local))
      return frame.objectOf(local);
  return {};
}

ObjectId stackObjectAt(const State& state, uint64_t address) {
  for (const Block& block : state.objects->blocks)
    if (address - block.address < block.capacity) return {ObjectId::Block, block.serial};
  for (const Cow<Frame>& frame : framesAround(state, address) | std::views::reverse)
    if (const ObjectId local = localAt(*frame, address)) return local;
  return {};
}

/// The `pc` of a frame that the process runs says nothing. And where a live local has the same
/// place, native code may have aimed the pointer at that one without changing a bit of it.
bool hasSurelyEnded(const Frame& frame, ir::LocalId local) {
  return !frame.isInScope(local) &&
         (frame.awaits == Frame::Awaits::Nothing || frame.awaits == Frame::Awaits::CallResult) &&
         !overlapsLiveLocal(frame, local);
}

uint64_t siteAddress(ObjectId block, HeapSite site) {
  return Note::area(Note::HeapSites) +
         (block.number() * 2 + static_cast<bool>(site)) * sizeof(uint64_t);
}

/// A function, a node of it, and the low bits of the block's generation.
struct PackedSite {
  uint64_t function : 24, node : 24, generation : 16;
};

std::optional<ir::Location> siteOf(ExecutionContext& path, ObjectId block, HeapSite site) {
  Value word;
  if (block.kind() != ObjectId::Heap ||
      path.state.memory.peek(path.terms(), siteAddress(block, site), sizeof word.bits, word) !=
          Memory::Load::Done)
    return std::nullopt;
  const auto packed = std::bit_cast<PackedSite>(word.bits);
  if (packed.generation != static_cast<uint16_t>(block.part())) return std::nullopt;
  const ir::Function& function = path.program.functions[packed.function];
  return locate(path.program, function.places[function.nodes[packed.node].place]);
}

std::string quoted(const std::string& name) { return fmt::format("`{}`", name); }

Finding::Object describeBlock(ExecutionContext& path, ObjectId object, uint64_t size) {
  const Block* block = findBlock(path.state, object.number());
  if (!block) return {"a stack block of a function that has returned"};
  if (block->description) return {block->description, size};
  const ir::Function& function = path.findFrame(block->frame)->function();
  return {block->array == ir::none ? "a block from `alloca`"
                                   : quoted(function.locals[block->array].name),
          size, locate(path.program, function.places[function.nodes[block->node].place])};
}

} // namespace

uint64_t HeapMemory::load(uint64_t address) const {
  Value word;
  path.load(address, 8, word);
  return path.evaluate(word);
}

runtime::Arena arenaOf(ObjectId object) {
  return object.kind() == ObjectId::Heap ? runtime::programArena : runtime::libraryArena;
}

Extent extentOf(ExecutionContext& path, ObjectId object) {
  const Extent dead{.isAlive = false};
  switch (object.kind()) {
  case ObjectId::Local: {
    const Frame* frame = path.findFrame(object.number());
    if (!frame) return dead;
    Extent extent = fixedExtent(frame->localAddresses[object.local()],
                                frame->function().locals[object.local()].size);
    extent.hasScopeEnded = hasSurelyEnded(*frame, object.local()) || frame->hasOutlived(object);
    return extent;
  }
  case ObjectId::Global: {
    const debugger::AddressRange range = path.image().global(object.global());
    return fixedExtent(range.begin.value, range.size());
  }
  case ObjectId::Literal:
    return fixedExtent(literalStart + path.image().literals.offsets[object.literal()],
                       path.program.literals[object.literal()].size());
  case ObjectId::Heap:
  case ObjectId::LibraryHeap: return heapExtent(path, object);
  case ObjectId::Block: {
    const Block* block = findBlock(path.state, object.number());
    return block ? Extent{block->address, block->size, block->capacity} : dead;
  }
  case ObjectId::Arguments: throw NeedsNativeRun{"a look inside a `va_list`"};
  case ObjectId::Function: return fixedExtent(unlocatedFunctions + object.number(), 0);
  case ObjectId::None:
  case ObjectId::Null: break;
  }
  return fixedExtent(0, everything);
}

std::span<const Cow<Frame>> framesAround(const State& state, uint64_t address) {
  constexpr ptrdiff_t few = 8;
  const auto& frames = state.frames;
  if (std::ssize(frames) <= few) return frames;
  const auto liesOutside = [&](const Cow<Frame>& frame) {
    if (!isReal(address)) return frame->provisionalEnd <= address;
    // An inlined frame lies within the nearest caller that has code.
    const Cow<Frame>* host = &frame;
    while (!(*host)->routine->code && host != frames.data()) --host;
    return (*host)->native && (*host)->native->cfa.value > address;
  };
  // An argument that is passed on the stack lies beyond its frame.
  const ptrdiff_t at = std::ranges::partition_point(frames, liesOutside) - frames.begin();
  return {frames.begin() + std::max<ptrdiff_t>(at - few, 0),
          frames.begin() + std::min(at + few, std::ssize(frames))};
}

bool overlapsLiveLocal(const Frame& frame, ir::LocalId dead) {
  const auto rangeOf = [&](ir::LocalId local) {
    const debugger::Address start{frame.localAddresses[local]};
    return debugger::AddressRange{start, start + frame.function().locals[local].size};
  };
  for (ir::LocalId local{}; local < frame.localAddresses.size(); ++local)
    if (frame.isInScope(local) && rangeOf(local).overlaps(rangeOf(dead))) return true;
  return false;
}

const Block* findBlock(const State& state, uint64_t serial) {
  const auto& blocks = state.objects->blocks;
  const auto found = std::ranges::lower_bound(blocks, serial, {}, &Block::serial);
  return found != blocks.end() && found->serial == serial ? &*found : nullptr;
}

void noteHeapSite(ExecutionContext& path, ObjectId block, HeapSite site) {
  for (const Cow<Frame>& frame : path.state.frames | std::views::reverse)
    if (!frame->function().isLibrary && path.program.isUsersOwn(frame->place()))
      return path.state.memory.poke(
          siteAddress(block, site), sizeof(uint64_t),
          {std::bit_cast<uint64_t>(
              PackedSite{frame->routine->id, frame->pc, static_cast<uint16_t>(block.part())})});
}

ObjectId libraryBlock(ExecutionContext& path, uint64_t address, uint64_t size,
                      const char* description) {
  for (const Block& block : path.state.objects->blocks)
    if (block.description && block.address == address) return {ObjectId::Block, block.serial};
  const uint64_t serial = path.state.nextSerial++;
  path.state.objects.edit().blocks.push_back(
      {serial, address, {size}, size, 0, ir::none, description});
  return {ObjectId::Block, serial};
}

ObjectId objectAt(ExecutionContext& path, uint64_t address) {
  if (address < debugger::Checkpoint::pageSize) return {};
  if (runtime::programArena.holdsData(address)) return heapObjectAt(path, ObjectId::Heap, address);
  if (runtime::libraryArena.holdsData(address))
    return heapObjectAt(path, ObjectId::LibraryHeap, address);
  if (const auto global = path.image().addresses.globalContaining({address}))
    return {ObjectId::Global, *global};
  return stackObjectAt(path.state, address);
}

Value withObject(ExecutionContext& path, const Value& pointer, bool goesBackward) {
  if (pointer.object || pointer.expr) return pointer;
  const uint64_t address = pointer.bits;
  Value found = pointer;
  if (address == 0) {
    found.object = {ObjectId::Null, 0};
    return found;
  }
  if (goesBackward) found.object = objectAt(path, address - 1);
  if (!found.object) found.object = objectAt(path, address);
  if (found.object) {
    found.bits -= extentOf(path, found.object).address;
  } else if (const auto literal = path.image().addresses.literalContaining({address})) {
    found.object = {ObjectId::Literal, literal->first};
    found.bits -= literal->second.value;
    path.image().literals.seenAt.try_emplace(literal->first, literal->second.value);
  }
  return found;
}

std::optional<uint64_t> knownAddress(ExecutionContext& path, ObjectId object) {
  if (object.kind() == ObjectId::Arguments) return std::nullopt;
  if (object.kind() == ObjectId::Literal) {
    const auto& seenAt = path.image().literals.seenAt;
    if (const auto seen = seenAt.find(object.literal()); seen != seenAt.end()) return seen->second;
    const auto copy = path.image().addresses.literal(object.literal());
    return copy ? std::optional(copy->value) : std::nullopt;
  }
  const Extent extent = extentOf(path, object);
  if (!isReal(extent.address) || (!extent.isAlive && !object.isHeap())) return std::nullopt;
  return extent.address;
}

Value addressOf(ExecutionContext& path, const Value& pointer) {
  if (!pointer.object) return pointer;
  std::optional<uint64_t> base = knownAddress(path, pointer.object);
  if (!base && isOnStack(path.state, pointer.object) && extentOf(path, pointer.object).isAlive) {
    path.inspectProcess(pointer.object);
    base = knownAddress(path, pointer.object);
  }
  // What has no address to be found keeps its provisional one, which no decision may rely on.
  const uint64_t start = base ? *base : extentOf(path, pointer.object).address;
  Value address = pointer.expr ? Value::of((path.term(pointer.expr) + start).expr())
                               : Value{pointer.bits + start};
  address.indeterminate = pointer.indeterminate || !base;
  return address;
}

bool isOnStack(const State& state, ObjectId object) {
  if (object.kind() != ObjectId::Block) return object.kind() == ObjectId::Local;
  const Block* block = findBlock(state, object.number());
  return !block || !block->description;
}

Finding::Object describe(ExecutionContext& path, ObjectId object) {
  const uint64_t size = path.evaluate(extentOf(path, object).size);
  switch (object.kind()) {
  case ObjectId::Local: {
    const Frame* frame = path.findFrame(object.number());
    if (!frame) return {"a local of a function that has returned"};
    const ir::Local& local = frame->function().locals[object.local()];
    return {local.name.empty() ? "an unnamed object" : quoted(local.name), size,
            locate(path.program, local.place)};
  }
  case ObjectId::Global: {
    const ir::Global& global = path.program.globals[object.global()];
    return {quoted(global.name), size, locate(path.program, global.place)};
  }
  case ObjectId::Literal: return {"a string literal", size};
  case ObjectId::Block: return describeBlock(path, object, size);
  default:
    return {Finding::Object::heapBlock, size, siteOf(path, object, HeapSite::Allocated),
            siteOf(path, object, HeapSite::Freed)};
  }
}

bool isProvisional(ExecutionContext& path, ObjectId object) {
  return isOnStack(path.state, object) && extentOf(path, object).address >= provisionalStart;
}

} // namespace breakpath::interp
