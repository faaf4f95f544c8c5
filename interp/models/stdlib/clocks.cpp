// The clocks. One that is input never runs backward. The others are the runtime's, which start at a
// fixed time and tick when they are read.
#include "debugger/runtime/protocol.h"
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

constexpr uint64_t billion = 1'000'000'000;

bool isInput(const InputOptions& options, std::string_view function) {
  return std::ranges::count(options.functions,
                            function.starts_with("_Z") ? "clock_gettime" : function) > 0;
}

std::optional<debugger::AddressRange> runtimesClock(ExecutionContext& path) {
  return path.image().addresses.variable("breakpathElapsed");
}

/// In nanoseconds.
uint64_t tick(ExecutionContext& path) {
  const uint64_t address = runtimesClock(path)->begin.value;
  Value now;
  path.load(address, sizeof(uint64_t), now);
  path.state.memory.store(address, sizeof(uint64_t), {now.bits + runtime::clockTickNanoseconds});
  return now.bits;
}

Moment fixedMoment(ExecutionContext& path, uint64_t clock, uint64_t partsOfSecond) {
  constexpr uint64_t calendars[] = {Seconds, TimeOfDay, FirstById + CLOCK_REALTIME,
                                    FirstById + CLOCK_REALTIME_COARSE, FirstById + CLOCK_TAI};
  const uint64_t origin = std::ranges::count(calendars, clock) > 0 ? runtime::startSeconds : 0;
  const uint64_t now = tick(path);
  return {path.constant(origin + now / billion, 64),
          path.constant(now % billion / (billion / partsOfSecond), 64)};
}

/// As input, it is any second from 1970 to 2106.
Moment takeMoment(LibraryCall& call, const std::string& function, uint64_t clock,
                  uint64_t partsOfSecond) {
  ExecutionContext& path = call.path;
  if (!isInput(path.options().input, function)) return fixedMoment(path, clock, partsOfSecond);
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
  return settledRegion(call.path, call[argument], size, Access::Write);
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
  storeMoment(target, takeMoment(call, "clock_gettime", FirstById + id, billion));
  return call.result(0);
}

std::optional<Value> readProcessorTime(LibraryCall& call) {
  return call.result(takeMoment(call, "clock", Processor, 1).seconds);
}

/// libstdc++ asks `clock_gettime`, and gives a struct with the nanoseconds.
template <clockid_t id>
std::optional<Value> readTimePoint(LibraryCall& call) {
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

std::optional<Value> readFixedProcessorTime(LibraryCall& call) {
  return call.result(tick(call.path) / (billion / CLOCKS_PER_SEC));
}

template <std::optional<Value> (&read)(LibraryCall&)>
std::optional<Value> asFixed(LibraryCall& call) {
  leaveFixed(call);
  return runtimesClock(call.path) ? read(call) : std::nullopt;
}

std::optional<Value> processNumber(LibraryCall& call) { return call.result(runtime::processId); }

constexpr std::string_view fixed =
    "Where they are not input, they give a fixed time, and the run is then incomplete.";
constexpr taint::LibraryEffect writesAll{.writes = 0, .writesRest = true};

constexpr LibraryFunction rows[] = {
    {"time", fixed, 0, asFixed<readSeconds>, writesAll},
    {"gettimeofday", fixed, 1, asFixed<readTimeOfDay>, writesAll},
    {"clock_gettime", fixed, 2, asFixed<readClock>, writesAll},
    {"clock", fixed, 0, asFixed<readFixedProcessorTime>, writesAll},
    {"getpid", "The same number in every run.", 0, processNumber, onlyReads},
};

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

std::span<const LibraryFunction> clockFunctions() { return rows; }

const LibraryFunction* findClockAsInput(const InputOptions& options, std::string_view name) {
  const auto isNamed = [&](std::string_view clock) { return isInput(options, clock); };
  if (const auto* row = std::ranges::find(clocks, name, &LibraryFunction::names);
      row != std::end(clocks))
    return isNamed(name) ? row : nullptr;
  const auto* row = std::ranges::find(companions, name, &LibraryFunction::names);
  return row != std::end(companions) &&
                 std::ranges::any_of(clocks, isNamed, &LibraryFunction::names)
             ? row
             : nullptr;
}

} // namespace breakpath::interp
