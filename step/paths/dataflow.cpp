#include "step/paths/dataflow.h"

#include "interp/semantics/memory/region.h"

#include <algorithm>

namespace breakpath::step {

using interp::TraceEvent;

void Dataflow::rollBack(Mark mark) {
  for (; journal_.size() > mark.changes; journal_.pop_back()) {
    const auto [address, before, size] = journal_.back();
    std::fill_n(&lines_[address / lineSize][address % lineSize], size, before);
  }
  hops_.resize(mark.hops);
  forgetNode();
}

HopId Dataflow::join(HopId left, HopId right) {
  if (left == 0 || right == 0 || left == right) return std::max(left, right);
  if (hops_[left].kind == Hop::Join && hops_[left].from[1] == right) return left;
  hops_.push_back({.from = {left, right}});
  return hops_.size() - 1;
}

HopId Dataflow::add(Hop::Kind kind, HopId from, const ir::Node* node, solver::Expr value,
                    ir::Type type) {
  // Arguments and variables are in memory before any statement has put them there.
  hops_.push_back({from == 0 ? Hop::Reads : kind,
                   type,
                   {from},
                   callersPlace_ ? callersPlace_ : &function_->places[node->place],
                   value});
  return hops_.size() - 1;
}

HopId Dataflow::of(Bytes bytes) {
  HopId all = 0;
  for (uint64_t at = bytes.address, end = at + bytes.size; at < end;) {
    const uint64_t stop = std::min(end, at - at % lineSize + lineSize);
    if (const auto line = lines_.find(at / lineSize); line != lines_.end())
      for (HopId last = 0; at < stop; ++at)
        if (const HopId hop = line->second[at % lineSize]; hop != last) all = join(all, last = hop);
    at = stop;
  }
  return all;
}

void Dataflow::set(Bytes bytes, HopId hop) {
  for (uint64_t at = bytes.address, end = at + bytes.size; at < end;) {
    const uint64_t stop = std::min(end, at - at % lineSize + lineSize);
    const auto line =
        hop == 0 ? lines_.find(at / lineSize) : lines_.try_emplace(at / lineSize).first;
    for (const uint64_t first = at; line != lines_.end() && at < stop; ++at) {
      const HopId before = std::exchange(line->second[at % lineSize], hop);
      if (before == hop) continue;
      Change* last = at == first || journal_.empty() ? nullptr : &journal_.back();
      if (last && last->before == before && last->address + last->size == at &&
          last->address >= first)
        ++last->size;
      else
        journal_.push_back({at, before, 1});
    }
    at = stop;
  }
}

void Dataflow::copy(uint64_t to, Bytes from) {
  std::vector<std::pair<uint64_t, HopId>> held;
  for (uint64_t i = 0; i < from.size; ++i) {
    const uint64_t at = from.address + i;
    const auto line = lines_.find(at / lineSize);
    if (line == lines_.end())
      i += lineSize - 1 - at % lineSize;
    else if (const HopId hop = line->second[at % lineSize])
      held.emplace_back(i, hop);
  }
  set({to, from.size}, 0);
  for (const auto& [offset, hop] : held) set({to + offset, 1}, hop);
}

Dataflow::Bytes Dataflow::registerAt(uint32_t depth, ir::Register index) {
  return {uint64_t{0xff} << 56 | uint64_t{depth} << 24 | (index & 0xffffff), index != ir::none};
}

void Dataflow::forgetNode() {
  sources_ = 0;
  takesInput_ = false;
  writes_.clear();
  copied_.reset();
  result_.reset();
}

void Dataflow::readNode(const TraceEvent& event) {
  using ir::Op;
  const ir::Node& node = *event.node;
  const auto valueIn = [&](ir::Register index) {
    return index < values_.size() ? values_[index] : solver::Expr{};
  };
  const auto operand = [&](ir::Register index) {
    return valueIn(index) ? of(registerAt(event.depth, index)) : 0;
  };
  const Bytes local{event.address, interp::sizeOf(node.type)};
  if (node.result != ir::none) {
    const bool holdsInput = event.value.isSymbolic();
    if (holdsInput) {
      HopId from = node.op == Op::LoadLocal
                       ? of(local)
                       : join(sources_, join(operand(node.a), operand(node.b)));
      if (from == 0) from = add(Hop::Reads, 0, &node);
      set(registerAt(event.depth, node.result), from);
    } else if (valueIn(node.result)) {
      set(registerAt(event.depth, node.result), 0);
    }
    if (node.result < values_.size())
      values_[node.result] = holdsInput ? event.value.expr : solver::Expr{};
  } else if (node.op == Op::StoreLocal) {
    // What a concrete store leaves behind is never asked for.
    if (valueIn(node.a))
      set(local, add(Hop::Stores, operand(node.a), &node, valueIn(node.a), node.type));
  } else {
    if (copied_) writes_.push_back(*copied_), sources_ = join(sources_, of(*copied_));
    const HopId from = join(sources_, join(operand(node.a), operand(node.b)));
    const HopId hop = from ? add(Hop::Stores, from, &node,
                                 node.op == Op::Store ? valueIn(node.b) : solver::Expr{}, node.type)
                           : 0;
    for (const Bytes bytes : writes_) set(bytes, hop);
  }
  forgetNode();
}

void Dataflow::readEvent(const TraceEvent& event) {
  const Bytes bytes{event.address, event.size};
  switch (event.kind) {
  case TraceEvent::Node: return readNode(event);
  case TraceEvent::Read: sources_ = join(sources_, of(bytes)); return;
  case TraceEvent::Write: writes_.push_back(bytes); return;
  case TraceEvent::Copy:
    // It may be only a frame that moves to its real address, so it is no hop yet.
    copy(event.address, {event.value.bits, event.size});
    copied_ = bytes;
    return;
  case TraceEvent::Use:
    if (event.operand < values_.size() && values_[event.operand])
      sources_ = join(sources_, of(registerAt(event.depth, event.operand)));
    return;
  case TraceEvent::NondetCall:
  case TraceEvent::UsesInput: takesInput_ = true; return;
  case TraceEvent::Native: return forgetNode();
  case TraceEvent::Define:
  case TraceEvent::Return: result_ = event; return;
  default: return;
  }
}

/// What is left over when a call has been modelled, entered or left.
void Dataflow::finishCall(interp::ExecutionContext& path) {
  const interp::Frame& frame = *path.state.frames.back();
  const bool hasReturned = frame.serial<serial_, hasEntered = frame.serial> serial_;
  const interp::Frame* caller = path.findFrame(hasReturned ? frame.serial : serial_);
  if (!caller || (!hasEntered && caller->pc == 0)) return;
  const ir::Node& call = caller->function().nodes[caller->pc - !hasEntered];
  if (call.op != ir::Op::Call) return;
  if (hasReturned) enter(path);

  if (copied_) writes_.push_back(*copied_), sources_ = join(sources_, of(*copied_));
  if (result_ && result_->kind == TraceEvent::Return)
    sources_ = of(registerAt(result_->depth + 1, result_->returned));
  const auto holdsInput = [&](Bytes bytes) {
    return path.state.memory.holdsInput(bytes.address, bytes.size);
  };
  const bool givesInput = result_ && result_->value.isSymbolic();
  const Hop::Kind kind = takesInput_                        ? Hop::Reads
                         : hasReturned                      ? Hop::Returns
                         : hasEntered && !caller->callsBack ? Hop::Passes
                                                            : Hop::Computes;
  if (result_)
    set(registerAt(result_->depth, result_->operand),
        givesInput ? add(kind, sources_, &call, result_->value.expr, call.type) : 0);
  if (givesInput && !hasReturned && !callersPlace_ && call.type.kind != ir::Type::Pointer)
    calls_.try_emplace(result_->value.expr, hops_.back());
  HopId hop = 0;
  for (const Bytes bytes : writes_) {
    const bool isHeld = holdsInput(bytes);
    if (isHeld && hop == 0) hop = add(kind == Hop::Computes ? Hop::Stores : kind, sources_, &call);
    set(bytes, isHeld ? hop : 0);
  }
}

void Dataflow::read(interp::ExecutionContext& path, interp::Trace& trace) {
  if (function_ && !path.state.frames.empty()) {
    for (const TraceEvent& event : trace.events) {
      if (event.kind != TraceEvent::Pass) {
        readEvent(event);
        continue;
      }
      const interp::Frame& caller = *path.state.frames[event.depth];
      const interp::Value& value = caller.registers[event.operand];
      const ir::Call& call = caller.call();
      const ir::Type type =
          std::ranges::find(call.arguments, event.operand, &ir::Argument::value)->passing.type;
      set({event.address, event.size},
          value.isSymbolic() ? add(Hop::Passes, of(registerAt(event.depth, event.operand)),
                                   &caller.node(), value.expr, type)
                             : 0);
    }
    if (copied_ || result_ || !writes_.empty()) finishCall(path);
  }
  forgetNode();
  trace.events.clear();
  trace.facts.clear();
}

void Dataflow::enter(const interp::ExecutionContext& path) {
  function_ = nullptr;
  if (path.state.frames.empty()) return;
  const interp::Frame& frame = *path.state.frames.back();
  function_ = &frame.function();
  serial_ = frame.serial;
  values_.clear();
  for (const interp::Value& value : frame.registers)
    values_.push_back(value.isSymbolic() ? value.expr : solver::Expr{});
  callersPlace_ = nullptr;
  for (auto each = path.state.frames.rbegin(); each != path.state.frames.rend(); ++each) {
    const ir::Place& place = path.image().placeOf(**each);
    if ((*each)->function().isLibrary || !path.program.isUsersOwn(place)) continue;
    if (each != path.state.frames.rbegin()) callersPlace_ = &place;
    break;
  }
}

std::vector<const Hop*> Dataflow::explain(const interp::Trace& reads) {
  const Mark before = mark();
  for (const TraceEvent& event : reads.events)
    if (event.kind == TraceEvent::Read || event.kind == TraceEvent::Copy) readEvent(event);
  std::vector<const Hop*> found;
  std::vector<bool> isWanted(hops_.size());
  isWanted[sources_] = true;
  for (HopId id = sources_; id > 0; --id) {
    if (!isWanted[id]) continue;
    for (const HopId earlier : hops_[id].from) isWanted[earlier] = true;
    if (hops_[id].kind != Hop::Join) found.push_back(&hops_[id]);
  }
  rollBack(before);
  std::ranges::reverse(found);
  return found;
}

} // namespace breakpath::step
