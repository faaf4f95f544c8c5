#include "interp/semantics/memory/input_size.h"

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

constexpr unsigned probesAtEachStatement = 4;

bool mayProbe(ExecutionContext& path, const Region& target) {
  return path.options().input.isAutomatic && !path.followsInput() &&
         path.inputs().hasDefaultSize() && target.pointer().object &&
         path.sizeProbes().count < probesAtEachStatement;
}

/// The answer is no fact of the path, so the trace does not get it.
bool canHold(ExecutionContext& path, Term condition) {
  if (condition.isFalse() || path.evaluate(condition)) return !condition.isFalse();
  return std::holds_alternative<solver::Sat>(
      path.solver().check(path.state.condition, condition.expr(), path.state.model));
}

void want(ExecutionContext& path, const Region& target, uint64_t size) {
  path.sizeProbes().count = probesAtEachStatement;
  path.wantInput({.size = size},
                 fmt::format("input of more than {} bytes may overflow {}; try --input-size {}",
                             path.options().input.defaultSize,
                             describe(path, target.pointer().object).name, size));
}

/// Asks for longer input if only the end of the input keeps `reach` below `room`, unless that could
/// add no more than `headroom`.
void probe(ExecutionContext& path, const Region& target, Term reach, uint64_t room,
           uint64_t headroom) {
  if (!mayProbe(path, target) || extentOf(path, target.pointer().object).size.expr) return;
  ++path.sizeProbes().count;
  if (canHold(path, reach >= room)) return void(path.sizeProbes().count = probesAtEachStatement);
  auto most = static_cast<uint64_t>(path.evaluate(reach));
  for (uint64_t above = std::min(reach.greatest(), room); most < above;) {
    const uint64_t middle = most + (above - most + 1) / 2;
    if (canHold(path, reach >= middle))
      most = middle;
    else
      above = middle - 1;
  }
  // If shorter input reaches as far, it is not the end of the input that sets the limit.
  const Term isShort = path.inputs().areDefaultsBelow(path.options().input.defaultSize);
  if (room - most < headroom && canHold(path, isShort) && !canHold(path, reach >= most && isShort))
    want(path, target, path.options().input.defaultSize + (room - most) + 1);
}

} // namespace

void noteUnboundedWrite(ExecutionContext& path, const Region& target, Term bytes) {
  if (!bytes.constant() && path.inputs().influenceOn(bytes.expr()).any)
    probe(path, target, bytes, target.room(), ~uint64_t{0});
}

void noteWriteOfInput(ExecutionContext& path, const Value& pointer, Term bytes,
                      std::optional<Term> limit, unsigned terminator) {
  const ObjectId object = withObject(path, pointer).object;
  if (bytes.constant() || !object || object.kind() == ObjectId::Null ||
      !extentOf(path, object).isUsable())
    return;
  const Region target(path, pointer, Access::Write);
  if (!limit || (limit->constant() &&
                 limit->least() > target.room() - std::min<uint64_t>(terminator, target.room())))
    noteUnboundedWrite(path, target, bytes);
  else if (limit->constant())
    path.inputHeadroom()[object] =
        limit->least() - std::min(limit->least(), path.options().input.defaultSize);
}

void noteWriteAtEnd(ExecutionContext& path, const Region& target, Term bytes) {
  const Value& pointer = target.pointer();
  if (!mayProbe(path, target) || path.frame().function().isLibrary) return;
  // A length rests on the last bytes of the input, or on none. An index that one byte gives does
  // not.
  const Inputs::Influence influence = path.inputs().influenceOn(pointer.expr);
  if (!influence.any || (influence.first && !influence.last)) return;
  uint64_t end = extentOf(path, pointer.object).capacity;
  if (pointer.subObject && !path.subObjects()[pointer.subObject].begin.expr)
    end =
        path.subObjects()[pointer.subObject].begin.bits + path.subObjects()[pointer.subObject].size;
  const auto headroom = path.inputHeadroom().find(pointer.object);
  probe(path, target, path.term(pointer.expr) + bytes, end,
        headroom == path.inputHeadroom().end() ? ~uint64_t{0} : headroom->second);
}

void noteFilling(ExecutionContext& path, const Region& target, uint64_t size) {
  constexpr uint64_t nodesOfTurn = 500;
  const Value& pointer = target.pointer();
  if (pointer.expr || !path.state.input.anyTaken ||
      path.state.work - path.state.workAtLastInputUse > nodesOfTurn ||
      path.frame().function().isLibrary ||
      !path.image().analysis.hasUnprovenAccess(path.frame().statement) || !mayProbe(path, target))
    return;
  SizeProbes& probes = path.sizeProbes();
  const uint64_t end = pointer.bits + size;
  const SubObject* member = pointer.subObject ? &path.subObjects()[pointer.subObject] : nullptr;
  const uint64_t filled = end - (member ? path.evaluate(member->begin) : 0);
  if (filled <= probes.reach || extentOf(path, pointer.object).size.expr) return;
  const uint64_t step = filled - std::exchange(probes.reach, filled);

  // If it gets further only with most of the input, it goes on in proportion.
  const uint64_t most = path.options().input.defaultSize * 3 / 4;
  const uint64_t room = filled - size + target.room();
  if (canHold(path, path.inputs().areDefaultsBelow(most + 1)))
    probes.shortReach = filled;
  else if (probes.shortReach > 0 && filled + step <= room)
    want(path, target,
         std::max(most * (room + step) / probes.shortReach + 2,
                  path.options().input.defaultSize + 1));
}

} // namespace breakpath::interp
