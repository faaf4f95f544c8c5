// The clocks, for when `--input-function` names them.
#include "interp/models/library.h"
#include "interp/semantics/memory/region.h"
#include "interp/semantics/values/pointers.h"

#include <algorithm>
#include <ctime>

#include <sys/time.h>

namespace breakpath::interp {
namespace {

/// Any second from 1970 to 2106.
Term takeSeconds(LibraryCall& call) {
  return takeResult(call.path, call.function.linkName, 32).resize(64);
}

std::optional<Region> targetAt(LibraryCall& call, size_t argument, uint64_t size) {
  if (argument >= call.size() || isNull(call.path, call[argument])) return std::nullopt;
  Region target(call.path, call[argument], Access::Write);
  target.check({size});
  target.settleOffset();
  return target;
}

std::optional<Value> readSeconds(LibraryCall& call) {
  std::optional<Region> target = targetAt(call, 0, sizeof(time_t));
  const Term seconds = takeSeconds(call);
  if (target) target->store(0, sizeof(time_t), Value::of(seconds.expr()));
  return call.result(seconds);
}

void takeMoment(LibraryCall& call, std::optional<Region>& target, uint64_t partsOfSecond) {
  const Term seconds = takeSeconds(call);
  const Term fraction = takeResult(call.path, call.function.linkName, 32);
  assume(call.path, fraction < partsOfSecond);
  if (!target) return;
  target->store(0, sizeof(time_t), Value::of(seconds.expr()));
  target->store(sizeof(time_t), sizeof(long), Value::of(fraction.resize(64).expr()));
}

std::optional<Value> readTimeOfDay(LibraryCall& call) {
  std::optional<Region> target = targetAt(call, 0, sizeof(timeval));
  std::optional<Region> zone = targetAt(call, 1, 2 * sizeof(int));
  takeMoment(call, target, 1'000'000);
  if (zone) zone->store(0, 2 * sizeof(int), {});
  return call.result(0);
}

std::optional<Value> readClock(LibraryCall& call) {
  std::optional<Region> target = targetAt(call, 1, sizeof(timespec));
  if (!target) return std::nullopt;
  takeMoment(call, target, 1'000'000'000);
  return call.result(0);
}

constexpr LibraryFunction clocks[] = {
    {"time", "", 0, readSeconds, {{.readsInput = true, .writes = 0}}},
    {"gettimeofday", "", 1, readTimeOfDay, {{.readsInput = true, .writes = 0, .writesRest = true}}},
    {"clock_gettime", "", 2, readClock, {{.readsInput = true, .writes = 1}}},
};

} // namespace

const LibraryFunction* findClockAsInput(const InputOptions& options, std::string_view name) {
  const auto* row = std::ranges::find(clocks, name, &LibraryFunction::names);
  return row != std::end(clocks) && std::ranges::count(options.functions, name) > 0 ? row : nullptr;
}

} // namespace breakpath::interp
