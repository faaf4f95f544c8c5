// Time, chance and the process's number, made the same in every run.
#include "debugger/runtime/runtime.h"

#include <cerrno>
#include <ctime>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

namespace breakpath::runtime {

extern "C" {
/// In nanoseconds. The interpreter's models of the clocks find it by this name.
__attribute__((visibility("protected"))) int64_t breakpathElapsed;
}

namespace {

constexpr int64_t billion = 1'000'000'000;
/// Keeps the clock from overflowing.
constexpr int64_t longestSleepSeconds = int64_t{1} << 24;

int64_t& elapsed = breakpathElapsed;
uint64_t noise;
long firstProcess;

/// The clock moves when read, so that a program which waits by watching it gets on.
int64_t readElapsed() {
  return __atomic_fetch_add(&elapsed, clockTickNanoseconds, __ATOMIC_RELAXED);
}

int64_t originOf(long clock) {
  const bool calendar = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
  return calendar || clock == CLOCK_TAI ? startSeconds : 0;
}

timespec readClock(clockid_t clock) {
  const int64_t now = readElapsed();
  return {originOf(clock) + now / billion, now % billion};
}

/// The test's next reading, if the function is input. `unit` is that of its fraction.
timespec readClockAs(unsigned function, clockid_t clock, int64_t unit) {
  if (!control().resultsOf[function].isNamed) return readClock(clock);
  const auto next = [&] { return static_cast<int64_t>(breakpathNextInput(function)); };
  return {next(), unit == billion ? 0 : next() * unit};
}

void advance(int64_t seconds, int64_t nanoseconds) {
  if (seconds < -longestSleepSeconds) return;
  if (seconds > longestSleepSeconds) seconds = longestSleepSeconds;
  const int64_t delay = seconds * billion + nanoseconds;
  if (delay > 0) __atomic_fetch_add(&elapsed, delay, __ATOMIC_RELAXED);
}

} // namespace

long sleepAtOnce(const SystemCall& call) {
  const bool namesClock = call.number == SYS_clock_nanosleep;
  const timespec* delay = call.pointer<timespec>(namesClock ? 2 : 0);
  if (!delay) return -EFAULT;
  if (delay->tv_sec < 0 || delay->tv_nsec < 0 || delay->tv_nsec >= billion) return -EINVAL;
  if (namesClock && (call.arguments[1] & TIMER_ABSTIME))
    advance(delay->tv_sec - originOf(call.arguments[0]) - elapsed / billion,
            delay->tv_nsec - elapsed % billion);
  else
    advance(delay->tv_sec, delay->tv_nsec);
  return 0;
}

/// `poll` and `select` with a time limit are sleeps too.
long waitWithoutDelay(const SystemCall& call) {
  SystemCall instant = call;
  timespec limit{};
  const timespec none{};
  if (call.number == SYS_poll) {
    const int milliseconds = static_cast<int>(call.arguments[2]);
    if (milliseconds < 0) return call.run();
    limit = {milliseconds / 1000, milliseconds % 1000 * 1'000'000};
    instant.arguments[2] = 0;
  } else {
    const unsigned index = call.number == SYS_ppoll ? 2 : 4;
    if (!call.arguments[index]) return call.run();
    limit = *call.pointer<timespec>(index);
    if (call.number == SYS_select) limit.tv_nsec *= 1000;
    instant.arguments[index] = reinterpret_cast<long>(&none);
  }
  const long ready = instant.run();
  if (ready == 0) advance(limit.tv_sec, limit.tv_nsec);
  return ready;
}

long fillWithNoise(uint8_t* bytes, uint64_t size) {
  for (uint64_t i = 0; i < size; ++i) {
    noise = noise * 6364136223846793005 + 1442695040888963407;
    bytes[i] = noise >> 56;
  }
  return static_cast<long>(size);
}

void rewindClock() { noise = elapsed = 0; }

void disguiseProcessNumber() { firstProcess = kernel(SYS_getpid); }

BREAKPATH_EXPORT pid_t getpid() noexcept {
  const long real = kernel(SYS_getpid);
  return isDebugged() || real == firstProcess ? processId : static_cast<pid_t>(real);
}

BREAKPATH_EXPORT pid_t getppid() noexcept {
  const long real = kernel(SYS_getppid);
  if (getpid() == processId) return processId - 1;
  return real == firstProcess ? processId : static_cast<pid_t>(real);
}

BREAKPATH_EXPORT int clock_gettime(clockid_t clock, timespec* now) noexcept {
  *now = readClockAs(numberOf("clock_gettime"), clock, 1);
  return 0;
}

BREAKPATH_EXPORT int timespec_get(timespec* now, int base) noexcept {
  if (base != TIME_UTC) return 0;
  *now = readClock(CLOCK_REALTIME);
  return base;
}

BREAKPATH_EXPORT time_t time(time_t* result) noexcept {
  const time_t now = readClockAs(numberOf("time"), CLOCK_REALTIME, billion).tv_sec;
  if (result) *result = now;
  return now;
}

// Under another name, because the header promises that `now` is not null and the kernel does not.
BREAKPATH_EXPORT int timeOfDay(timeval* now, struct timezone* zone) __asm__("gettimeofday");
int timeOfDay(timeval* now, struct timezone* zone) {
  const timespec exact = readClockAs(numberOf("gettimeofday"), CLOCK_REALTIME, 1000);
  if (now) *now = {exact.tv_sec, exact.tv_nsec / 1000};
  if (zone) *zone = {};
  return 0;
}

BREAKPATH_EXPORT clock_t clock() noexcept {
  constexpr unsigned function = numberOf("clock");
  return control().resultsOf[function].isNamed ? static_cast<clock_t>(breakpathNextInput(function))
                                               : readElapsed() / (billion / CLOCKS_PER_SEC);
}

BREAKPATH_EXPORT clock_t times(tms* usage) noexcept {
  const clock_t ticks = readElapsed() / (billion / 100);
  if (usage) *usage = {.tms_utime = ticks};
  return ticks;
}

BREAKPATH_EXPORT int getrusage(int, rusage* usage) noexcept {
  const timespec used = readClock(CLOCK_PROCESS_CPUTIME_ID);
  *usage = {.ru_utime = {used.tv_sec, used.tv_nsec / 1000}};
  return 0;
}

} // namespace breakpath::runtime
