#include "interp/models/text/write_checks.h"

#include "interp/models/text/units.h"

#include <algorithm>
#include <fmt/core.h>

namespace breakpath::interp {

void checkLimit(LibraryCall& call, const Value& pointer, Term limit, unsigned unit) {
  ExecutionContext& path = call.path;
  if (touchesNothing(path, pointer, limit)) return;
  const Region target(path, pointer, Access::Write);
  if (!target.pointer().object) return;
  const auto describeLimit = [&](ExecutionContext& witness, Finding& finding) {
    finding.object = describe(witness, target.pointer().object);
    const uint64_t room = target.pointer().subObject
                              ? target.room()
                              : finding.object->size - witness.evaluate(target.pointer());
    finding.message = fmt::format(
        "`{}` is given a limit of {}, but {} has room for {}", call.function.name,
        static_cast<uint64_t>(witness.evaluate(limit)), finding.object->name, room / unit);
    return Touch{target.pointer(), 1};
  };
  path.check({BugKind::OversizedLimit, limit != 0 && !target.holds(bytesOf(limit, unit)),
              describeLimit, limit});
}

void checkKeptBuffers(LibraryCall& call) {
  ExecutionContext& path = call.path;
  if (std::ranges::any_of(path.state.objects->escaped,
                          [&](ObjectId each) { return !extentOf(path, each).isUsable(); }))
    path.markIncomplete(
        Incompleteness::Unchecked,
        fmt::format("`{}` may use a buffer that the library kept and whose life has ended",
                    call.function.name));
}

void checkDisjoint(LibraryCall& call, const Value& to, Term written, const Value& from, Term read) {
  ExecutionContext& path = call.path;
  const Value target = withObject(path, to);
  const Value source = withObject(path, from);
  if (target.object != source.object || !target.object || target.object.kind() == ObjectId::Null ||
      !extentOf(path, target.object).isUsable())
    return;
  const Term distance = path.term(target, 64) - path.term(source, 64);
  // Compilers themselves call `memcpy` to assign a struct to itself.
  const Term isHarmless = distance == 0 && written == read;
  const Term overlaps =
      written != 0 && read != 0 && (distance < read || -distance < written) && !isHarmless;
  path.check({BugKind::OverlappingCopy,
              overlaps && Region(path, target, Access::Write).holds(written) &&
                  Region(path, source, Access::Read).holds(read),
              [&](ExecutionContext& witness, Finding& finding) {
                finding.object = describe(witness, target.object);
                finding.message = fmt::format("`{}` reads and writes the same bytes of {}",
                                              call.function.name, finding.object->name);
                return Touch{target, 1};
              }});
}

} // namespace breakpath::interp
