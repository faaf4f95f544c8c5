// Calls of the functions that a LibraryEffect describes.
#include "taint/flow/calls.h"

#include <utility>

namespace breakpath::taint::flow {

struct Calls::LibraryCall {
  const CallSite& site;
  ir::FunctionId callee;
  const LibraryEffect& effect;
  /// All that its result and what it writes depend on.
  Vertex knowledge = none;
  /// By position; `none` for an argument that is no pointer.
  std::vector<Vertex> pointers;
  /// What `pointsInto` and `allocates` give.
  Vertex derived = none;
  Vertex block = none;

  Vertex pointerAt(int position) const {
    return position >= 0 && std::cmp_less(position, pointers.size()) ? pointers[position] : none;
  }
  bool writes(int position) const {
    return effect.writes >= 0 && pointerAt(position) != none &&
           (effect.writesRest ? position >= effect.writes : position == effect.writes);
  }
  bool returnsPointer() const { return site.call->result.type.kind == ir::Type::Pointer; }
  Extent extent() const {
    if (effect.byteCount < 0 || std::cmp_greater_equal(effect.byteCount, pointers.size()))
      return {};
    const int64_t count = site.arguments[effect.byteCount].constant.value_or(0);
    return count > 0 && count < Extent::open ? Extent{.length = count} : Extent{};
  }
  /// Like `memcpy` with a constant size.
  bool isPlainCopy() const {
    return extent() != Extent{} && pointerAt(effect.copiesFrom) != none && writes(effect.writes);
  }
  Note writeNote() const {
    return site.origin.note(effect.readsInput ? Note::ReadsInput : Note::LibraryWrite, callee);
  }
};

void Calls::callLibrary(const CallSite& site, ir::FunctionId callee, const LibraryEffect& effect) {
  LibraryCall call{site, callee, effect, startLibraryCall(site, callee)};
  if (effect.readsInput) builder_.link(Flows::input, call.knowledge, Flow::Compute);
  readArguments(call);
  findResultPointers(call);
  writeArguments(call);
  watchForCallbacks(call);
  giveResult(
      site, call.knowledge,
      site.origin.note(effect.readsInput ? Note::ReturnsInput : Note::LibraryResult, callee));
}

void Calls::readArguments(LibraryCall& call) {
  const CallSite& site = call.site;
  for (const CallSite::Argument& argument : site.arguments) {
    const bool isAggregate = argument.passing.aggregateSize != 0;
    if (isAggregate) builder_.link(valueOf(site, argument), call.knowledge, Flow::Compute);
    call.pointers.push_back(argument.isPointer() && !isAggregate ? argument.value : none);
  }
  if (call.pointerAt(call.effect.pointsInto) != none) keepPointer(call);
  for (int position = 0; std::cmp_less(position, call.pointers.size()); ++position) {
    if (call.pointers[position] == none) continue;
    if (call.effect.byteCount >= 0 && call.writes(position)) continue;
    if (call.isPlainCopy() && position == call.effect.copiesFrom) continue;
    const Vertex value = builder_.read(site.origin, call.pointers[position], call.extent());
    builder_.link(value, call.knowledge, Flow::Compute);
    if (hasVariadicSource_ && std::cmp_equal(position + 1, call.pointers.size()))
      readVaList(call, value);
  }
}

/// A null pointer asks `strtok` to go on with a string that it was given before. For a function
/// that never gets one, the pointers of its calls stay apart.
void Calls::keepPointer(LibraryCall& call) {
  Kept& kept = kept_[call.callee];
  Vertex& pointer = call.pointers[call.effect.pointsInto];
  if (call.site.arguments[call.effect.pointsInto].constant == 0) {
    if (kept.any == none) kept.any = builder_.addVertex();
    pointer = kept.any;
  } else {
    kept.waiting.push_back(pointer);
  }
  if (kept.any == none) return;
  for (const Vertex given : std::exchange(kept.waiting, {})) builder_.assign(given, kept.any);
}

/// If the last argument is a `va_list`, what it holds counts as further arguments.
void Calls::readVaList(const LibraryCall& call, Vertex list) {
  builder_.pointsTo.watch(builder_.variableOf(list), [this, call](ObjectId object) {
    if (builder_.flows.memory.object(object).kind != Object::Arguments && object != Memory::outside)
      return;
    if (!listsRead_.emplace(call.knowledge, object).second) return;
    const auto readList = [this, call, object] {
      const Origin& origin = call.site.origin;
      const Vertex arguments = builder_.read(origin, builder_.addressOf(object), {});
      builder_.link(arguments, call.knowledge, Flow::Compute);
      builder_.link(builder_.read(origin, arguments, {}), call.knowledge, Flow::Compute);
      if (call.effect.writesRest)
        builder_.write(origin, arguments, {}, call.knowledge, call.writeNote());
    };
    // In a widened set the outside may stand for a list of ours.
    if (object == Memory::outside)
      builder_.pointsTo.onWidening(readList);
    else
      readList();
  });
}

void Calls::findResultPointers(LibraryCall& call) {
  const CallSite& site = call.site;
  const LibraryEffect& effect = call.effect;
  constexpr Move forward{Move::Index, 1};
  if (const Vertex pointer = call.pointerAt(effect.pointsInto); pointer != none)
    call.derived = builder_.moved(pointer, forward);
  if (effect.allocates) {
    const ObjectId block =
        builder_.flows.memory.add({Object::HeapBlock, site.origin.function, site.origin.node});
    call.block = builder_.addVertex(site.origin.statement);
    builder_.assign(builder_.addressOf(block), call.block);
    // The block is new, so nothing is overwritten.
    const Origin filler = site.origin.unowned();
    builder_.write(filler, call.block, {}, call.knowledge, call.writeNote());
    if (const Vertex from = call.pointerAt(effect.copiesFrom); from != none)
      builder_.write(filler, call.block, {}, builder_.read(site.origin, from, {}),
                     call.writeNote());
  }
  if (!call.returnsPointer()) return;
  if (call.derived != none) builder_.assign(call.derived, site.result);
  if (call.block != none) builder_.assign(call.block, site.result);
  if (call.derived != none || call.block != none) return;

  // The effect does not say, so it is the library's own memory or the buffer that was filled.
  builder_.assign(outside_, site.result);
  if (call.writes(effect.writes))
    builder_.assign(builder_.moved(call.pointers[effect.writes], forward), site.result);
  else if (effect.readsInput)
    builder_.write(site.origin, outside_, {}, call.knowledge, call.writeNote());
}

void Calls::writeArguments(const LibraryCall& call) {
  const Origin& origin = call.site.origin;
  const Vertex source = call.pointerAt(call.effect.copiesFrom);
  const Note note = call.writeNote();
  for (int position = 0; std::cmp_less(position, call.pointers.size()); ++position) {
    if (!call.writes(position)) continue;
    const Vertex address = call.pointers[position];
    const auto write = [&](Vertex value) {
      builder_.write(origin, address, call.extent(), value, note);
    };
    write(call.knowledge);
    if (call.isPlainCopy())
      builder_.copyBytes(origin, source, origin, address, call.extent().length, note);
    else if (source != none)
      write(builder_.read(origin, source, call.extent()));
    if (call.derived != none && position != call.effect.pointsInto) write(call.derived);
    if (call.block == none || call.returnsPointer()) continue;
    // As `getline`, which fills either a new block or the one that it is shown.
    write(call.block);
    builder_.write(origin, builder_.read(origin, address, {.length = 8}), {}, call.knowledge, note);
  }
}

/// A function among the arguments may be called with pointers into the others, as by `qsort`.
void Calls::watchForCallbacks(const LibraryCall& call) {
  const auto onTarget = [this, call](ObjectId id) {
    const Object object = builder_.flows.memory.object(id);
    if (object.kind != Object::Function && object.kind != Object::Outside) return;
    const CallSite& site = call.site;
    if (!calledBack_.emplace(call.knowledge, object.function).second) return;
    if (object.kind == Object::Outside) {
      // In a widened set it may stand for a function of ours.
      builder_.pointsTo.onWidening([this, call] { callUnknown(call.site, call.callee); });
      return;
    }
    builder_.flows.statements[site.origin.statement].callees.push_back(object.function);
    builder_.flows.functions[object.function].isCallback = true;
    if (readsInput(object.function))
      builder_.link(Flows::input, call.knowledge, Flow::Compute,
                    site.origin.note(Note::ReturnsInput, object.function));
    if (!program_.functions[object.function].hasSource()) return;
    const Vertex given = builder_.addVertex();
    builder_.link(call.knowledge, given, Flow::Compute);
    for (const Vertex pointer : call.pointers)
      if (pointer != none) builder_.assign(builder_.moved(pointer, {Move::Anywhere}), given);
    const Vertex result = callBack(site.origin, object.function, given,
                                   site.origin.note(Note::CallsBack, object.function));
    builder_.link(result, call.knowledge, Flow::Compute);
    builder_.markUse(site.origin, result);
  };
  for (int position = 0; std::cmp_less(position, call.pointers.size()); ++position) {
    const bool isData = call.writes(position) || position == call.effect.copiesFrom ||
                        position == call.effect.pointsInto;
    if (call.pointers[position] != none && !isData)
      builder_.pointsTo.watch(builder_.variableOf(call.pointers[position]), onTarget);
  }
}

} // namespace breakpath::taint::flow
