// The clocks, where they are input. None runs backward.
#include "interp/models/library.h"
#include "interp/semantics/context/library_state.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/memory/region.h"
#include "interp/semantics/values/pointers.h"

#include <algorithm>
#include <ctime>

#include <sys/time.h>

namespace breakpath::interp {
namespace {

/// Each function is a clock of its own, and `clock_gettime` has several.
enum Clock : uint8_t { Seconds, TimeOfDay, Processor, FirstById };
constexpr unsigned clockCount = FirstById + CLOCK_TAI + 1;

struct Moment {
  Term seconds;
  Term fraction;
};

/// Any second from 1970 to 2106.
Moment takeMoment(LibraryCall& call, const std::string& function, uint64_t clock,
                  uint64_t partsOfSecond) {
  ExecutionContext& path = call.path;
  const Term seconds = takeResult(path, function, 32);
  const Term fraction = partsOfSecond > 1 ? takeResult(path, function, 32) : seconds.like(0);
  assume(path, fraction < partsOfSecond);
  if (!path.image().isCalledAtMostOnce(call.function)) {
    const Note last(path, Note::Clocks, 0, std::min<uint64_t>(clock, clockCount));
    assume(path, seconds.above(fraction) >= last.term());
    last.set(seconds.above(fraction));
  }
  return {seconds.resize(64), fraction.resize(64)};
}

void storeMoment(std::optional<Region>& target, const Moment& moment) {
  if (!target) return;
  target->store(0, sizeof(time_t), Value::of(moment.seconds.expr()));
  target->store(sizeof(time_t), sizeof(long), Value::of(moment.fraction.expr()));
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
  const Term seconds = takeMoment(call, "time", Seconds, 1).seconds;
  if (target) target->store(0, sizeof(time_t), Value::of(seconds.expr()));
  return call.result(seconds);
}

std::optional<Value> readTimeOfDay(LibraryCall& call) {
  std::optional<Region> target = targetAt(call, 0, sizeof(timeval));
  std::optional<Region> zone = targetAt(call, 1, 2 * sizeof(int));
  storeMoment(target, takeMoment(call, "gettimeofday", TimeOfDay, 1'000'000));
  if (zone) zone->store(0, 2 * sizeof(int), {});
  return call.result(0);
}

std::optional<Value> readClock(LibraryCall& call) {
  std::optional<Region> target = targetAt(call, 1, sizeof(timespec));
  if (!target) return std::nullopt;
  const uint64_t id = call.path.splitOn(call.integer(0, 32), clockCount, "a clock");
  storeMoment(target, takeMoment(call, "clock_gettime", FirstById + id, 1'000'000'000));
  return call.result(0);
}

std::optional<Value> readProcessorTime(LibraryCall& call) {
  return call.result(takeMoment(call, "clock", Processor, 1).seconds);
}

/// libstdc++ asks `clock_gettime`, and gives a struct with the nanoseconds.
template <clockid_t id>
std::optional<Value> readTimePoint(LibraryCall& call) {
  constexpr uint64_t billion = 1'000'000'000;
  const Frame& frame = call.path.frame();
  const auto [seconds, fraction] = takeMoment(call, "clock_gettime", FirstById + id, billion);
  const Value result = Value::of((seconds * billion + fraction).expr());
  if (const ir::Register target = frame.call().resultAddress; target != ir::none) {
    call.path.noteUse(target);
    store(call.path, frame.registers[target], {ir::Type::Integer, 64}, result);
  }
  return Value{};
}

/// Its whole seconds pass on all clocks but the processor's.
template <uint64_t partsOfSecond>
std::optional<Value> sleep(LibraryCall& call) {
  const Term passed = (call.integer(0, 32) / partsOfSecond).resize(64) << 32;
  for (unsigned clock = 0; clock < clockCount; ++clock)
    if (const Note last(call.path, Note::Clocks, 0, clock); clock != Processor && last.get().expr)
      last.set(last.term() + passed);
  return std::nullopt;
}

std::optional<Value> difference(LibraryCall& call) {
  return Value::of(
      (call.integer(0, 64) - call.integer(1, 64)).convert(solver::Op::SignedToFloat, 64).expr());
}

constexpr LibraryFunction clocks[] = {
    {"time", "", 0, readSeconds, {{.readsInput = true, .writes = 0}}},
    {"gettimeofday", "", 1, readTimeOfDay, {{.readsInput = true, .writes = 0, .writesRest = true}}},
    {"clock_gettime", "", 2, readClock, {{.readsInput = true, .writes = 1}}},
    {"clock", "", 0, readProcessorTime, {{.readsInput = true}}},
    {"_ZNSt6chrono3_V212system_clock3nowEv",
     "",
     0,
     readTimePoint<CLOCK_REALTIME>,
     {{.readsInput = true}}},
    {"_ZNSt6chrono3_V212steady_clock3nowEv",
     "",
     0,
     readTimePoint<CLOCK_MONOTONIC>,
     {{.readsInput = true}}},
};

/// These differ from their usual rows once any clock is input.
constexpr LibraryFunction companions[] = {
    {"sleep", "", 1, sleep<1>, onlyReads},
    {"usleep", "", 1, sleep<1'000'000>, onlyReads},
    {"difftime", "", 2, difference, onlyReads},
};

} // namespace

const LibraryFunction* findClockAsInput(const InputOptions& options, std::string_view name) {
  const auto isInput = [&](std::string_view clock) {
    return std::ranges::count(options.functions,
                              clock.starts_with("_Z") ? "clock_gettime" : clock) > 0;
  };
  if (const auto* row = std::ranges::find(clocks, name, &LibraryFunction::names);
      row != std::end(clocks))
    return isInput(name) ? row : nullptr;
  const auto* row = std::ranges::find(companions, name, &LibraryFunction::names);
  return row != std::end(companions) &&
                 std::ranges::any_of(clocks, isInput, &LibraryFunction::names)
             ? row
             : nullptr;
}

} // namespace breakpath::interp
